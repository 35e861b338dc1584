/* Deciding which groups are stale, so that the next plan replaces them. For the worker. The first
 * two functions need the lock. */
#ifndef PMTOP_COUNT_GROUP_STALE_H
#define PMTOP_COUNT_GROUP_STALE_H

#include "count/group/plan.h"

/* Takes an event out of its groups, which go stale if they cannot do without it. */
void stale_detach(struct group_set *set, struct pmu_event *member);

/* Returns whether any group that starves can be made smaller. With `attributes` the pinned group
 * gives way first. */
bool stale_split_starved(struct group_set *set, struct pinning *pinning, bool attributes);

/* For a weak group that has gained members, and for new top-down events. */
void stale_regroup(struct group_set *set, uint32_t weak_group);
void stale_reunite_topdown(struct group_set *set);

/* Returns whether the kernel has refused any event as a member. It takes the lock. */
bool stale_set_ungroupable_apart(struct group_set *set);

/* Frees the members of stale groups for the next plan, and with `attribution_changes` those that
 * attribution could take over. Returns whether the attribution group has to be planned. */
bool stale_release_members(struct group_set *set, bool attribution_changes);

#endif
