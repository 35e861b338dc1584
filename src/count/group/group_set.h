/* The groups that are counting, the lock, and reading the groups into their counters' deltas.
 *
 * Only the worker adds or removes groups and counters. It does so under the lock, and so may look
 * at the lists without it. Every function here needs the lock. docs/development/engine.md says what
 * else the lock covers, and what may be done while it is held. */
#ifndef PMTOP_COUNT_GROUP_GROUP_SET_H
#define PMTOP_COUNT_GROUP_GROUP_SET_H

#include "count/group/open_group.h"

struct group_set {
    struct scope *scope;
    struct opener *opener;
    struct counters *counters;
    pthread_mutex_t lock;
    struct event_groups groups;

    struct event_group *reference; /* among the groups, where the target is audited; or NULL */
    bool reference_is_whole;       /* it has counted all of this interval */
    bool needs_maintenance;        /* as when a group starves or a CPU is down */

    /* Where each thread has a row of its own in the counters' `task_counts`: that row. Or NULL. */
    size_t (*row_of)(void *rows, const struct open_group *open);
    void *rows;

    /* A pass is one read of every open group. */
    uint64_t pass_count;
    uint64_t pass_ns;         /* when the latest began */
    uint64_t skew_ns;         /* how long it took */
    uint64_t longest_skew_ns; /* of the passes that bound this interval or lie in it */
    uint64_t buffer[READ_WORDS];
};

/* Makes a pass, and another if that was held up. A thread's group cannot be read in the middle of
 * a fork. This then sleeps, and as with a condition variable the lock is released meanwhile. */
void group_set_read(struct group_set *set);

/* How much of what was counted since the last read goes into the deltas. */
enum credit {
    CREDIT_NONE,
    CREDIT_HALF,
    CREDIT_ALL
};

/* Reads one open group and keeps the lock. One that a fork keeps from being read is left `is_due`,
 * for group_set_read_due(), which may sleep as above. */
void group_set_read_one(struct group_set *set, struct event_group *group, struct open_group *open,
                        enum credit credit);
void group_set_read_due(struct group_set *set);

/* New groups and counters start from the pass that has just been made, so that they cover the same
 * time on all CPUs and threads. */
void group_set_publish(struct group_set *set);

void group_set_begin_interval(struct group_set *set);

static inline void group_set_lock(struct group_set *set)
{
    pthread_mutex_lock(&set->lock);
}

static inline void group_set_unlock(struct group_set *set)
{
    pthread_mutex_unlock(&set->lock);
}

#endif
