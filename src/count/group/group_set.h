/* Reading groups into their counters' tallies. All but the last need the lock. */
#ifndef PMTOP_COUNT_GROUP_GROUP_SET_H
#define PMTOP_COUNT_GROUP_GROUP_SET_H

#include "count/engine.h"

/* How much of what was counted since the last read goes into the tallies. */
enum credit {
    CREDIT_NONE,
    CREDIT_HALF,
    CREDIT_ALL
};

/* One pass: a read of each live instance. */
void collect_all(struct engine *engine);

/* Whether the target's cgroup is gone. When that is news, its last counts are read first. */
bool collect_check_cgroup(struct engine *engine);

void collect_instance(struct engine *engine, struct group *group, struct instance *instance,
                      enum credit credit);

/* Notes that the instance's counters miss a piece of this interval. */
void collect_note_gap(const struct instance *instance, const struct failure *why);

/* Notes that some of the slot's counts got no owner. */
void collect_note_lost_owners(const struct slot *slot, size_t aggr, const struct failure *why);

/* Notes that the instance's counters were not counting for so long, while they changed groups.
 * A target's totals rest on attribution only where they are muted, or the target `has_detached`. */
void collect_note_handover(const struct instance *instance, uint64_t took_ns, bool has_detached);

extern const struct failure failure_offline, failure_cgroup_gone;

/* Whether an inherited copy of a newly opened group lacks members, so that it cannot be read. */
bool collect_finds_mismatch(const struct engine *engine, const struct instance *instance);

#endif
