/* A frame and what it points to, for a source that makes one frame after another. */
#ifndef PMTOP_STATS_FRAME_STORE_H
#define PMTOP_STATS_FRAME_STORE_H

#include "base/containers/arena.h"
#include "base/strbuf.h"
#include "stats/frame.h"

/* A zeroed one is empty. It keeps its room from use to use. */
struct frame_store {
    struct frame frame;
    VEC(struct aggr_id) aggr_ids;
    VEC(struct column) columns;
    VEC(struct reading) readings;
    VEC(struct frame_task) tasks;
    VEC(uint64_t) task_counts;
    VEC(struct frame_process) processes;
    struct strbuf cgroups; /* those of the tasks that have one, each with its NUL */
    struct arena texts;    /* of a recorded frame, where they are not in its line */
};

/* Empties the frame, its columns and its tasks, and keeps their room. */
void frame_store_clear(struct frame_store *store);
void frame_store_free(struct frame_store *store);

#endif
