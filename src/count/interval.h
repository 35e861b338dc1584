/* Ending an interval: from the tallies to a frame. */
#ifndef PMTOP_COUNT_INTERVAL_H
#define PMTOP_COUNT_INTERVAL_H

#include "count/engine.h"

/* A frame and what it points to. A zeroed one is empty; it keeps its room from use to use. */
struct frame_store {
    struct frame frame;
    VEC(struct aggr_id) aggr_ids;
    VEC(struct column) columns;
    VEC(struct reading) readings;
    VEC(struct frame_task) owners;
    VEC(uint64_t) task_counts;
    struct strbuf cgroups; /* those of the owners that have one, each with its NUL */
};

/* Reads every group and starts the next interval. Takes the lock. Returns whether engine_care()
 * has something to do. */
bool cut_frame(struct engine *engine, struct frame_store *store, bool is_last);

void frame_store_free(struct frame_store *store);

#endif
