#include "session/recording/recording.h"

#include "base/text.h"
#include "record/frame_ring.h"
#include "record/frame_write.h"
#include "record/recorder.h"
#include "session/recording/firing_profile.h"
#include "session/sources/source.h"
#include "session/stored/target_json.h"
#include "session/stored/watch_json.h"

struct recording {
    const struct frame_source *source;
    struct recorder recorder;
    struct record_header header;

    /* What the header was made from. */
    const struct counting *counting;
    uint64_t selection_print, views_print;

    bool joins_late; /* the next frame's clock did not start with the recording's */
    uint64_t shift_ns, source_ns, frames;

    /* A flight recorder's. */
    bool only_triggered, profiles;
    struct frame_ring ring;
    uint64_t frames_seen, next_unwritten;
    size_t frames_due; /* after the last that was triggered */
    struct strbuf line;
    struct firing_profile sampling;
};

/* Tells, without allocating, whether the watches are still the same. */
static uint64_t fingerprint(const struct watch_list *watches)
{
    uint64_t print = TEXT_HASH_START;
    vec_each(item, watches) {
        const struct watch *watch = *item;
        print = text_hash(text_hash(print + watch->state, watch->name), watch->formula);
        for (size_t i = 0; watch->counters && i < watch->inputs.count; i++)
            print = text_hash(print ^ watch->counters[i], "");
    }
    return print;
}

static void follow_watches(struct recording *recording)
{
    const struct frame_source *source = recording->source;
    const struct selection *selection = &source->selection;
    struct record_header *header = &recording->header;
    const uint64_t selected = fingerprint(&selection->watches);
    if (selected != recording->selection_print) {
        record_header_replace(&header->selection, json_array());
        vec_each(watch, &selection->watches) {
            json_t *json = watch_to_json(*watch);
            json_object_set_new(json, "choice", json_text(selection_choice_of(selection, *watch)));
            json_array_append_new(header->selection, json);
        }
    }
    const uint64_t of_views = fingerprint(&selection->view_watches);
    if (of_views != recording->views_print) {
        record_header_replace(&header->view_watches, json_array());
        vec_each(watch, &selection->view_watches)
            json_array_append_new(header->view_watches, watch_to_json(*watch));
    }
    recording->selection_print = selected;
    recording->views_print = of_views;
    header->interval_ms = source->interval_ms;
}

static void follow_target(struct recording *recording, const struct aggr_id *aggr_ids, size_t count)
{
    struct record_header *header = &recording->header;
    record_header_replace(&header->target, target_to_json(recording->source));
    record_header_set_aggr_ids(header, aggr_ids, count);
    recording->counting = recording->source->selection.counting;
    recording->selection_print = recording->views_print = 0;
}

struct recording *recording_open(const char *path, unsigned flags, struct error *err)
{
    struct recording *recording = mem_alloc(sizeof(*recording));
    if (recorder_open(&recording->recorder, path, flags, err))
        return recording;
    free(recording);
    return NULL;
}

void recording_keep_only_triggered(struct recording *recording, size_t around, bool profiles)
{
    recording->only_triggered = true;
    recording->ring = (struct frame_ring){.most_frames = around, .most_bytes = FLIGHT_RING_BYTES};
    recording->profiles = profiles;
}

bool recording_attach(struct recording *recording, const struct frame_source *source,
                      struct error *err)
{
    recording->source = source;
    const struct history *history = results_history(source->results);
    recording->joins_late = history->frame_count > 0;
    follow_target(recording, history->aggr_ids, history->aggr_count);
    follow_watches(recording);
    return recorder_start(&recording->recorder, source->machine, &recording->header, err);
}

static bool write_line(struct recording *recording, uint64_t number,
                       const struct record_header *header, const struct strbuf *line,
                       struct error *err)
{
    if (number != recording->next_unwritten)
        recorder_leave_gap(&recording->recorder);
    recording->next_unwritten = number + 1;
    if (!recorder_add_line(&recording->recorder, header, line, err))
        return false;
    recording->frames++;
    return true;
}

/* Takes over the profile, which may be NULL. */
static bool write_profile(struct recording *recording, json_t *profile, struct error *err)
{
    const bool written = !profile || recording->recorder.failed ||
                         recorder_add_profile(&recording->recorder, profile, err);
    json_decref(profile);
    return written;
}

static bool add_if_near_firing(struct recording *recording, const struct frame *frame,
                               struct error *err)
{
    struct frame_ring *ring = &recording->ring;
    const uint64_t number = recording->frames_seen++;
    if (!frame->is_triggered && !recording->frames_due && !recording->sampling.profiler) {
        frame_ring_add(ring, number, &recording->header, frame);
        return true;
    }
    /* Before anything else, as the cause may soon be over. */
    json_t *profile = recording->profiles
                          ? firing_profile_follow(&recording->sampling, recording->source, frame)
                          : NULL;
    recording->frames_due = frame->is_triggered
                                ? ring->most_frames
                                : recording->frames_due - (recording->frames_due > 0);
    bool written = true;
    for (size_t i = 0; written && i < ring->count; i++) {
        const struct held_frame *held = frame_ring_at(ring, i);
        written = write_line(recording, held->number, &held->header, &held->line, err);
    }
    frame_ring_free(ring);
    strbuf_truncate(&recording->line, 0);
    frame_write(&recording->line, frame, NULL, false);
    written = written && write_line(recording, number, &recording->header, &recording->line, err);
    return write_profile(recording, profile, err) && written;
}

bool recording_add(struct recording *recording, const struct frame *frame, struct error *err)
{
    if (recording->counting != recording->source->selection.counting ||
        frame->aggr_count != recording->header.aggr_ids.count ||
        frame->time_ns < recording->source_ns) {
        follow_target(recording, frame->aggr_ids, frame->aggr_count);
        recording->joins_late = true;
    }
    follow_watches(recording);

    /* The sums wrap around, which leaves the differences right. */
    if (recording->joins_late)
        recording->shift_ns += recording->source_ns + frame->duration_ns - frame->time_ns;
    recording->joins_late = false;
    recording->source_ns = frame->time_ns;
    struct frame shifted = *frame;
    shifted.time_ns += recording->shift_ns;
    record_header_set_aggr_ids(&recording->header, frame->aggr_ids, frame->aggr_count);
    if (recording->only_triggered)
        return add_if_near_firing(recording, &shifted, err);
    if (!recorder_add(&recording->recorder, &recording->header, &shifted, err))
        return false;
    recording->frames++;
    return true;
}

struct recording_status recording_status(const struct recording *recording)
{
    return (struct recording_status){
        recording->recorder.file.path, recording->frames, recording->recorder.bytes,
        recording->source_ns + recording->shift_ns, recording->only_triggered};
}

struct spool *recording_spool(const struct recording *recording)
{
    return recording ? recording->recorder.spool : NULL;
}

bool recording_stop(struct recording *recording, struct error *err)
{
    if (!recording)
        return true;
    const bool written = write_profile(recording, firing_profile_finish(&recording->sampling), err);
    const bool closed = recorder_close(&recording->recorder, err) && written;
    frame_ring_free(&recording->ring);
    strbuf_free(&recording->line);
    record_header_free(&recording->header);
    free(recording);
    return closed;
}
