/* Frames of one source, added up into one. Counts and times are summed before anything is scaled,
 * so the result is what a counter would read that was enabled for just those frames. */
#ifndef PMTOP_STATS_FRAME_SUM_H
#define PMTOP_STATS_FRAME_SUM_H

#include "base/containers/arena.h"
#include "base/containers/index.h"
#include "stats/frame_store.h"
#include "stats/watch.h"

/* A zeroed one is empty. */
struct frame_sum {
    struct frame_store store; /* without its readings and task counts, which are in `parts` */
    VEC(struct summed_column) parts;
    struct index by_counter, by_task;
    VEC(size_t) task_rows; /* where each task of the latest frame went */
    struct arena texts;
};

/* The watches tell which counters are levels. Those keep their latest reading. */
void frame_sum_add(struct frame_sum *sum, const struct frame *frame,
                   const struct watch_list *watches);

/* It ends when the latest frame did, and is as long as all together. It lasts until the sum
 * changes. */
struct frame *frame_sum_result(struct frame_sum *sum);

void frame_sum_free(struct frame_sum *sum);

#endif
