/* From one CPU's records of context switches to the counts of tasks. Needs the lock. */
#ifndef PMTOP_COUNT_ATTRIBUTION_TIME_SLICE_H
#define PMTOP_COUNT_ATTRIBUTION_TIME_SLICE_H

#include "count/attribution/task_deltas.h"
#include "count/group/switch_ring.h"

struct slicer {
    struct tasks *tasks; /* with `only_descendants`, the slices of other tasks are passed over */
    struct task_deltas task_deltas;
    bool keeps_rows;        /* false while only a target's totals are wanted */
    uint64_t target_ns;     /* how long the tasks have been seen to run in this interval */
    uint64_t switches_read; /* since counting began */
    uint64_t scratch[RECORD_WORDS];
};

/* Consumes the ring up to its limit. With `flushing` it stops at the values last read, and gives
 * what lies between the last switch and those to the task that was running. */
void slicer_read(struct slicer *slicer, struct open_group *open, bool flushing);

#endif
