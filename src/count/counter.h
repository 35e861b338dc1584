/* A requested event while it is counted, and what it has counted in the current interval.
 *
 * The worker creates counters and decides their groups. What reading changes is under the lock. */
#ifndef PMTOP_COUNT_COUNTER_H
#define PMTOP_COUNT_COUNTER_H

#include "count/failure.h"

enum {
    /* The kernel takes 1,022. Half of that is left for members that wait to be closed. */
    GROUP_MEMBER_LIMIT = 500
};

/* What a counter has counted under one aggregation id since the last frame. */
struct delta {
    uint64_t count, enabled_ns, running_ns;
    bool counted;
    enum state trouble; /* why a piece is missing; STATE_ABSENT when none is */
    bool lost_attribution;
    uint64_t handover_ns; /* how long it was between two groups, or in both */

    /* Of a target's tasks: what attribution gave them, beside the inherited `count`, and by how
     * much the earlier frames are ahead of the inherited counters. */
    uint64_t attributed, ahead;
};

/* A counter's event on one PMU. A hybrid CPU or an uncore has several. The worker's own. */
struct pmu_event {
    struct counter *counter;
    const struct pmu *pmu;
    struct encoding encoding;  /* with the changes that the kernel insisted on */
    bool proven;               /* it has been opened like this */
    bool ungroupable;          /* its group refused it */
    size_t member_limit;       /* the largest group to put it in */
    struct event_group *group; /* NULL while it needs one */
};

struct pmu_events {
    VEC_OF(struct pmu_event *);
};

struct counter {
    uint32_t id, weak_group; /* counters of one weak group above 0 count together if they fit */
    struct pmu_event *pmu_events;
    size_t pmu_event_count;
    const struct failure *refusal; /* known without trying; it then has no per-PMU events */
    const struct failure *failure; /* of the latest open that failed */
    bool opened;

    bool published; /* it has a column */
    uint64_t since_ns;
    enum mode mode;
    struct delta *deltas; /* one for each aggregation id */
    const char *reason;   /* for the troubles in them */
    bool has_counted;
    uint64_t silent_ns; /* how long it has run without ever counting */

    /* Attribution. */
    bool is_attributed;              /* it is read at context switches */
    bool attributed_throughout;      /* and has been since the interval began */
    bool from_switches;              /* only that counts: the tasks' own groups get no turn */
    const char *unattributed_reason; /* why it is not, while there is attribution */
    const char *lost_reason;         /* for `lost_attribution` in the deltas */
    const char *left_out;            /* why the latest plan does not attribute it, or NULL */
    VEC(uint64_t) task_counts;       /* by the task's row; rows past its end have 0 */

    struct event event;
};

struct counters {
    VEC_OF(struct counter *);
};

/* Copies the event. If it is known not to count in this scope, the reason is kept in `failures`. */
struct counter *counter_create(const struct scope *scope, struct failures *failures, uint32_t id,
                               const struct event *event);
void counter_free(struct counter *counter);

/* Gives it a column from now on, which holds nothing from before. */
void counter_publish(struct counter *counter, size_t aggr_count, uint64_t now_ns);
void counter_begin_interval(struct counter *counter, size_t aggr_count);

static inline void counter_add_to_row(struct counter *counter, size_t row, uint64_t count)
{
    while (counter->task_counts.count <= row)
        vec_push(&counter->task_counts, 0);
    counter->task_counts.items[row] += count;
}

#endif
