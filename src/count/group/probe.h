/* Asking the kernel what fits in one group. Counting events against counters would not tell: some
 * take two, some only certain ones, and the NMI watchdog may hold one. */
#ifndef PMTOP_COUNT_GROUP_PROBE_H
#define PMTOP_COUNT_GROUP_PROBE_H

#include <sched.h>

#include "count/group/group_set.h"

/* A group that is open and running, for no target. */
struct trial {
    struct group_set *set;
    const struct pmu *pmu;
    struct opening opening;
    VEC(int) fds;
    size_t member_limit;
    bool can_see_running; /* nothing of ours competes with it */
    bool moved;
    cpu_set_t affinity; /* to go back to */
};

void trial_begin(struct trial *trial, struct group_set *set, const struct pmu *pmu, bool pinned);

/* Leads the empty trial with the slots event that `metric` needs. */
void trial_add_slots(struct trial *trial, const struct part *metric);

/* Adds all of the parts, or none. */
bool trial_add(struct trial *trial, struct part *const parts[], size_t count);

void trial_remove_last(struct trial *trial);

/* Whether the counters can hold the part at the same time as the group, which stays as it is. */
bool trial_has_room_for(struct trial *trial, struct part *part);

void trial_end(struct trial *trial);

#endif
