/* From one CPU's records of context switches to the accounts of tasks. Needs the lock. */
#ifndef PMTOP_COUNT_ATTRIBUTION_TIME_SLICE_H
#define PMTOP_COUNT_ATTRIBUTION_TIME_SLICE_H

#include "count/engine.h"

/* Consumes the ring up to its limit. With `settling` it stops at the values last read, and gives
 * what lies between the last switch and those to the task that was running. */
void payout_ring(struct engine *engine, struct instance *instance, bool settling);

#endif
