/* Counting again on CPUs that come back. For the worker, without the lock. */
#ifndef PMTOP_COUNT_GROUP_HOTPLUG_H
#define PMTOP_COUNT_GROUP_HOTPLUG_H

#include "count/group/group_set.h"

/* Opens anew every open group that is down and whose CPU is online: the kernel never restarts one.
 * Returns whether there was any. */
bool hotplug_revive(struct group_set *set);

/* The same for the groups of a cgroup that has returned, and is still marked as removed. */
bool hotplug_revive_cgroup(struct group_set *set, const struct scope_cgroup *returned);

#endif
