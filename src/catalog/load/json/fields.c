#include "catalog/load/json/fields.h"

#include <strings.h>

#include "base/number.h"
#include "base/text.h"

static const char *const keys[FIELD_COUNT] = {
    [FIELD_EVENT_CODE] = "EventCode",
    [FIELD_CONFIG_CODE] = "ConfigCode",
    [FIELD_EVENTID_CODE] = "EventidCode",
    [FIELD_EXT_SEL] = "ExtSel",
    [FIELD_NODE_TYPE] = "NodeType",
    [FIELD_UMASK] = "UMask",
    [FIELD_COUNTER_MASK] = "CounterMask",
    [FIELD_INVERT] = "Invert",
    [FIELD_EDGE_DETECT] = "EdgeDetect",
    [FIELD_ANY_THREAD] = "AnyThread",
    [FIELD_EQUAL] = "Equal",
    [FIELD_PORT_MASK] = "PortMask",
    [FIELD_FC_MASK] = "FCMask",
    [FIELD_RD_WR_MASK] = "RdWrMask",
    [FIELD_EN_ALL_CORES] = "EnAllCores",
    [FIELD_EN_ALL_SLICES] = "EnAllSlices",
    [FIELD_SLICE_ID] = "SliceId",
    [FIELD_THREAD_MASK] = "ThreadMask",
    [FIELD_MSR_INDEX] = "MSRIndex",
    [FIELD_MSR_VALUE] = "MSRValue",
    [FIELD_FILTER] = "Filter",
    [FIELD_EVENT_NAME] = "EventName",
    [FIELD_METRIC_NAME] = "MetricName",
    [FIELD_ARCH_STD_EVENT] = "ArchStdEvent",
    [FIELD_BRIEF_DESCRIPTION] = "BriefDescription",
    [FIELD_PUBLIC_DESCRIPTION] = "PublicDescription",
    [FIELD_UNIT] = "Unit",
    [FIELD_COMPAT] = "Compat",
    [FIELD_PER_PKG] = "PerPkg",
    [FIELD_SCALE_UNIT] = "ScaleUnit",
    [FIELD_SAMPLE_AFTER_VALUE] = "SampleAfterValue",
    [FIELD_COUNTER] = "Counter",
    [FIELD_DEPRECATED] = "Deprecated",
    [FIELD_EXPERIMENTAL] = "Experimental",
    [FIELD_PEBS] = "PEBS",
    [FIELD_PRECISE] = "Precise",
    [FIELD_ERRATA] = "Errata",
    [FIELD_RETIREMENT_LATENCY] = "RetirementLatencyMean",
    [FIELD_METRIC_EXPR] = "MetricExpr",
    [FIELD_METRIC_GROUP] = "MetricGroup",
    [FIELD_METRIC_THRESHOLD] = "MetricThreshold",
    [FIELD_METRIC_CONSTRAINT] = "MetricConstraint",
    [FIELD_METRICGROUP_NO_GROUP] = "MetricgroupNoGroup",
    [FIELD_AGGREGATION_MODE] = "AggregationMode",
    [FIELD_COUNTERS_NUM_GENERIC] = "CountersNumGeneric",
    [FIELD_LEGACY_CONFIG_CODE] = "LegacyConfigCode",
    [FIELD_LEGACY_CACHE_CODE] = "LegacyCacheCode",
    [FIELD_UMASK_EXT] = "UMaskExt",
    [FIELD_FILTER_VALUE] = "FILTER_VALUE",
    [FIELD_COUNTER_TYPE] = "CounterType",
    [FIELD_ALIASES] = "Aliases",
    [FIELD_REPLACED_BY] = "ReplacedBy",
    [FIELD_UNVERIFIED] = "Unverified",
    [FIELD_NOTE] = "Note",
    [FIELD_NEEDS] = "Needs",
    [FIELD_MINIMUM_COUNT] = "MinimumCount",
    [FIELD_LOCATE_WITH] = "LocateWith",
    [FIELD_UNAVAILABLE] = "Unavailable",
};

static bool same_letter(char a, char b)
{
    const int lower_case_bit = 0x20;
    return (a | lower_case_bit) == (b | lower_case_bit);
}

/* FIELD_COUNT for a key that is not known. */
static enum field field_of(const char *key)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (same_letter(key[0], keys[field][0]) && strcasecmp(key, keys[field]) == 0)
            return field;
    }
    /* Misspelt in Linux's own files. */
    if (text_equal(key, "PublicDescrition"))
        return FIELD_PUBLIC_DESCRIPTION;
    return text_equal(key, "BriefDescript6ion") ? FIELD_BRIEF_DESCRIPTION : FIELD_COUNT;
}

/* The key of the encoding that an unknown key must have meant, or NULL. Vendors add keys that only
 * inform, but without this one the event would count something else. */
static const char *key_meant_by(const char *key)
{
    static const struct {
        const char *term;
        enum field field;
    } terms[] = {{"cmask", FIELD_COUNTER_MASK},
                 {"inv", FIELD_INVERT},
                 {"edge", FIELD_EDGE_DETECT},
                 {"any", FIELD_ANY_THREAD}};
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        if (same_letter(key[0], terms[i].term[0]) && strcasecmp(key, terms[i].term) == 0)
            return keys[terms[i].field];
    }
    for (enum field field = 0; *key && field <= FIELD_LAST_OF_ENCODING; field++) {
        /* One slip spares one of the first two letters, and that test is quick. */
        const char *known = keys[field];
        if ((same_letter(key[0], known[0]) || same_letter(key[1], known[1]) ||
             same_letter(key[0], known[1]) || same_letter(key[1], known[0])) &&
            text_distance(key, known, 1) <= 1)
            return known;
    }
    return NULL;
}

static char *text_of(const json_t *value, struct arena *arena)
{
    if (json_is_string(value))
        return arena_strdup(arena, json_string_value(value));
    if (json_is_integer(value))
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return arena_printf(arena, "%.15g", json_real_value(value));
    return arena_strdup(arena, json_is_true(value) ? "1" : "");
}

/* False when another spelling of the key has set the field. */
static bool set_field(struct fields *fields, enum field field, char *text)
{
    text = text_trim(text);
    if (fields->text[field])
        return false;
    if (*text && !text_equal_any_case(text, "na") && !text_equal(text, "null"))
        fields->text[field] = text;
    return true;
}

bool fields_read(struct fields *fields, json_t *object, struct place place, struct sink *sink,
                 struct arena *arena)
{
    *fields = (struct fields){.arena = arena};
    struct error err;
    bool ok = true;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        const char *trimmed = text_trim(arena_strdup(fields->arena, key));
        enum field field = field_of(trimmed);
        if (field == FIELD_COUNT && key_meant_by(trimmed))
            ok = error_set(&err, "the key \"%s\" is not known; did you mean \"%s\"?", trimmed,
                           key_meant_by(trimmed));
        if (field == FIELD_COUNT)
            continue;
        if (json_is_array(value) || json_is_object(value))
            ok = error_set(&err, "%s must be a text or a number", keys[field]);
        else if (!set_field(fields, field, text_of(value, fields->arena)) &&
                 field <= FIELD_LAST_OF_ENCODING)
            ok = error_set(&err, "%s is given twice", keys[field]);
    }
    if (!ok)
        sink_skip(sink, place, fields_name(fields), err.text);
    return ok;
}

bool fields_number(const struct fields *fields, enum field field, uint64_t *number,
                   struct error *err)
{
    const char *text = fields->text[field];
    *number = 0;
    if (!text)
        return true;
    const char *comma = strchr(text, ',');
    const char *first = comma ? arena_strndup(fields->arena, text, (size_t)(comma - text)) : text;
    if (number_parse(first, number))
        return true;
    return error_set(err, "%s \"%.40s\" is not a number (decimal, or hex after 0x)", keys[field],
                     text);
}

const char *fields_name(const struct fields *fields)
{
    static const enum field names[] = {FIELD_EVENT_NAME, FIELD_METRIC_NAME, FIELD_ARCH_STD_EVENT};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (fields->text[names[i]])
            return fields->text[names[i]];
    }
    return NULL;
}
