/* Counting again on CPUs and in a cgroup that come back. For the worker. */
#ifndef PMTOP_COUNT_GROUP_HOTPLUG_H
#define PMTOP_COUNT_GROUP_HOTPLUG_H

#include "count/engine.h"

/* Opens anew every instance that is down and whose CPU is online: the kernel never restarts one. */
void hotplug_revive(struct engine *engine);

#endif
