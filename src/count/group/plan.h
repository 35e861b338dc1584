/* Putting events into groups that the kernel will both accept and run. For the worker.
 *
 * A plan is made for the per-PMU events that have no group: new ones, and those of groups that have
 * gone stale. The attribution group chooses first, since it is pinned. Software events then share
 * one group. Hardware events are packed first-fit for each PMU: top-down events under their slots
 * leader, then whole weak groups, then single events. Whether one more fits is never calculated,
 * but asked of the kernel with a group probe. What shows only later is kept for the next plan: an
 * event that its group refused goes alone, and a group that starves must be one member smaller. */
#ifndef PMTOP_COUNT_GROUP_PLAN_H
#define PMTOP_COUNT_GROUP_PLAN_H

#include "count/group/group_set.h"

struct group_plan {
    struct event_groups groups;   /* new ones, not yet laid out */
    struct event_group *extended; /* a live software group that takes `additions`, or NULL */
    struct pmu_events additions;
    struct event_group *reference; /* among the groups, or NULL */
};

/* Which events are read at context switches. */
enum attribution_level {
    ATTRIBUTE_NOTHING,
    ATTRIBUTE_SOFTWARE,
    ATTRIBUTE_ALL
};

/* The attribution group's hardware events on one PMU. */
struct pinning {
    size_t count;
    size_t limit; /* what other programs have been found to leave room for; at first SIZE_MAX */
};

/* Finds a group for every event that has none. Unless `which` is nothing, it makes a new
 * attribution group too, and tells the counters that it leaves out why. */
void plan_make(struct group_set *set, struct pinning *pinning, enum attribution_level which,
               struct group_plan *plan);
void plan_add_reference(const struct group_set *set, struct group_plan *plan);
void plan_free(struct group_plan *plan);

#endif
