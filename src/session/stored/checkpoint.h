/* Points of a file from which a replay can go on with true totals, in bounded memory. */
#ifndef PMTOP_SESSION_STORED_CHECKPOINT_H
#define PMTOP_SESSION_STORED_CHECKPOINT_H

#include "session/stored/baselines.h"
#include "session/stored/file_cursor.h"

struct saved_totals {
    uint32_t counter;
    uint64_t total_ns;
    uint8_t *packed;
};

struct checkpoint {
    struct file_position position;
    uint64_t timed_from;
    VEC(struct saved_totals) totals;
    struct task_totals per_task;
    struct baselines baselines;
    size_t size;
};

/* A zeroed one is empty. */
struct checkpoints {
    VEC_OF(struct checkpoint);
    uint64_t stride; /* bytes of the file between two */
};

/* Takes one at the cursor if it is due, and thins them out when they grow too many. */
void checkpoints_offer(struct checkpoints *checkpoints, const struct file_cursor *cursor);

/* The last one that is at or before that frame. */
const struct checkpoint *checkpoints_before(const struct checkpoints *checkpoints, uint64_t frame);

/* For a source whose cursor has just gone to the checkpoint's position. */
void checkpoint_restore(const struct checkpoint *checkpoint, struct frame_source *source);

void checkpoints_free(struct checkpoints *checkpoints);

#endif
