#include "catalog/load/json/define.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "catalog/load/linux/errata.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_."

static const char *pmu_of_unit(const char *unit, struct arena *arena)
{
    static const char *const units[][2] = {
        {"CBO", "uncore_cbox"},   {"SBO", "uncore_sbox"},   {"QPI LL", "uncore_qpi"},
        {"UPI LL", "uncore_upi"}, {"iMPH-U", "uncore_arb"}, {"L3PMC", "amd_l3"},
        {"DFPMC", "amd_df"},      {"UMCPMC", "amd_umc"},    {"CPU-M-CF", "cpum_cf"},
        {"CPU-M-SF", "cpum_sf"},  {"PAI-EXT", "pai_ext"},   {"PAI-CRYPTO", "pai_crypto"},
    };
    static const char *const pmu_starts[] = {"cpu_",  "cpum_",   "pai_", "amd_",   "imx",
                                             "hisi_", "ali_drw", "arm",  "uncore_"};
    if (text_equal(unit, "cpu") || text_equal(unit, "core"))
        return NULL;
    const char *known = text_look_up(unit, units, COUNT_OF(units));
    if (known)
        return known;
    if (text_starts_with_any(unit, pmu_starts, COUNT_OF(pmu_starts)))
        return unit;
    char *pmu = arena_printf(arena, "uncore_%s", unit);
    text_lower(pmu);
    return pmu;
}

static void add_term(struct strbuf *terms, const char *name, uint64_t value)
{
    strbuf_addf(terms, "%s%s=0x%" PRIx64, terms->length ? "," : "", name, value);
}

static bool add_code(const struct fields *fields, struct strbuf *terms, struct error *err)
{
    enum field field = FIELD_EVENT_CODE;
    const char *term = "event";
    if (fields->text[FIELD_CONFIG_CODE]) {
        field = FIELD_CONFIG_CODE;
        term = "config";
    } else if (fields->text[FIELD_EVENTID_CODE]) {
        field = FIELD_EVENTID_CODE;
        term = "eventid";
    }
    /* Linux's files leave out a code of 0, but then hold something else that selects the event. */
    if (!fields->text[field] && !fields->text[FIELD_UMASK] && !fields->text[FIELD_UNIT] &&
        !fields->text[FIELD_COUNTER])
        return error_set(err, "it has no EventCode");
    uint64_t code = 0;
    uint64_t extension = 0;
    if (!fields_number(fields, field, &code, err) ||
        !fields_number(fields, FIELD_EXT_SEL, &extension, err))
        return false;
    if (linux_errata_lacks_ext_sel(fields))
        extension = 1;
    add_term(terms, term, code | extension << 8);
    return true;
}

/* Intel's files keep the upper bits in UMaskExt alone; Linux's older ones repeat them there. */
static bool extend_unit_mask(const struct fields *fields, uint64_t *mask, struct error *err)
{
    uint64_t extension = 0;
    uint64_t ports = 0;
    uint64_t classes = 0;
    if (!fields_number(fields, FIELD_UMASK_EXT, &extension, err) ||
        !fields_number(fields, FIELD_PORT_MASK, &ports, err) ||
        !fields_number(fields, FIELD_FC_MASK, &classes, err))
        return false;
    /* With either of the last two, the extension only repeats them. */
    if (!ports && !classes)
        *mask |= extension << 8;
    return true;
}

/* A term of 0 is left out, because the PMU may lack its format. */
static bool add_modifiers(const struct fields *fields, struct strbuf *terms, struct error *err)
{
    static const char *const names[FIELD_COUNT] = {
        [FIELD_NODE_TYPE] = "type",
        [FIELD_UMASK] = "umask",
        [FIELD_COUNTER_MASK] = "cmask",
        [FIELD_INVERT] = "inv",
        [FIELD_EDGE_DETECT] = "edge",
        [FIELD_ANY_THREAD] = "any",
        [FIELD_EQUAL] = "eq",
        [FIELD_PORT_MASK] = "ch_mask",
        [FIELD_FC_MASK] = "fc_mask",
        [FIELD_RD_WR_MASK] = "rdwrmask",
        [FIELD_EN_ALL_CORES] = "enallcores",
        [FIELD_EN_ALL_SLICES] = "enallslices",
        [FIELD_SLICE_ID] = "sliceid",
        [FIELD_THREAD_MASK] = "threadmask",
    };
    for (enum field field = 0; field <= FIELD_LAST_OF_ENCODING; field++) {
        uint64_t value = 0;
        if (names[field] && !fields_number(fields, field, &value, err))
            return false;
        if (field == FIELD_UMASK && !extend_unit_mask(fields, &value, err))
            return false;
        if (value)
            add_term(terms, names[field], value);
    }
    return true;
}

static const char *term_of_register(uint64_t index)
{
    switch (index) {
    case 0x1a6:
    case 0x1a7:
        return "offcore_rsp";
    case 0x3f6:
        return "ldlat";
    case 0x3f7:
        return "frontend";
    default:
        return NULL;
    }
}

static bool add_register(const struct fields *fields, struct strbuf *terms,
                         struct event_definition *event, struct error *err)
{
    uint64_t index = 0;
    uint64_t value = 0;
    if (!fields_number(fields, FIELD_MSR_INDEX, &index, err) ||
        !fields_number(fields, FIELD_MSR_VALUE, &value, err))
        return false;
    if (value && !index)
        return error_set(err, "its MSRValue needs an MSRIndex that says which register takes it");
    const char *term = term_of_register(index);
    if (term && !text_equal(term, fields->text[FIELD_NEEDS]))
        add_term(terms, term, value);
    else if (index && !term)
        event->unusable = arena_printf(
            fields->arena, "it needs the register 0x%" PRIx64 ", which pmtop cannot set", index);
    return true;
}

static void add_filter_terms(struct strbuf *terms, const char *filter)
{
    static const char *const freebsd_terms[][2] = {{"l3_thread_mask", "threadmask"},
                                                   {"l3_slice_mask", "slicemask"}};
    AUTO_FREE(strlist) pieces = {0};
    strlist_split(&pieces, filter, ",");
    vec_each(piece, &pieces) {
        char *value = *piece;
        const char *name = strsep(&value, "=");
        const char *renamed = text_look_up(name, freebsd_terms, COUNT_OF(freebsd_terms));
        strbuf_addf(terms, ",%s%s%s", renamed ? renamed : name, value ? "=" : "",
                    value ? value : "");
    }
}

static bool add_filter(const struct fields *fields, struct strbuf *terms, struct error *err)
{
    const char *filter = fields->text[FIELD_FILTER];
    if (filter && filter[strspn(filter, NAME_CHARACTERS "=,")])
        return error_set(err, "Filter \"%.40s\" is not a list of term=value", filter);
    add_filter_terms(terms, filter);
    if (fields->text[FIELD_NEEDS])
        strbuf_addf(terms, ",%s=?", fields->text[FIELD_NEEDS]);
    return true;
}

/* For a field that only informs, and so never costs the entry. */
static uint64_t number_or_zero(const struct fields *fields, enum field field)
{
    struct error ignored;
    uint64_t value = 0;
    if (text_equal_any_case(fields->text[field], "true"))
        return 1;
    return fields_number(fields, field, &value, &ignored) ? value : 0;
}

static bool read_terms(const struct fields *fields, struct definition *definition,
                       struct error *err)
{
    /* For the events of the fixed counters, the vendors' files hold placeholders. */
    static const char *const fixed[][2] = {
        {"INST_RETIRED.ANY", "event=0xc0"},
        {"INST_RETIRED.ANY_P", "event=0xc0"},
        {"CPU_CLK_UNHALTED.THREAD", "event=0x3c"},
        {"CPU_CLK_UNHALTED.CORE", "event=0x3c"},
        {"CPU_CLK_UNHALTED.THREAD_ANY", "event=0x3c,any=0x1"},
        {"CPU_CLK_UNHALTED.REF", "event=0x0,umask=0x3"},
    };
    /* These are placeholders only where they have no code. Few kernels know them, and the others
     * open them as codes that count nothing. */
    static const char *const topdown[][2] = {
        {"TOPDOWN_BAD_SPECULATION.ALL", "event=0x73"},
        {"TOPDOWN_FE_BOUND.ALL", "event=0x9c,umask=0x1"},
        {"TOPDOWN_RETIRING.ALL", "event=0xc2,umask=0x2"},
    };
    struct event_definition *event = &definition->event;
    if (definition->source != SOURCE_BUILTIN) {
        event->terms = text_look_up(definition->name, fixed, COUNT_OF(fixed));
        if (!event->terms && number_or_zero(fields, FIELD_EVENT_CODE) == 0)
            event->terms = text_look_up(definition->name, topdown, COUNT_OF(topdown));
    }
    if (event->terms)
        return true;
    AUTO_FREE(strbuf) terms = {0};
    bool ok = add_code(fields, &terms, err) && add_modifiers(fields, &terms, err) &&
              add_register(fields, &terms, event, err) && add_filter(fields, &terms, err);
    event->terms = arena_strdup(fields->arena, terms.text);
    return ok;
}

static const char *counters_of(const struct fields *fields)
{
    const char *text = fields->text[FIELD_COUNTER];
    if (text && text_starts_with(text, "Fixed counter "))
        return arena_printf(fields->arena, "fixed %s", strrchr(text, ' ') + 1);
    return text_equal_any_case(text, "fixed") ? "fixed" : text;
}

static bool read_event(const struct fields *fields, struct definition *definition,
                       struct error *err)
{
    struct event_definition *event = &definition->event;

    uint64_t pebs = number_or_zero(fields, FIELD_PEBS);
    if (pebs > 1)
        event->precise = PRECISE_REQUIRED;
    else if (pebs || number_or_zero(fields, FIELD_PRECISE))
        event->precise = PRECISE_POSSIBLE;
    event->counters = counters_of(fields);
    if (!text_equal(fields->text[FIELD_ERRATA], "0"))
        event->errata = fields->text[FIELD_ERRATA];
    event->period = number_or_zero(fields, FIELD_SAMPLE_AFTER_VALUE);
    event->least_period = number_or_zero(fields, FIELD_MINIMUM_COUNT);
    event->per_package = number_or_zero(fields, FIELD_PER_PKG);
    event->unverified = number_or_zero(fields, FIELD_UNVERIFIED);
    const char *latency = fields->text[FIELD_RETIREMENT_LATENCY];
    if (latency && !number_parse_real(latency, &event->retire_latency))
        event->retire_latency = 0;
    return read_terms(fields, definition, err);
}

/* The run of `characters` after `lead`, without a sentence's full stop. NULL without that lead. */
static const char *text_after(const char *description, const char *lead, const char *characters,
                              struct arena *arena)
{
    const char *start = description ? strstr(description, lead) : NULL;
    if (!start)
        return NULL;
    start += strlen(lead);
    const size_t length = strspn(start, characters);
    return arena_strndup(arena, start, length - (length && start[length - 1] == '.'));
}

/* Linux's tables name them only in the description. */
static const char *events_to_sample(const struct fields *fields)
{
    const char *names = text_after(fields->text[FIELD_PUBLIC_DESCRIPTION],
                                   "Sample with: ", NAME_CHARACTERS ";", fields->arena);
    return names ? names : fields->text[FIELD_LOCATE_WITH];
}

static bool read_metric(const struct fields *fields, struct definition *definition,
                        struct error *err)
{
    definition->metric = (struct metric_definition){
        .formula = linux_errata_mend_formula(fields->text[FIELD_METRIC_EXPR], fields->arena),
        .threshold = fields->text[FIELD_METRIC_THRESHOLD],
        .groups = fields->text[FIELD_METRIC_GROUP],
        .constraint = fields->text[FIELD_METRIC_CONSTRAINT],
        .no_group = fields->text[FIELD_METRICGROUP_NO_GROUP],
        .aggregation = fields->text[FIELD_AGGREGATION_MODE],
        .locate_with = events_to_sample(fields),
        .unavailable = fields->text[FIELD_METRIC_EXPR] ? NULL : fields->text[FIELD_UNAVAILABLE],
    };
    const char *aggregation = definition->metric.aggregation;
    if (aggregation && !text_equal_any_case(aggregation, "PerChip") &&
        !text_equal_any_case(aggregation, "PerCore"))
        return error_set(err, "its AggregationMode is neither PerChip nor PerCore");
    return definition->metric.formula || definition->metric.unavailable ||
           error_set(err, "it has no MetricExpr");
}

/* Intel names the successor only in the description. */
static const char *replacement_in(const char *description, struct arena *arena)
{
    const char *name = text_after(description, "Refer to new event ", NAME_CHARACTERS, arena);
    return name ? name : text_after(description, "is alias to ", NAME_CHARACTERS, arena);
}

static struct definition shared_part(const struct fields *fields, const struct entry_origin *origin)
{
    const char *const *text = fields->text;
    const char *brief = text[FIELD_BRIEF_DESCRIPTION];
    const char *full = text[FIELD_PUBLIC_DESCRIPTION];
    struct definition definition = {
        .source = origin->source,
        .aliases = text[FIELD_ALIASES],
        .pmu = text[FIELD_UNIT] ? pmu_of_unit(text[FIELD_UNIT], fields->arena) : origin->pmu,
        .compat = text[FIELD_COMPAT],
        .topic = origin->topic,
        .description = brief ? brief : full,
        .long_description = brief && !text_equal(brief, full) ? full : NULL,
        .note = text[FIELD_NOTE],
        .scale_unit = text[FIELD_SCALE_UNIT],
        .replaced_by = text[FIELD_REPLACED_BY],
        .deprecated = number_or_zero(fields, FIELD_DEPRECATED),
    };
    if (definition.deprecated && !definition.replaced_by)
        definition.replaced_by = replacement_in(definition.description, fields->arena);
    if (!definition.note && number_or_zero(fields, FIELD_EXPERIMENTAL))
        definition.note = "The vendor marks this event as experimental.";
    return definition;
}

static void define(const struct fields *fields, enum entry_kind kind,
                   const struct entry_origin *origin, struct sink *sink)
{
    struct error err;
    struct definition definition = shared_part(fields, origin);
    definition.kind = kind;
    definition.name = fields->text[kind == KIND_EVENT ? FIELD_EVENT_NAME : FIELD_METRIC_NAME];
    /* Where one entry is both, the scale is the metric's. */
    if (kind == KIND_EVENT && fields->text[FIELD_METRIC_NAME])
        definition.scale_unit = NULL;
    if (kind == KIND_EVENT && origin->source == SOURCE_PMU_EVENTS)
        definition.event.unusable = linux_errata_of_event(fields, origin->place.file);
    if ((kind == KIND_EVENT ? read_event : read_metric)(fields, &definition, &err))
        sink_add(sink, &definition, origin->place);
    else
        sink_skip(sink, origin->place, definition.name, err.text);
}

/* perf keeps the kernel's own events, and values that it computes itself, in the same files. */
static bool belongs_to_perf(const struct fields *fields)
{
    const char *unit = fields->text[FIELD_UNIT];
    return fields->text[FIELD_LEGACY_CONFIG_CODE] || fields->text[FIELD_LEGACY_CACHE_CODE] ||
           text_equal(unit, "software") || text_equal(unit, "tool");
}

void fields_define(const struct fields *fields, const struct entry_origin *origin,
                   struct sink *sink)
{
    if (belongs_to_perf(fields) || fields->text[FIELD_COUNTERS_NUM_GENERIC])
        return;
    if (fields->text[FIELD_EVENT_NAME])
        define(fields, KIND_EVENT, origin, sink);
    if (fields->text[FIELD_METRIC_NAME])
        define(fields, KIND_METRIC, origin, sink);
    if (!fields->text[FIELD_EVENT_NAME] && !fields->text[FIELD_METRIC_NAME])
        sink_skip(sink, origin->place, NULL, "it has no EventName or MetricName");
}
