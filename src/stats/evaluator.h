/* A watch's numbers, worked out from the history or the per-task totals when they are wanted. */
#ifndef PMTOP_STATS_EVALUATOR_H
#define PMTOP_STATS_EVALUATOR_H

#include "stats/grouping.h"
#include "stats/history.h"
#include "stats/tasks/task_totals.h"
#include "stats/thresholds/level_one.h"
#include "stats/watch.h"

/* The numbers mean something only if the state has a value. */
struct value {
    enum state state;
    double number;   /* in the watch's unit */
    double rate;     /* `number` a second; NaN for a metric or a level */
    double coverage; /* NaN where it is not known how much a partial value lacks */
    bool over_threshold;
    const char *reason; /* why it is suspect although its inputs are not; else NULL */
};

/* A watch bound to its series. It lasts until the history or the watch changes. */
struct evaluator {
    const struct history *history;
    const struct watch *watch;
    const struct series *anchor; /* of a core type's metric, which is absent on other CPUs */
    struct level_one level_one;  /* the values are suspect where this does not add up */

    /* What is the same for every row is worked out once. */
    uint64_t gapless_frame; /* the latest, if nothing is left out of it; else UINT64_MAX */
    bool has_only_cpu_inputs;

    /* By input. Last, so that what is used of them is near the rest. */
    const struct series *series[WATCH_INPUT_LIMIT]; /* NULL for one not counted */
    double scales[WATCH_INPUT_LIMIT];               /* of a metric's */
};

void evaluator_bind(struct evaluator *evaluator, const struct history *history,
                    const struct watch *watch);

/* In one frame; absent for one that is not held. A metric is its formula over the group's sums. */
struct value evaluator_read(const struct evaluator *evaluator, const struct aggr_group *group,
                            uint64_t frame);

/* What a value is worked out from: each input's count, before its scale. */
struct input_counts {
    enum state state; /* it may have a value where the formula has none */
    uint64_t span_ns;
    double values[WATCH_INPUT_LIMIT];
};

/* evaluator_read() that also gives those; and the value for such counts, or sums of them. */
struct value evaluator_read_counts(const struct evaluator *evaluator,
                                   const struct aggr_group *group, uint64_t frame,
                                   struct input_counts *counts);
struct value evaluator_from_counts(const struct evaluator *evaluator,
                                   const struct aggr_group *group,
                                   const struct input_counts *counts);

/* A value over every frame since the totals were zeroed, up to and with `frame`. */
struct value evaluator_total(const struct evaluator *evaluator, const struct aggr_group *group,
                             uint64_t frame);

/* One input, as if it were watched by itself. */
struct value evaluator_input(const struct evaluator *evaluator, size_t input,
                             const struct aggr_group *group, uint64_t frame);

/* How long the first input's counters ran in the latest frame, summed over the group;
 * UINT64_MAX where a log does not tell. */
uint64_t evaluator_running_ns(const struct evaluator *evaluator, const struct aggr_group *group);

/* The mode that an input had to fall back to; else the one that all share; else MODE_ALL. */
enum mode evaluator_mode(const struct evaluator *evaluator);

/* Why the watch, or some part of it, has no trustworthy value; NULL when nothing is wrong. */
const char *evaluator_reason(const struct evaluator *evaluator);

/* One row's share, in the per-task totals' latest frame or in all of them. */
struct value evaluator_share(const struct evaluator *evaluator, const struct task_totals *per_task,
                             const struct task_row *row, bool total);

/* Why the per-task totals have no shares of this watch, or NULL. */
const char *evaluator_unattributed_reason(const struct task_totals *per_task,
                                          const struct watch *watch);

#endif
