/* One entry of a pmu-events or perfmon file. */
#ifndef PMTOP_CATALOG_LOAD_JSON_FIELDS_H
#define PMTOP_CATALOG_LOAD_JSON_FIELDS_H

#include "catalog/load/json/entries.h"

enum field {
    /* These make the encoding. */
    FIELD_EVENT_CODE,
    FIELD_CONFIG_CODE,
    FIELD_EVENTID_CODE,
    FIELD_EXT_SEL,
    FIELD_NODE_TYPE,
    FIELD_UMASK,
    FIELD_UMASK_EXT,
    FIELD_COUNTER_MASK,
    FIELD_INVERT,
    FIELD_EDGE_DETECT,
    FIELD_ANY_THREAD,
    FIELD_EQUAL,
    FIELD_PORT_MASK,
    FIELD_FC_MASK,
    FIELD_RD_WR_MASK,
    FIELD_EN_ALL_CORES,
    FIELD_EN_ALL_SLICES,
    FIELD_SLICE_ID,
    FIELD_THREAD_MASK,
    FIELD_MSR_INDEX,
    FIELD_MSR_VALUE,
    FIELD_FILTER,
    FIELD_LAST_OF_ENCODING = FIELD_FILTER,

    FIELD_EVENT_NAME,
    FIELD_METRIC_NAME,
    FIELD_ARCH_STD_EVENT,
    FIELD_BRIEF_DESCRIPTION,
    FIELD_PUBLIC_DESCRIPTION,
    FIELD_UNIT,
    FIELD_COMPAT,
    FIELD_PER_PKG,
    FIELD_SCALE_UNIT,
    FIELD_SAMPLE_AFTER_VALUE,
    FIELD_COUNTER,
    FIELD_DEPRECATED,
    FIELD_EXPERIMENTAL,
    FIELD_PEBS,
    FIELD_PRECISE,
    FIELD_ERRATA,
    FIELD_RETIREMENT_LATENCY,
    FIELD_METRIC_EXPR,
    FIELD_METRIC_GROUP,
    FIELD_METRIC_THRESHOLD,
    FIELD_METRIC_CONSTRAINT,
    FIELD_METRICGROUP_NO_GROUP,
    FIELD_AGGREGATION_MODE,
    FIELD_COUNTERS_NUM_GENERIC,
    FIELD_LEGACY_CONFIG_CODE,
    FIELD_LEGACY_CACHE_CODE,

    /* Only perfmon's files use these. */
    FIELD_FILTER_VALUE,
    FIELD_COUNTER_TYPE,

    /* pmtop's own. */
    FIELD_ALIASES,
    FIELD_REPLACED_BY,
    FIELD_UNVERIFIED,
    FIELD_NOTE,
    FIELD_NEEDS,
    FIELD_MINIMUM_COUNT,
    FIELD_LOCATE_WITH,
    FIELD_UNAVAILABLE,
    FIELD_COUNT,
};

struct fields {
    const char *text[FIELD_COUNT]; /* trimmed; NULL when absent or empty */
    struct arena *arena;           /* for text that is made on the way */
};

/* The texts live in `arena`. False after a warning. */
bool fields_read(struct fields *fields, json_t *object, struct place place, struct sink *sink,
                 struct arena *arena);

/* The first of a list of numbers; 0 when absent. */
bool fields_number(const struct fields *fields, enum field field, uint64_t *number,
                   struct error *err);

/* NULL for an entry without one. */
const char *fields_name(const struct fields *fields);

#endif
