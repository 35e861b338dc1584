/* An event or metric as one source defines it, before it meets the machine. */
#ifndef PMTOP_CATALOG_DEFINITION_H
#define PMTOP_CATALOG_DEFINITION_H

#include <stdbool.h>
#include <stdint.h>

enum entry_kind {
    KIND_EVENT,
    KIND_METRIC
};

enum source {
    SOURCE_KERNEL,
    SOURCE_BUILTIN,
    SOURCE_LIBPFM4,
    SOURCE_PMU_EVENTS,
    SOURCE_PERFMON,
    SOURCE_OPROFILE,
    SOURCE_USER,
};

/* "pmu-events" */
const char *source_name(enum source source);

enum precise {
    PRECISE_NO,
    PRECISE_POSSIBLE,
    PRECISE_REQUIRED
};

struct event_definition {
    /* In perf's syntax: "event=0x24,umask=0x21", "config=0x11". A value of ? must be supplied. */
    const char *terms;
    const char *counters; /* "0,1,2,3", "fixed 1" */
    const char *errata;
    const char *unusable;  /* why it can be listed but never opened */
    uint64_t period;       /* for sampling */
    uint64_t least_period; /* the shortest that sampling may use */
    double retire_latency; /* the mean, for a formula's :R; 0 when not given */
    enum precise precise;
    bool per_package, unverified;
};

struct metric_definition {
    /* In perf's language, over names and not a file's private aliases; unscaled. */
    const char *formula, *threshold;
    const char *groups;      /* separated by ';' */
    const char *constraint;  /* MetricConstraint */
    const char *no_group;    /* MetricgroupNoGroup */
    const char *parent;      /* in the top-down tree, where the groups do not tell it */
    const char *aggregation; /* AggregationMode */
    const char *locate_with; /* events to sample for its cause, the best first; separated by ';' */
    const char *unavailable; /* in place of a formula: why this CPU has none */
};

/* Any string but `name` may be NULL. */
struct definition {
    enum entry_kind kind;
    enum source source;
    const char *name;
    const char *aliases; /* separated by ',' */
    const char *pmu;     /* NULL for every core PMU; else "cpu_atom", "amd_l3", "uncore_imc" */
    const char *compat;  /* a pattern for the PMU's identifier */
    const char *topic, *description, *long_description, *note;
    const char *scale_unit; /* "100%" */
    const char *replaced_by;
    bool deprecated;
    bool other_cpu; /* from a file that may be for any CPU: listed, and overrides nothing */
    union {
        struct event_definition event;
        struct metric_definition metric;
    };
};

#endif
