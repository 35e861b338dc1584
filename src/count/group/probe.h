/* Asking the kernel what fits in one group. Counting events against counters would not tell: some
 * take two, some only certain ones, and the NMI watchdog may hold one. */
#ifndef PMTOP_COUNT_GROUP_PROBE_H
#define PMTOP_COUNT_GROUP_PROBE_H

#include <sched.h>

#include "count/group/group_set.h"

/* A group that is open and running, for no target. */
struct group_probe {
    struct group_set *set;
    const struct pmu *pmu;
    struct opening opening;
    VEC(int) fds;
    size_t member_limit;
    bool can_see_running; /* nothing of ours competes with it */
    bool moved;
    cpu_set_t affinity; /* to go back to */
};

void probe_begin(struct group_probe *probe, struct group_set *set, const struct pmu *pmu,
                 bool pinned);

/* Leads the empty probe with the slots event that `metric` needs. */
void probe_add_slots(struct group_probe *probe, const struct pmu_event *metric);

/* Adds all of the events, or none. */
bool probe_add(struct group_probe *probe, struct pmu_event *const members[], size_t count);

void probe_remove_last(struct group_probe *probe);

/* Whether the counters can hold the event at the same time as the group, which stays as it is. */
bool probe_has_room_for(struct group_probe *probe, struct pmu_event *member);

void probe_end(struct group_probe *probe);

#endif
