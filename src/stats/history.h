/* The latest frames of each counter, and its running totals, in bounded memory. Frames are
 * numbered from 0 as they come. */
#ifndef PMTOP_STATS_HISTORY_H
#define PMTOP_STATS_HISTORY_H

#include "stats/scaled_count.h"

/* A counter keeps as many frames as fit in its bytes, up to the most. */
enum {
    HISTORY_MOST_FRAMES = 600,
    HISTORY_BYTES_PER_COUNTER = 2 * 1024 * 1024
};

struct moment {
    uint64_t time_ns, duration_ns, wall_ns; /* as in struct frame */
};

/* One counter. The scaled counts and the totals have one more item after the last aggregation id's,
 * for the sum over all. */
struct series {
    uint32_t counter;
    enum mode mode;
    char *reason;                       /* the latest frame's, or NULL */
    struct scaled_count *scaled_counts; /* a ring of frames, each by aggregation id */
    uint64_t *spans_ns;                 /* a ring of frames; 0 where the counter had no column */
    uint32_t *offline;    /* a ring of frames: a hash of the aggregation ids that were offline */
    uint64_t *running_ns; /* in the latest frame, by aggregation id */
    bool is_untimed;      /* those are not known */
    struct sum *totals;   /* by aggregation id */
    uint64_t total_ns;    /* the wall time that the totals cover */
};

struct history {
    size_t aggr_count, depth;
    struct aggr_id *aggr_ids; /* the latest frame's */
    bool is_copy;             /* it takes no more frames */
    uint64_t frame_count;
    uint64_t held_from;          /* the ring has nothing of the frames before this one */
    uint64_t zeroed_at;          /* the first frame in the totals */
    uint64_t timed_from;         /* from this frame on, each has a known duration */
    struct moment *moments;      /* a ring of frames */
    VEC(struct series *) series; /* by rising id */
};

/* The depth is at most `most_frames`. */
void history_init(struct history *history, const struct aggr_id *aggr_ids, size_t aggr_count,
                  size_t most_frames);
void history_copy(struct history *copy, const struct history *history);
void history_free(struct history *history);

/* Only the columns of kept counters are stored. A counter that is already kept loses nothing. */
void history_keep(struct history *history, uint32_t counter);
void history_forget(struct history *history, uint32_t counter);

/* NULL for a counter that is not kept. */
const struct series *history_find(const struct history *history, uint32_t counter);

/* An aggregation id whose process has changed starts afresh. */
void history_add(struct history *history, const struct frame *frame);

/* For a replay: the next frame is to have this number. With `keeps`, those that are held from just
 * before it stay. There are no totals until `zeroed_at` is set again. */
void history_go_to(struct history *history, uint64_t frame, bool keeps);

/* For a replay, which reads the past after the present: stores an older frame that the ring has
 * room for, and leaves the totals alone. The caller then lowers `held_from`. */
void history_fill(struct history *history, uint64_t number, const struct frame *frame);

/* Starts the totals again. */
void history_zero(struct history *history);

/* The frames from this number up to, not including, `frame_count` are held. */
uint64_t history_oldest(const struct history *history);

/* For a frame that is held. */
const struct moment *history_moment(const struct history *history, uint64_t frame);

static inline size_t history_slot(const struct history *history, uint64_t frame)
{
    return (size_t)(frame % history->depth);
}

static inline const struct scaled_count *series_counts(const struct history *history,
                                                       const struct series *series, size_t slot)
{
    return &series->scaled_counts[slot * (history->aggr_count + 1)];
}

#endif
