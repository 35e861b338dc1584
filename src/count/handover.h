/* Replacing groups while counting goes on. For the worker, without the lock.
 *
 * The new groups are opened switched off, which takes long. Then, under the lock, they take over.
 * Hardware counters must be given up before they can be taken, so such a group is stopped and read
 * just before its successor starts, and the time between is noted. Other groups overlap with their
 * successors, which start from a read between two of the old one. Half of what was counted between
 * those two is credited, which is nothing for all but the busiest events. Only then are the old
 * groups closed. An interval in which the noted time matters is `estimated`. */
#ifndef PMTOP_COUNT_HANDOVER_H
#define PMTOP_COUNT_HANDOVER_H

#include "count/attribution/attribution.h"

/* Opens the plan's groups on the attribution's target, in place of the stale ones. */
void handover_run(struct attribution *attribution, const struct group_plan *plan);

#endif
