/* Ending an interval: from the tallies to a frame. */
#ifndef PMTOP_COUNT_INTERVAL_H
#define PMTOP_COUNT_INTERVAL_H

#include "count/engine.h"
#include "stats/frame_store.h"

/* Reads every group and starts the next interval. Takes the lock. Returns whether engine_care()
 * has something to do. */
bool cut_frame(struct engine *engine, struct frame_store *store, bool is_last);

#endif
