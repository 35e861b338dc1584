/* A metric made ready for one machine: its program, and the events that feed it. */
#ifndef PMTOP_CATALOG_METRICS_METRIC_H
#define PMTOP_CATALOG_METRICS_METRIC_H

#include "catalog/catalog.h"
#include "catalog/metrics/context.h"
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
    bool low_is_bad;           /* by the threshold */
    bool ungrouped;            /* a constraint forbids counting the inputs as one group */
    bool counts_units;         /* it asks how many instances, cores or sockets there are */
    bool provisional;          /* the full catalog might define it otherwise */
    enum state state;          /* STATE_AVAILABLE, or why not */
    char *reason;              /* names the missing input */
};

struct metric_list {
    VEC_OF(struct metric);
};

/* For the default target, all CPUs, by which the catalog is judged. */
extern const struct metric_context metric_whole_machine;

/* The metric of a KIND_METRIC entry. */
void metric_from_entry(const struct catalog *catalog, const struct entry *entry,
                       const struct metric_context *context, struct metric *metric);

/* metric_from_entry() for one value of a ?. Returns how many there are: 0 without a ?. */
unsigned metric_build_entry(const struct catalog *catalog, const struct entry *entry,
                            const struct metric_context *context, unsigned index,
                            struct metric *metric);

/* The metrics from `first` on are one metric for each core type. Keeps only one if the core type
 * made no difference. */
void metric_fold_core_types(struct metric_list *metrics, size_t first);

struct expansion;
struct subject;

/* A wrong formula fails, and still leaves a metric to be freed. */
bool metric_build(struct expansion *expansion, const struct subject *subject, struct metric *metric,
                  struct error *err);

/* For catalog_load(), once the events have their states: gives each metric its own. */
void metric_judge_all(struct catalog *catalog);

void metric_free(struct metric *metric);
void metric_list_free(struct metric_list *list);

#endif
