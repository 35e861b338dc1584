/* A metric made ready for one machine: its program, and the events that feed it. */
#ifndef PMTOP_CATALOG_METRICS_METRIC_H
#define PMTOP_CATALOG_METRICS_METRIC_H

#include "catalog/catalog.h"
#include "formula/program.h"

struct metric {
    char *name;        /* as the user wrote it; a group's member has the catalog's */
    char *core_type;   /* on a hybrid CPU; else NULL */
    char *description; /* may be NULL */
    char *formula;
    double scale;              /* from the program's value to `unit` */
    char *unit;                /* NULL without one */
    struct event_list inputs;  /* distinct, in the order of the programs' input numbers */
    size_t value_input_count;  /* the first ones; the rest serve only the threshold */
    struct program *program;   /* NULL when it could not be built; the state says why */
    struct program *threshold; /* NULL without one; not 0 when the metric deserves a look */
    bool ungrouped;            /* a constraint forbids counting the inputs as one group */
    bool provisional;          /* the full catalog might define it otherwise */
    enum state state;          /* STATE_AVAILABLE, or why not */
    char *reason;              /* names the missing input */
};

struct metric_list {
    VEC_OF(struct metric);
};

/* What formulas may depend on besides the machine. */
struct metric_context {
    bool counts_cpus;    /* #target_cpu */
    bool core_wide;      /* #core_wide */
    bool with_threshold; /* else none is built, and no input is added for one */

    /* The user's own metrics so far, each "NAME=FORMULA", which formulas may refer to; or NULL. */
    const struct strlist *user_metrics;

    bool machine_is_unknown; /* a blank one stands in, whose single CPU is no fact */

    /* Where set, this stands in for resolve_identifier(): a replay has only what was recorded. */
    bool (*find_event)(void *data, const char *identifier, const char *core_type,
                       struct event *event, struct error *err);
    void *data;
};

/* Whether a metric or a group of metrics has this name. */
bool metric_exists(const struct catalog *catalog, const char *name);

/* Adds the metric of that name, or the members of that group, once for each core type. One that
 * cannot count is added with its state and reason; an unknown name is a usage error. */
bool metric_resolve(const struct catalog *catalog, const char *name,
                    const struct metric_context *context, struct metric_list *metrics,
                    struct error *err);

/* The same for a user's formula. A wrong one is a usage error with the column and the cause. */
bool metric_define(const struct catalog *catalog, const char *name, const char *formula,
                   const struct metric_context *context, struct metric_list *metrics,
                   struct error *err);

/* The metric of a KIND_METRIC entry. */
void metric_from_entry(const struct catalog *catalog, const struct entry *entry,
                       const struct metric_context *context, struct metric *metric);

/* For catalog_load(), once the events have their states: the state of a KIND_METRIC entry, and a
 * reason for the caller to free, or NULL. The cache shares the work on references and inputs. */
struct metric_cache;
struct metric_cache *metric_cache_create(const struct catalog *catalog);
enum state metric_judge_cached(struct metric_cache *cache, const struct entry *entry,
                               char **reason);
void metric_cache_free(struct metric_cache *cache);

void metric_free(struct metric *metric);
void metric_list_free(struct metric_list *list);

#endif
