/* One event or metric that is watched: a pane of the screen, a row of `stat`. */
#ifndef PMTOP_STATS_WATCH_H
#define PMTOP_STATS_WATCH_H

#include "catalog/metrics/metric.h"
#include "catalog/metrics/topdown.h"
#include "stats/grouping.h"
#include "stats/scaled_count.h"

enum {
    WATCH_INPUT_LIMIT = 256,
    SELECTION_LIMIT = 4096 /* watches at once */
};

/* What a metric's total leaves out of its inputs' totals; see baseline.h. */
struct baseline {
    bool aligned;
    struct sum *sums; /* by input and aggregation id; NULL while nothing is left out */
    uint64_t span_ns;
    uint64_t first_frame, next_frame; /* the frames that have been taken into account */
};

struct watch {
    enum entry_kind kind;
    char *name;        /* as the user wrote it */
    char *core_type;   /* where a hybrid CPU has a watch for each; else NULL */
    char *instance;    /* the uncore PMU, where each instance has a watch; else NULL */
    char *description; /* may be NULL */
    char *unit;        /* NULL for a plain count */
    double scale;      /* from a count, or the program's value, to `unit` */
    enum state state;  /* STATE_AVAILABLE, or why it does not count */
    char *reason;

    struct event_list inputs; /* an event has itself */
    size_t value_input_count; /* the first ones; the rest serve only the threshold */
    char *formula;
    struct program *program, *threshold;
    bool low_is_bad; /* by the threshold */
    bool ungrouped;
    bool counts_units;        /* as in struct metric */
    struct topdown_node node; /* its place in a top-down tree that is printed; else zeroed */

    uint32_t choice;  /* watches that came from one name share this number */
    bool is_users;    /* the formula is the user's own */
    bool is_recorded; /* read from a file, with the state that it had then */

    /* Kept by the session. */
    uint32_t *counters;            /* one for each input; NULL while it does not count */
    struct grouping instance_rows; /* empty unless the instances are counted beside it */
    struct baseline baseline, paused_baseline; /* for the history, and for its frozen copy */
};

struct watch_list {
    VEC_OF(struct watch *);
};

/* These take over what their argument holds, and leave it zeroed. */
struct watch *watch_from_event(struct event *event);
struct watch *watch_from_metric(struct metric *metric);

/* Stands for a name that means nothing on this machine. */
struct watch *watch_from_unknown(const char *name, const char *formula, const char *reason);

void watch_refuse(struct watch *watch, enum state state, const char *format, ...) PRINTF_LIKE(3, 4);

/* The same, because of one of its inputs. */
void watch_refuse_input(struct watch *watch, size_t input, enum state state, const char *reason);

/* Whether both are events of one core type that were written in one pair of braces. */
bool watch_in_same_braces(const struct watch *a, const struct watch *b);

/* Whether it is that entry, under any of its names and without modifiers. */
bool watch_is_entry(const struct watch *watch, const struct entry *entry);

/* What the column `pmu` has: the core type or the uncore instance; else NULL. */
static inline const char *watch_pmu(const struct watch *watch)
{
    return watch->instance ? watch->instance : watch->core_type;
}

/* Whether it has an input from the kernel's accounts of CPU time, which belongs to no task. */
bool watch_reads_accounts(const struct watch *watch);

/* The kernel's filter on a tracepoint; else NULL. */
static inline const char *watch_filter(const struct watch *watch)
{
    return watch->kind == KIND_EVENT && watch->inputs.count ? watch->inputs.items[0].filter : NULL;
}

/* Whether it has an uncore input, whose counts belong to no task. */
bool watch_is_uncore(const struct watch *watch);

/* The finest rows that have a meaning: BY_AGGR_ID, BY_CORE or BY_SOCKET. An uncore unit between a
 * core and a socket, such as a cache, has the row of the CPU through which it is read. */
enum group_by watch_finest_rows(const struct watch *watch);

/* Whether its values add up over time, as a count's do and a metric's or a level's do not. */
bool watch_is_count(const struct watch *watch);

void watch_free(struct watch *watch);

#endif
