/* A long past in bounded memory: for each watch, the peak and the sums of each bucket of frames.
 * When the buckets run out, pairs of them are joined. A bucket holds a power of two of frames, and
 * starts at a multiple of that. Frames have the history's numbers. */
#ifndef PMTOP_SESSION_PAST_TIMELINE_H
#define PMTOP_SESSION_PAST_TIMELINE_H

#include "session/results.h"
#include "stats/stretch.h"

enum {
    TIMELINE_BUCKETS = 512,
    TIMELINE_BYTES_PER_WATCH = 1024 * 1024, /* for one kind of rows; many rows get fewer buckets */
    TIMELINE_WATCH_LIMIT = 256,
    TIMELINE_FIRING_LIMIT = 65536,
};

struct timeline;

/* It keeps at least the last `keep_ns`, and only of the watches that are still selected; with 0 it
 * keeps everything. */
struct timeline *timeline_create(uint64_t keep_ns);
void timeline_destroy(struct timeline *timeline); /* takes NULL */

/* Forgets every frame. */
void timeline_clear(struct timeline *timeline);

/* It keeps the total and each aggregation id's row. This adds those rows from now on, and tells
 * whether they are new. */
bool timeline_keep_rows(struct timeline *timeline, enum group_by by);

/* Takes the latest frame of the results. */
void timeline_add(struct timeline *timeline, struct results *results,
                  const struct selection *selection, bool is_firing);

/* Frames from `first` up to, not including, `end`. */
struct frame_range {
    uint64_t first, end;
};

struct frame_range timeline_frames(const struct timeline *timeline);
uint64_t timeline_bucket_size(const struct timeline *timeline); /* of the totals */

/* The least power of two for which every row has whole buckets. */
unsigned timeline_coarsest_shift(const struct timeline *timeline);

struct bucket {
    struct moment first, last; /* of its frames */
    bool has_break;            /* one of them follows a gap or a change of target */
};

/* Of a frame in timeline_frames(). */
const struct bucket *timeline_bucket(const struct timeline *timeline, uint64_t frame);

size_t timeline_firing_count(const struct timeline *timeline);

/* The first firing at or after the frame, or the last one before it. False without one. */
bool timeline_find_firing(const struct timeline *timeline, uint64_t frame, bool backwards,
                          uint64_t *found);

/* One row of one watch. It lasts until the timeline changes. */
struct timeline_row {
    const struct timeline *timeline;
    const struct track *track;
    size_t index;
    uint64_t first; /* the first frame that it has */
};

/* False if the row is not kept. */
bool timeline_find_row(const struct timeline *timeline, const struct results *results,
                       const struct watch *watch, const struct aggr_group *group,
                       struct timeline_row *row);

/* Adds the buckets that start in the range to a stretch of the row's watch. */
void timeline_read(const struct timeline_row *row, struct frame_range range,
                   struct stretch *stretch);

/* The number of the frame at a stretch's peak. */
uint64_t timeline_peak_frame(const struct timeline *timeline, const struct stretch *stretch);

#endif
