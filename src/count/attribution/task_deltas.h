/* The tasks of the current interval: a row for each one under each aggregation id where it caused
 * counts. The counts themselves are in each counter's `task_counts`. */
#ifndef PMTOP_COUNT_ATTRIBUTION_TASK_DELTAS_H
#define PMTOP_COUNT_ATTRIBUTION_TASK_DELTAS_H

#include "count/target/tasks.h"
#include "stats/frame.h"

enum {
    TASK_DELTAS_LIMIT = 32768
};

struct task_delta {
    struct frame_task task;
    uint64_t born_ns, cgroup;
};

/* It starts with an unattributed row for each aggregation id, and then with `has_idle` an idle one.
 */
struct task_deltas {
    VEC(struct task_delta) rows;
    struct index by_task;
    size_t aggr_count;
    bool has_idle;
};

/* Back to the rows that are always there. */
void task_deltas_reset(struct task_deltas *task_deltas);

static inline size_t task_deltas_unattributed_row(size_t aggr)
{
    return aggr;
}

size_t task_deltas_idle_row(const struct task_deltas *task_deltas, size_t aggr);

/* A task has a row for each cgroup that it has been in. The unattributed row once there are too
 * many rows. */
size_t task_deltas_task_row(struct task_deltas *task_deltas, const struct task *task,
                            uint64_t cgroup, size_t aggr);

/* Gives each row its task's latest name, so that rows from before an exec agree with the rest. */
void task_deltas_rename(struct task_deltas *task_deltas, const struct tasks *tasks);

void task_deltas_free(struct task_deltas *task_deltas);

#endif
