/* Giving counts to the tasks that caused them, by reading the counters at every context switch.
 *
 * On CPUs and cgroups the group that is read also gives the totals, and what no task accounts for
 * is unattributed. A target's tasks are picked out of the switches of all CPUs. Their software
 * events go on counting in the tasks' own groups as well. Their hardware events cannot, as the
 * group that is read holds the counters, so those totals are the sum of the owners. */
#ifndef PMTOP_COUNT_ATTRIBUTION_ATTRIBUTION_H
#define PMTOP_COUNT_ATTRIBUTION_ATTRIBUTION_H

#include "count/attribution/task_deltas.h"
#include "count/group/switch_ring.h"

struct attribution {
    struct accounts accounts;
    uint64_t target_ns; /* how long a target's tasks have been seen to run in this interval */
    uint64_t scratch[RECORD_WORDS];
};

/* Why context switches cannot be read for this target, or NULL. */
const char *attribution_obstacle(const struct scope *scope);

/* These three are for the worker. Before an owners' group with hardware events goes: the tasks' own
 * groups take those totals back while the switches are still being read. */
void attribution_give_back_hardware(struct engine *engine);

/* Before an owners' group is first opened. */
void attribution_start(struct engine *engine);

/* After each change of groups. It ends unless it `runs`; frames get owners if they are `wanted`. */
void attribution_adopt(struct engine *engine, bool runs, bool wanted);

void attribution_destroy(struct attribution *attribution);

/* The rest need the lock. Empties the rings between ticks, the side band's too. */
void attribution_drain(struct engine *engine);

/* After a read: gives out everything up to the values read, and nothing beyond them. */
void attribution_settle(struct engine *engine);
void attribution_settle_instance(struct engine *engine, struct instance *instance);

#endif
