/* Giving counts to the tasks that caused them, by reading the counters at every context switch.
 *
 * On CPUs and cgroups the group that is read also gives the totals, and what no task accounts for
 * is unattributed. A target's tasks are picked out of the switches of all CPUs, and their owned
 * counters' totals are then the sum of the owners. */
#ifndef PMTOP_COUNT_ATTRIBUTION_H
#define PMTOP_COUNT_ATTRIBUTION_H

#include "count/accounts.h"

struct attribution {
    struct tasks tasks;
    struct accounts accounts;
    bool began_late; /* in this interval, most of which might then be unattributed */
    uint64_t scratch[RECORD_WORDS];
};

/* Why context switches cannot be read for this target, or NULL. */
const char *attribution_obstacle(const struct scope *scope);

/* For the worker: before the owners' group is first opened, and after each change of groups. */
void attribution_start(struct engine *engine);
void attribution_adopt(struct engine *engine, bool wanted);

void attribution_destroy(struct attribution *attribution);

/* The rest need the lock. Empties the rings between ticks. */
void attribution_drain(struct engine *engine);

/* After a read: gives out everything up to the values read, and nothing beyond them. */
void attribution_settle(struct engine *engine);
void attribution_settle_instance(struct engine *engine, struct instance *instance);

#endif
