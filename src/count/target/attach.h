/* Opening new groups on all the threads of a target that goes on creating more. For the worker. */
#ifndef PMTOP_COUNT_TARGET_ATTACH_H
#define PMTOP_COUNT_TARGET_ATTACH_H

#include "count/target/live.h"

/* The `attach` of a target that has `list_threads`. No thread gets a group twice. */
void attach_groups(struct live_target *live, const struct event_groups *groups);

#endif
