#include "machine/pmu.h"

#include "base/number.h"
#include "base/text.h"

const struct pmu_format pmu_config_words[] = {{"config", 0, UINT64_MAX},
                                              {"config1", 1, UINT64_MAX},
                                              {"config2", 2, UINT64_MAX},
                                              {"config3", 3, UINT64_MAX}};

/* Adds "7" or "0-7" to the mask. */
static bool parse_bit_range(char *range, uint64_t *mask)
{
    char *dash = strchr(range, '-');
    if (dash)
        *dash = '\0';
    uint64_t low = 0, high = 0;
    if (!number_parse(range, &low) || !number_parse(dash ? dash + 1 : range, &high) || low > high ||
        high > 63)
        return false;
    *mask |= (UINT64_MAX >> (63 - high)) & (UINT64_MAX << low);
    return true;
}

bool pmu_format_parse(const char *text, struct pmu_format *format, struct error *err)
{
    const char *colon = strchr(text, ':');
    unsigned word = 0;
    while (word < COUNT_OF(pmu_config_words) &&
           (colon != text + strlen(pmu_config_words[word].name) ||
            !text_starts_with(text, pmu_config_words[word].name)))
        word++;
    if (word == COUNT_OF(pmu_config_words))
        return error_set(err, "'%.80s' does not start with config: or config1: to config3:", text);

    AUTO_FREE(strlist) ranges = {0};
    strlist_split(&ranges, colon + 1, ",");
    uint64_t mask = 0;
    bool ok = ranges.count > 0;
    vec_each(range, &ranges)
        ok = ok && parse_bit_range(*range, &mask);
    if (!ok)
        return error_set(err, "'%.80s' does not list bits from 0 to 63, as in config:0-7,32", text);
    format->word = word;
    format->mask = mask;
    return true;
}

bool pmu_format_put(const struct pmu_format *format, uint64_t value, struct encoding *encoding)
{
    uint64_t spread = 0;
    for (uint64_t rest = format->mask; rest && value; rest &= rest - 1, value >>= 1) {
        if (value & 1)
            spread |= rest & ~(rest - 1);
    }
    if (value)
        return false;
    uint64_t *words[] = {&encoding->config, &encoding->config1, &encoding->config2,
                         &encoding->config3};
    *words[format->word] = (*words[format->word] & ~format->mask) | spread;
    return true;
}

uint64_t pmu_format_get(const struct pmu_format *format, const struct encoding *encoding)
{
    const uint64_t words[] = {encoding->config, encoding->config1, encoding->config2,
                              encoding->config3};
    uint64_t value = 0, bit = 1;
    for (uint64_t rest = format->mask; rest; rest &= rest - 1, bit <<= 1) {
        if (words[format->word] & rest & ~(rest - 1))
            value |= bit;
    }
    return value;
}

#define PMU_FILE(pmu, file) PATH_OF(PMU_FOLDER "/%s/%s", pmu, file)

/* A format that cannot be understood is left out, so only the events that need it fail. */
static void read_formats(struct pmu *pmu, const struct reader *reader)
{
    reader_list(reader, PMU_FILE(pmu->name, "format"), &pmu->format_names);
    vec_each(name, &pmu->format_names) {
        char *text = reader_text(reader, PATH_OF(PMU_FOLDER "/%s/format/%s", pmu->name, *name));
        struct pmu_format format = {.name = *name};
        struct error ignored;
        if (text && pmu_format_parse(text, &format, &ignored))
            vec_push(&pmu->formats, format);
        free(text);
    }
}

bool pmu_is_instance_number(const char *text)
{
    const size_t length = strlen(text), least_hex_digits = 3;
    return length > 0 &&
           (strspn(text, "0123456789") == length ||
            (length >= least_hex_digits && strspn(text, "0123456789abcdef") == length));
}

static char *stem_of(const struct pmu *pmu)
{
    const char *last = strrchr(pmu->name, '_');
    const bool is_numbered =
        pmu->class == PMU_UNCORE && last && last > pmu->name && pmu_is_instance_number(last + 1);
    return is_numbered ? mem_strndup(pmu->name, (size_t)(last - pmu->name)) : mem_strdup(pmu->name);
}

/* A server has hundreds of Intel uncore boxes, and the driver gives those of one kind the same
 * formats: not reading them again saves thousands of files at each start. */
static bool is_same_kind_of_box(const struct pmu *pmu, const struct pmu *other)
{
    return text_starts_with(pmu->name, "uncore_") && text_equal(pmu->stem, other->stem) &&
           !text_equal(other->name, other->stem);
}

static enum pmu_class read_class(struct pmu *pmu, const struct reader *reader,
                                 const struct cpuset *present)
{
    const char *name = pmu->name;
    pmu->cpus = *present;
    if (text_equal(name, "software"))
        return PMU_SOFTWARE;
    if (text_equal(name, "tracepoint"))
        return PMU_TRACEPOINT;
    bool named_core = text_equal(name, "cpu") || text_equal(name, "cpum_cf");
    if (!named_core && reader_cpus(reader, PMU_FILE(name, "cpumask"), &pmu->cpus))
        return PMU_UNCORE;
    if (reader_cpus(reader, PMU_FILE(name, "cpus"), &pmu->cpus))
        return PMU_CORE;
    pmu->cpus = *present;
    return named_core ? PMU_CORE : PMU_OTHER;
}

static void read_details(struct pmu *pmu, const struct reader *reader, const struct pmu *previous)
{
    if (previous && reader_is_live(reader) && is_same_kind_of_box(pmu, previous)) {
        vec_each(format, &previous->formats)
            vec_push(&pmu->formats, *format);
    } else {
        read_formats(pmu, reader);
    }
    pmu->identifier = reader_text(reader, PMU_FILE(pmu->name, "identifier"));
    uint64_t slots = 0;
    if (pmu->class == PMU_CORE && reader_number(reader, PMU_FILE(pmu->name, "caps/slots"), &slots))
        pmu->slots = (unsigned)slots;
}

bool pmu_read(struct pmu *pmu, const struct reader *reader, const char *name,
              const struct cpuset *present, const struct pmu *previous)
{
    uint64_t type = 0;
    if (!reader_number(reader, PMU_FILE(name, "type"), &type))
        return false;
    *pmu = (struct pmu){.name = mem_strdup(name), .type = (uint32_t)type};
    pmu->class = read_class(pmu, reader, present);
    pmu->stem = stem_of(pmu);
    /* Intel's driver registers cpu_atom even on an Alder Lake that has no efficiency cores. */
    const bool exists = pmu->class != PMU_CORE || cpuset_count(&pmu->cpus) > 0;
    if (!exists)
        pmu_free(pmu);
    else if (pmu->class != PMU_SOFTWARE && pmu->class != PMU_TRACEPOINT)
        read_details(pmu, reader, previous);
    return exists;
}

void pmu_free(struct pmu *pmu)
{
    strlist_free(&pmu->format_names);
    vec_free(&pmu->formats);
    free(pmu->name);
    free(pmu->stem);
    free(pmu->identifier);
    free(pmu->cpu_id);
}

const char *pmu_class_name(enum pmu_class class)
{
    static const char *const names[] = {
        [PMU_SOFTWARE] = "software", [PMU_TRACEPOINT] = "tracepoint", [PMU_CORE] = "core",
        [PMU_UNCORE] = "uncore",     [PMU_OTHER] = "other",
    };
    return names[class];
}

static bool is_attribute(const char *file)
{
    return text_ends_with(file, ".scale") || text_ends_with(file, ".unit") ||
           text_ends_with(file, ".per-pkg") || text_ends_with(file, ".snapshot");
}

static bool read_flag(const struct reader *reader, const char *path)
{
    char *text = reader_text(reader, path);
    bool set = text && !text_equal(text, "0");
    free(text);
    return set;
}

static void read_attributes(struct pmu_alias *alias, const struct reader *reader, const char *path)
{
    char *scale = reader_text(reader, PATH_OF("%s.scale", path));
    if (!scale || !number_parse_real(scale, &alias->scale))
        alias->scale = 1;
    free(scale);
    alias->unit = reader_text(reader, PATH_OF("%s.unit", path));
    alias->per_package = read_flag(reader, PATH_OF("%s.per-pkg", path));
    alias->snapshot = read_flag(reader, PATH_OF("%s.snapshot", path));
}

void pmu_read_aliases(const struct reader *reader, const struct pmu *pmu, struct pmu_aliases *out)
{
    AUTO_FREE(strlist) files = {0};
    reader_list(reader, PMU_FILE(pmu->name, "events"), &files);
    const bool any_attributes = vec_any(file, &files, is_attribute(*file));

    vec_each(file, &files) {
        const char *event_path = PATH_OF(PMU_FOLDER "/%s/events/%s", pmu->name, *file);
        char *terms = is_attribute(*file) ? NULL : reader_text(reader, event_path);
        if (!terms)
            continue;
        struct pmu_alias alias = {.name = mem_strdup(*file), .terms = terms, .scale = 1};
        if (any_attributes)
            read_attributes(&alias, reader, event_path);
        vec_push(out, alias);
    }
}

void pmu_aliases_free(struct pmu_aliases *aliases)
{
    vec_each(alias, aliases) {
        free(alias->name);
        free(alias->terms);
        free(alias->unit);
    }
    vec_free(aliases);
}
