/* Points of a file from which a replay can go on with true totals, in bounded memory. */
#ifndef PMTOP_SESSION_STORED_CHECKPOINT_H
#define PMTOP_SESSION_STORED_CHECKPOINT_H

#include "record/reader.h"
#include "session/source.h"

/* The metrics' baselines, to be given to whichever watches have the same counters. */
struct baselines {
    VEC_OF(struct watch);
};

void baselines_save(struct baselines *baselines, const struct frame_source *source);
void baselines_restore(const struct baselines *baselines, const struct frame_source *source);
void baselines_free(struct baselines *baselines);

struct checkpoint {
    uint64_t frame; /* the next one to be read */
    struct frame_reader_mark mark;
    uint64_t history_count, timed_from;
    VEC(struct series) totals;
    struct task_totals per_task;
    struct baselines baselines;
    size_t size;
};

/* A zeroed one is empty. */
struct checkpoints {
    VEC_OF(struct checkpoint);
    uint64_t stride; /* bytes of the file between two */
};

/* Takes one before `frame` if it is due, and thins them out when they grow too many. */
void checkpoints_offer(struct checkpoints *checkpoints, uint64_t frame,
                       const struct frame_reader *reader, const struct frame_source *source);

/* The last one that is at or before that frame; or before any frame of that time. */
const struct checkpoint *checkpoints_before(const struct checkpoints *checkpoints, uint64_t frame);
const struct checkpoint *checkpoints_before_time(const struct checkpoints *checkpoints,
                                                 uint64_t time_ns);

/* For a source that has the checkpoint's aggregation ids, counters and watches, and no frames. */
void checkpoint_restore(const struct checkpoint *checkpoint, struct frame_source *source);

void checkpoints_free(struct checkpoints *checkpoints);

#endif
