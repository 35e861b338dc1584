/* Who caused the counts of the latest frames, so that a step back in a live history can tell. */
#ifndef PMTOP_SESSION_PAST_PAST_TASKS_H
#define PMTOP_SESSION_PAST_PAST_TASKS_H

#include "record/frame_ring.h"
#include "stats/tasks/task_totals.h"

enum {
    PAST_TASKS_BYTES = 8 * MIB
};

/* A zeroed one is empty. */
struct past_tasks {
    struct frame_ring ring;
    struct record_header header;
};

/* Keeps the frame if it has tasks, among at most `most_frames`. */
void past_tasks_add(struct past_tasks *past, uint64_t number, const struct frame *frame,
                    size_t most_frames);

/* Adds that frame to the per-task totals, if it is still kept. */
void past_tasks_recall(const struct past_tasks *past, uint64_t number,
                       struct task_totals *per_task);

/* Leaves it empty. */
void past_tasks_free(struct past_tasks *past);

#endif
