#include "session/past/timeline.h"

#include "base/text.h"
#include "session/selection_state.h"

/* A track has at least TIMELINE_BUCKETS >> MOST_COARSENESS buckets, and so many are dropped at a
 * time that every track loses whole ones. */
enum {
    MOST_COARSENESS = 5,
    DROPPED = 1 << MOST_COARSENESS
};

/* One watch in one kind of rows. */
struct track {
    uint64_t watch; /* a hash, since a replay makes its watches anew as it moves */
    enum group_by by;
    size_t row_count, stretch_size;
    unsigned coarseness;  /* each of its buckets is 2^this of the timeline's */
    uint64_t first, last; /* the frames that it was given */
    uint8_t *stretches;   /* by bucket and row */
};

struct timeline {
    uint64_t keep_ns;
    unsigned rows; /* a bit for each enum group_by */
    struct frame_range frames;
    unsigned shift; /* a bucket has 2^this frames */
    struct bucket buckets[TIMELINE_BUCKETS];
    VEC(struct track) tracks;
    VEC(uint64_t) firings;
};

struct timeline *timeline_create(uint64_t keep_ns)
{
    struct timeline *timeline = mem_alloc(sizeof(*timeline));
    timeline->keep_ns = keep_ns;
    timeline->rows = 1U << BY_ALL | 1U << BY_AGGR_ID;
    return timeline;
}

void timeline_clear(struct timeline *timeline)
{
    vec_each(track, &timeline->tracks)
        free(track->stretches);
    vec_free(&timeline->tracks);
    vec_free(&timeline->firings);
    *timeline = (struct timeline){.keep_ns = timeline->keep_ns, .rows = timeline->rows};
}

void timeline_destroy(struct timeline *timeline)
{
    if (timeline)
        timeline_clear(timeline);
    free(timeline);
}

bool timeline_keep_rows(struct timeline *timeline, enum group_by by)
{
    const unsigned before = timeline->rows;
    timeline->rows |= by < BY_INSTANCE ? 1U << by : 0;
    return timeline->rows != before;
}

static uint64_t hash_watch(const struct watch *watch)
{
    const uint64_t hash = text_hash(TEXT_HASH_START + watch->value_input_count, watch->name);
    return text_hash(text_hash(hash, watch_pmu(watch)), watch->is_users ? watch->formula : NULL);
}

static struct track *find_track(const struct timeline *timeline, uint64_t watch,
                                const struct grouping *rows)
{
    return vec_find(track, &timeline->tracks,
                    track->watch == watch && track->by == rows->items[0].by &&
                        track->row_count == rows->count);
}

static size_t bucket_bytes(const struct track *track)
{
    return track->row_count * track->stretch_size;
}

static size_t bucket_count(const struct track *track)
{
    return TIMELINE_BUCKETS >> track->coarseness;
}

static uint8_t *stretch_at(const struct track *track, size_t bucket, size_t row)
{
    return track->stretches + bucket * bucket_bytes(track) + row * track->stretch_size;
}

static size_t bucket_of(const struct timeline *timeline, unsigned coarseness, uint64_t frame)
{
    return (size_t)((frame - timeline->frames.first) >> (timeline->shift + coarseness));
}

static void drop_oldest(struct timeline *timeline)
{
    enum {
        KEPT = TIMELINE_BUCKETS - DROPPED
    };
    memmove(timeline->buckets, timeline->buckets + DROPPED, KEPT * sizeof(struct bucket));
    memset(timeline->buckets + KEPT, 0, DROPPED * sizeof(struct bucket));
    vec_each(track, &timeline->tracks) {
        const size_t dropped = DROPPED >> track->coarseness, kept = bucket_count(track) - dropped;
        memmove(track->stretches, stretch_at(track, dropped, 0), kept * bucket_bytes(track));
        memset(stretch_at(track, kept, 0), 0, dropped * bucket_bytes(track));
    }
    timeline->frames.first += (uint64_t)DROPPED << timeline->shift;
    while (timeline->firings.count && timeline->firings.items[0] < timeline->frames.first)
        vec_remove(&timeline->firings, 0);
}

static void join_pairs(struct timeline *timeline)
{
    struct bucket *buckets = timeline->buckets;
    for (size_t i = 0; i < TIMELINE_BUCKETS / 2; i++)
        buckets[i] = (struct bucket){buckets[2 * i].first, buckets[2 * i + 1].last,
                                     buckets[2 * i].has_break || buckets[2 * i + 1].has_break};
    memset(buckets + TIMELINE_BUCKETS / 2, 0, TIMELINE_BUCKETS / 2 * sizeof(*buckets));
    vec_each(track, &timeline->tracks) {
        const size_t half = bucket_count(track) / 2;
        for (size_t i = 0; i < half; i++) {
            memmove(stretch_at(track, i, 0), stretch_at(track, 2 * i, 0), bucket_bytes(track));
            for (size_t row = 0; row < track->row_count; row++)
                stretch_add(stretch_at(track, i, row), stretch_at(track, 2 * i + 1, row),
                            track->stretch_size);
        }
        memset(stretch_at(track, half, 0), 0, half * bucket_bytes(track));
    }
    timeline->shift++;
}

static void make_room(struct timeline *timeline)
{
    const uint64_t kept_ns = timeline->buckets[TIMELINE_BUCKETS - 1].last.time_ns -
                             timeline->buckets[DROPPED].first.time_ns;
    const bool would_misalign = timeline->frames.first >> timeline->shift & DROPPED;
    if (would_misalign || (timeline->keep_ns && kept_ns >= timeline->keep_ns))
        drop_oldest(timeline);
    else
        join_pairs(timeline);
}

static struct track *add_track(struct timeline *timeline, const struct watch *watch,
                               const struct grouping *rows, uint64_t frame)
{
    struct track *track = vec_add(&timeline->tracks);
    *track = (struct track){hash_watch(watch),   rows->items[0].by, rows->count,
                            stretch_size(watch), .first = frame,    .last = UINT64_MAX};
    while (track->coarseness < MOST_COARSENESS &&
           bucket_count(track) * bucket_bytes(track) > TIMELINE_BYTES_PER_WATCH)
        track->coarseness++;
    track->stretches = mem_array(bucket_count(track), bucket_bytes(track));
    return track;
}

/* A row of a process passes to another, so that it has no long past. */
static void add_rows(struct timeline *timeline, const struct evaluator *evaluator,
                     const struct grouping *rows, uint64_t frame)
{
    if (!rows->count || group_kind(rows->items) == AGGR_PROCESS)
        return;
    struct track *track = find_track(timeline, hash_watch(evaluator->watch), rows);
    if (!track &&
        timeline->tracks.count < (size_t)__builtin_popcount(timeline->rows) * TIMELINE_WATCH_LIMIT)
        track = add_track(timeline, evaluator->watch, rows, frame);
    if (!track || track->last == frame)
        return;
    track->last = frame;
    const size_t bucket = bucket_of(timeline, track->coarseness, frame);
    for (size_t row = 0; row < rows->count; row++) {
        struct stretch stretch;
        stretch_read(&stretch, evaluator, &rows->items[row], frame);
        stretch_add(stretch_at(track, bucket, row), &stretch, track->stretch_size);
    }
}

static void add_watch(struct timeline *timeline, struct results *results, const struct watch *watch,
                      uint64_t frame)
{
    /* The history on show may be a frozen copy. */
    struct evaluator evaluator;
    results_bind(results, &evaluator, watch);
    const struct level_one level_one = evaluator.level_one;
    evaluator_bind(&evaluator, results_history(results), watch);
    evaluator.level_one = level_one;
    for (enum group_by by = BY_ALL; by < BY_INSTANCE; by++) {
        if (timeline->rows & 1U << by && results_offer(results, by))
            add_rows(timeline, &evaluator, results_rows(results, watch, by), frame);
    }
}

static void drop_unused_tracks(struct timeline *timeline, uint64_t frame)
{
    for (size_t i = timeline->tracks.count; i-- > 0;) {
        if (timeline->tracks.items[i].last == frame)
            continue;
        free(timeline->tracks.items[i].stretches);
        vec_remove(&timeline->tracks, i);
    }
}

void timeline_add(struct timeline *timeline, struct results *results,
                  const struct selection *selection, bool is_firing)
{
    const struct history *history = results_history(results);
    const uint64_t frame = history->frame_count - 1;
    while (bucket_of(timeline, 0, frame) >= TIMELINE_BUCKETS)
        make_room(timeline);
    struct bucket *bucket = &timeline->buckets[bucket_of(timeline, 0, frame)];
    bucket->last = *history_moment(history, frame);
    if (frame % timeline_bucket_size(timeline) == 0)
        bucket->first = bucket->last;
    bucket->has_break |= frame && frame == history->held_from;
    timeline->frames.end = frame + 1;

    if (is_firing && timeline->firings.count == TIMELINE_FIRING_LIMIT)
        vec_remove(&timeline->firings, 0);
    if (is_firing)
        vec_push(&timeline->firings, frame);
    vec_each(watch, &selection->watches) {
        if ((*watch)->state == STATE_AVAILABLE)
            add_watch(timeline, results, *watch, frame);
    }
    if (timeline->keep_ns)
        drop_unused_tracks(timeline, frame);
}

struct frame_range timeline_frames(const struct timeline *timeline)
{
    return timeline->frames;
}

uint64_t timeline_bucket_size(const struct timeline *timeline)
{
    return UINT64_C(1) << timeline->shift;
}

unsigned timeline_coarsest_shift(const struct timeline *timeline)
{
    unsigned coarseness = 0;
    vec_each(track, &timeline->tracks)
        coarseness = track->coarseness > coarseness ? track->coarseness : coarseness;
    return timeline->shift + coarseness;
}

const struct bucket *timeline_bucket(const struct timeline *timeline, uint64_t frame)
{
    return &timeline->buckets[bucket_of(timeline, 0, frame)];
}

size_t timeline_firing_count(const struct timeline *timeline)
{
    return timeline->firings.count;
}

bool timeline_find_firing(const struct timeline *timeline, uint64_t frame, bool backwards,
                          uint64_t *found)
{
    size_t low = 0, high = timeline->firings.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (timeline->firings.items[middle] < frame)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == (backwards ? 0 : timeline->firings.count))
        return false;
    *found = timeline->firings.items[low - backwards];
    return true;
}

bool timeline_find_row(const struct timeline *timeline, const struct results *results,
                       const struct watch *watch, const struct aggr_group *group,
                       struct timeline_row *row)
{
    const struct grouping *rows = results_grouping(results, group->by);
    const struct track *track =
        group->instance || !rows->count ? NULL : find_track(timeline, hash_watch(watch), rows);
    if (track)
        *row = (struct timeline_row){
            timeline, track, (size_t)(group - rows->items),
            track->first > timeline->frames.first ? track->first : timeline->frames.first};
    return track != NULL;
}

void timeline_read(const struct timeline_row *row, struct frame_range range,
                   struct stretch *stretch)
{
    const struct timeline *timeline = row->timeline;
    const struct track *track = row->track;
    const uint64_t size = timeline_bucket_size(timeline) << track->coarseness;
    const uint64_t first =
        range.first > timeline->frames.first ? range.first : timeline->frames.first;
    for (uint64_t frame = (first + size - 1) / size * size;
         frame < range.end && frame < timeline->frames.end; frame += size)
        stretch_add(stretch,
                    stretch_at(track, bucket_of(timeline, track->coarseness, frame), row->index),
                    track->stretch_size);
}

uint64_t timeline_peak_frame(const struct timeline *timeline, const struct stretch *stretch)
{
    return timeline->frames.first + (uint32_t)(stretch->peak_frame - timeline->frames.first);
}
