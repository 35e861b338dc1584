#include "machine/s390.h"

#include "base/text.h"
#include "machine/field.h"

enum {
    PAGE_BYTES = 4096,
    BLOCKS_PER_TABLE = 511,
    SAMPLE_SIZE_LIMIT = 0xFFFF,
};

static const struct {
    const char *name, *label;
    unsigned authorization;
    uint64_t first, end; /* of the counter numbers */
} sets[S390_SET_COUNT] = {
    [S390_BASIC] = {"basic", "basic", 0x02, 0, 32},
    [S390_PROBLEM_STATE] = {"problem-state", "problem state", 0x04, 32, 64},
    [S390_CRYPTO] = {"crypto", "crypto", 0x08, 64, 128},
    [S390_EXTENDED] = {"extended", "extended", 0x01, 128, 288},
    [S390_MT_DIAGNOSTIC] = {"mt-diagnostic", "MT diagnostic", 0x20, 448, 496},
    [S390_COPROCESSOR_GROUP] = {"coprocessor-group", "coprocessor group", 0x8000, 0, 0},
};

static const char *const machines[][2] = {
    {"2097", "z10 EC"}, {"2098", "z10 BC"},  {"2817", "z196"}, {"2818", "z114"},
    {"2827", "zEC12"},  {"2828", "zBC12"},   {"2964", "z13"},  {"2965", "z13s"},
    {"3906", "z14"},    {"3907", "z14 ZR1"}, {"8561", "z15"},  {"8562", "z15 T02"},
    {"3931", "z16"},    {"3932", "z16 A02"}, {"9175", "z17"},  {"9176", "z17"},
};

static void read_sysinfo(struct s390_cpumf *cpumf, const struct reader *reader)
{
    char *text = reader_text(reader, S390_SYSINFO);
    char value[80];
    field_find(text, "Manufacturer", cpumf->manufacturer, sizeof(cpumf->manufacturer));
    field_find(text, "Type", cpumf->machine_type, sizeof(cpumf->machine_type));
    cpumf->under_hypervisor = field_find(text, "VM00 Control Program", value, sizeof(value)) ||
                              field_find(text, "VM00 Name", value, sizeof(value));

    field_find(text, "Model", value, sizeof(value));
    AUTO_FREE(strlist) words = {0};
    strlist_split(&words, value, " \t");
    char *model = strlist_join(&words, " ");
    text_copy(cpumf->model, sizeof(cpumf->model), model);
    free(model);
    free(text);
}

/* The number that follows `marker` in `text`; 0 when there is none or it is too large. */
static uint64_t number_after(const char *text, const char *marker, int base, uint64_t limit)
{
    const char *at = text ? strstr(text, marker) : NULL;
    uint64_t value = at ? strtoull(at + strlen(marker), NULL, base) : 0;
    return value <= limit ? value : 0;
}

/* The version is two integers: 3.10 follows 3.9. */
static void parse_counter_line(struct s390_cpumf *cpumf, const char *line)
{
    const char *version = strstr(line, "version=");
    if (!version || !strstr(line, "authorization="))
        return;
    cpumf->has_counters = true;
    cpumf->first_version = (unsigned)number_after(version, "=", 10, UINT16_MAX);
    cpumf->second_version = (unsigned)number_after(version, ".", 10, UINT16_MAX);
    cpumf->authorization = (unsigned)number_after(line, "authorization=", 16, UINT32_MAX);
}

static void parse_sampling_line(struct s390_sampling *sampling, const char *line)
{
    sampling->present = true;
    if (strstr(line, "min_rate=")) {
        sampling->min_interval = number_after(line, "min_rate=", 10, INT64_MAX);
        sampling->max_interval = number_after(line, "max_rate=", 10, INT64_MAX);
        sampling->cpu_speed = number_after(line, "cpu_speed=", 10, UINT32_MAX);
    } else if (strstr(line, "mode=basic")) {
        sampling->basic_size = number_after(line, "sample_size=", 10, SAMPLE_SIZE_LIMIT);
    } else if (strstr(line, "mode=diagnostic")) {
        sampling->diagnostic_size = number_after(line, "sample_size=", 10, SAMPLE_SIZE_LIMIT);
    }
}

static void read_service_levels(struct s390_cpumf *cpumf, const struct reader *reader)
{
    char *text = reader_text(reader, S390_SERVICE_LEVELS);
    if (!text)
        return;
    char *cursor = text;
    for (char *line = text_next_line(&cursor); line; line = text_next_line(&cursor)) {
        if (text_starts_with(line, "CPU-MF: Counter facility:"))
            parse_counter_line(cpumf, line);
        else if (text_starts_with(line, "CPU-MF: Sampling facility:"))
            parse_sampling_line(&cpumf->sampling, line);
    }
    free(text);
}

void s390_read(struct s390_cpumf *cpumf, const struct reader *reader)
{
    *cpumf = (struct s390_cpumf){0};
    read_sysinfo(cpumf, reader);
    read_service_levels(cpumf, reader);
    char *blocks = cpumf->sampling.present ? reader_text(reader, S390_BUFFER_SIZES) : NULL;
    cpumf->sampling.min_blocks = number_after(blocks, "", 10, UINT32_MAX);
    cpumf->sampling.max_blocks = number_after(blocks, ",", 10, UINT32_MAX);
    free(blocks);
}

char *s390_cpu_id(const struct s390_cpumf *cpumf)
{
    if (!cpumf->machine_type[0])
        return mem_strdup("");
    struct strbuf id = {0};
    strbuf_addf(&id, "%s,%s,", cpumf->manufacturer[0] ? cpumf->manufacturer : "IBM",
                cpumf->machine_type);
    for (const char *at = cpumf->model; *at; at++)
        strbuf_add_bytes(&id, *at == ' ' ? "," : at, 1);
    if (cpumf->has_counters)
        strbuf_addf(&id, ",%u.%u,%04x", cpumf->first_version, cpumf->second_version,
                    cpumf->authorization);
    return strbuf_take(&id);
}

const char *s390_machine_name(const struct s390_cpumf *cpumf)
{
    return text_look_up(cpumf->machine_type, machines, COUNT_OF(machines));
}

uint64_t s390_sampling_hz(const struct s390_sampling *sampling, uint64_t cycles)
{
    return cycles ? sampling->cpu_speed * 1000000 / cycles : 0;
}

static uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

uint64_t s390_diagnostic_factor(const struct s390_sampling *sampling)
{
    return sampling->basic_size ? divide_up(sampling->diagnostic_size, sampling->basic_size) : 0;
}

uint64_t s390_buffer_bytes(uint64_t blocks)
{
    return PAGE_BYTES * (blocks + divide_up(blocks, BLOCKS_PER_TABLE));
}

const char *s390_set_name(enum s390_set set)
{
    return sets[set].name;
}

const char *s390_set_label(enum s390_set set)
{
    return sets[set].label;
}

bool s390_set_authorized(const struct s390_cpumf *cpumf, enum s390_set set)
{
    return (cpumf->authorization & sets[set].authorization) != 0;
}

bool s390_set_of_counter(uint64_t counter, enum s390_set *set)
{
    for (enum s390_set each = S390_BASIC; each < S390_SET_COUNT; each++) {
        if (counter >= sets[each].first && counter < sets[each].end) {
            *set = each;
            return true;
        }
    }
    return false;
}

static uint64_t last_extended_counter(unsigned second_version)
{
    static const uint64_t last[] = {0, 159, 175, 255, 255, 255};
    return second_version < COUNT_OF(last) ? last[second_version] : 287;
}

bool s390_has_counter(const struct s390_cpumf *cpumf, uint64_t counter)
{
    enum s390_set set = S390_BASIC;
    if (!cpumf->has_counters || !s390_set_of_counter(counter, &set))
        return false;
    unsigned second = cpumf->second_version;
    switch (set) {
    case S390_BASIC:
        return counter <= 5;
    case S390_PROBLEM_STATE:
        return counter <= (cpumf->first_version == 1 ? 37U : 33U);
    case S390_CRYPTO:
        return second >= 1 && counter <= (second >= 6 ? 83U : 79U);
    case S390_EXTENDED:
        return counter <= last_extended_counter(second);
    default:
        return second > 3;
    }
}
