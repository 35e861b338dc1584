/* Ending an interval: from the counters' deltas to a frame. The poller's own. These take the lock.
 */
#ifndef PMTOP_COUNT_INTERVAL_H
#define PMTOP_COUNT_INTERVAL_H

#include "count/attribution/attribution.h"
#include "count/cpu_accounts.h"
#include "count/target/used_time.h"
#include "proc/cgroup.h"
#include "stats/frame_store.h"

struct interval {
    struct attribution *attribution; /* which leads to the target and the groups */
    uint64_t start_ns;               /* of counting */
    uint64_t began_ns;               /* of the current interval */
    VEC(uint64_t) cgroup_ids;        /* of the latest frame's tasks */
    struct cgroup_names cgroups;
    struct cpu_accounts accounts;
    struct used_time used_time;
};

/* Begins the first one, before there is a second thread. */
void interval_start(struct interval *interval, uint64_t start_ns);

/* Reads the last counts of each cgroup that has just been removed, and marks it. */
void interval_look_for_removals(const struct interval *interval);

/* Reads every group, makes a frame and begins the next interval. Returns whether engine_maintain()
 * has something to do. */
bool interval_end(struct interval *interval, struct frame_store *store, bool is_last);

void interval_free(struct interval *interval);

#endif
