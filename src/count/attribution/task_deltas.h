/* The owners of the current interval: a row for each task at each place where it caused counts. */
#ifndef PMTOP_COUNT_ATTRIBUTION_TASK_DELTAS_H
#define PMTOP_COUNT_ATTRIBUTION_TASK_DELTAS_H

#include "count/target/tasks.h"
#include "stats/frame.h"

enum {
    ACCOUNTS_TASK_LIMIT = 32768
};

struct accounts_row {
    struct frame_task owner;
    uint64_t born_ns, cgroup;
};

/* It starts with an unattributed row for each place, and then with `has_idle` an idle one. */
struct accounts {
    VEC(struct accounts_row) rows;
    struct index by_task;
    size_t aggr_count;
    bool has_idle;
};

/* Back to the rows that are always there. */
void accounts_reset(struct accounts *accounts);

static inline size_t accounts_unattributed_row(size_t aggr)
{
    return aggr;
}

size_t accounts_idle_row(const struct accounts *accounts, size_t aggr);

/* The unattributed row once the accounts are full. */
size_t accounts_task_row(struct accounts *accounts, const struct task *task, size_t aggr);

/* Gives each row its task's latest name, so that rows from before an exec agree with the rest. */
void accounts_rename(struct accounts *accounts, const struct tasks *tasks);

void accounts_free(struct accounts *accounts);

#endif
