#include "session/recording.h"

#include "record/recorder.h"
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
};

/* FNV-1a */
static uint64_t mix(uint64_t print, const void *data, size_t size)
{
    for (const uint8_t *byte = data; size--; byte++)
        print = (print ^ *byte) * UINT64_C(0x100000001b3);
    return print;
}

static uint64_t mix_text(uint64_t print, const char *text)
{
    return text ? mix(print, text, strlen(text) + 1) : print;
}

/* Tells, without allocating, whether the watches are still the same. */
static uint64_t fingerprint(struct watch *const *watches, size_t count)
{
    uint64_t print = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < count; i++) {
        const struct watch *watch = watches[i];
        print = mix_text(mix_text(print, watch->name), watch->formula);
        print = mix(print, &watch->state, sizeof(watch->state));
        if (watch->counters)
            print = mix(print, watch->counters, watch->inputs.count * sizeof(*watch->counters));
    }
    return print;
}

static void follow_watches(struct recording *recording)
{
    const struct frame_source *source = recording->source;
    const struct selection *selection = &source->selection;
    struct record_header *header = &recording->header;
    const uint64_t selected = fingerprint(selection->watches.items, selection->watches.count);
    if (selected != recording->selection_print) {
        record_header_replace(&header->selection, json_array());
        vec_each(watch, &selection->watches) {
            json_t *json = watch_to_json(*watch);
            json_object_set_new(json, "choice", json_text(selection_choice_of(selection, *watch)));
            json_array_append_new(header->selection, json);
        }
    }
    const uint64_t invited =
        fingerprint(selection->view_watches.items, selection->view_watches.count);
    if (invited != recording->views_print) {
        record_header_replace(&header->view_watches, json_array());
        vec_each(watch, &selection->view_watches)
            json_array_append_new(header->view_watches, watch_to_json(*watch));
    }
    recording->selection_print = selected;
    recording->views_print = invited;
    header->interval_ms = source->interval_ms;
}

static void follow_target(struct recording *recording, const struct aggr_id *aggr_ids, size_t count)
{
    struct record_header *header = &recording->header;
    record_header_replace(&header->target, target_to_json(recording->source));
    header->aggr_ids.count = 0;
    for (size_t i = 0; i < count; i++)
        vec_push(&header->aggr_ids, aggr_ids[i]);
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
    if (!recorder_add(&recording->recorder, &recording->header, &shifted, err))
        return false;
    recording->frames++;
    return true;
}

struct recording_status recording_status(const struct recording *recording)
{
    return (struct recording_status){recording->recorder.file.path, recording->frames,
                                     recording->recorder.bytes,
                                     recording->source_ns + recording->shift_ns};
}

struct spool *recording_spool(const struct recording *recording)
{
    return recording ? recording->recorder.spool : NULL;
}

bool recording_stop(struct recording *recording, struct error *err)
{
    if (!recording)
        return true;
    const bool closed = recorder_close(&recording->recorder, err);
    record_header_free(&recording->header);
    free(recording);
    return closed;
}
