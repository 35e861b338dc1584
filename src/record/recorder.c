#include "record/recorder.h"

#include <errno.h>
#include <time.h>

#include "base/files/save.h"
#include "base/number.h"
#include "base/text.h"
#include "machine/capture.h"
#include "record/frame_write.h"

enum {
    CLOSING_PATIENCE_MS = 100,

    /* A replay can start to read only where no tasks are kept, so that must be often enough. */
    MOST_KEEPING_FRAMES = 120,
    MOST_KEEPING_BYTES = MIB
};

static bool fail_to_write(const char *path, int failure, struct error *err)
{
    return error_set(err, "cannot write the recording %s: %s%s", path, spool_strerror(failure),
                     save_advice(failure));
}

static void add_key(struct strbuf *out, const char *key)
{
    const bool opens_line = !out->length || out->text[out->length - 1] == '\n';
    strbuf_add(out, opens_line ? "{\"" : ",\"");
    strbuf_add(out, key);
    strbuf_add(out, "\":");
}

static void add_if_new(struct strbuf *out, const char *key, json_t **written, json_t *value)
{
    if (*written == value)
        return;
    add_key(out, key);
    json_add_compact(out, value);
    record_header_replace(written, json_incref(value));
}

/* Lists those that differ from what has been written, if there are any. */
static void add_aggr_ids(struct recorder *recorder, const char *key,
                         const struct record_header *header)
{
    struct strbuf *out = &recorder->text;
    const struct record_header *written = &recorder->written;
    size_t listed = 0;
    for (size_t i = 0; i < header->aggr_ids.count; i++) {
        const struct aggr_id *now = &header->aggr_ids.items[i];
        const struct aggr_id *old =
            i < written->aggr_ids.count ? &written->aggr_ids.items[i] : NULL;
        if (old && old->id == now->id && old->socket == now->socket && old->core == now->core &&
            old->node == now->node && text_equal(old->comm, now->comm))
            continue;
        if (!listed)
            add_key(out, key);
        strbuf_add_char(out, listed++ ? ',' : '[');
        frame_write_aggr(out, now, i);
    }
    strbuf_add(out, listed ? "]" : "");
    record_header_set_aggr_ids(&recorder->written, header->aggr_ids.items, header->aggr_ids.count);
}

static void add_changes(struct recorder *recorder, const struct record_header *header)
{
    struct strbuf *out = &recorder->text;
    struct record_header *written = &recorder->written;
    const bool afresh = written->target != header->target;
    add_if_new(out, "target", &written->target, header->target);
    if (afresh) {
        written->aggr_ids.count = 0;
        add_aggr_ids(recorder, "places", header);
    }
    if (afresh || written->interval_ms != header->interval_ms) {
        add_key(out, "interval_ms");
        number_add_integer(out, written->interval_ms = header->interval_ms);
    }
    add_if_new(out, "selection", &written->selection, header->selection);
    add_if_new(out, "guests", &written->view_watches, header->view_watches);
}

static bool flush(struct recorder *recorder, struct error *err)
{
    struct strbuf *text = &recorder->text;
    if (text->length > RECORDING_LINE_LIMIT)
        return error_set(err, "a frame would pass the limit of %d MiB in %s; count fewer events",
                         RECORDING_LINE_LIMIT / MIB, recorder->file.path);
    const int failure = spool_backlog(recorder->spool) > SPOOL_LIMIT
                            ? EAGAIN
                            : spool_write(recorder->spool, text->text, text->length);
    recorder->bytes += failure ? 0 : text->length;
    recorder->failed = failure != 0;
    strbuf_truncate(text, 0);
    return !failure || fail_to_write(recorder->file.path, failure, err);
}

bool recorder_open(struct recorder *recorder, const char *path, unsigned flags, struct error *err)
{
    *recorder = (struct recorder){0};
    if (!output_file_open(&recorder->file, path, flags | OUTPUT_RECORDING, err))
        return false;
    recorder->spool = spool_open(recorder->file.fd);
    return true;
}

bool recorder_start(struct recorder *recorder, const struct machine *machine,
                    const struct record_header *header, struct error *err)
{
    char started[sizeof("2000-01-01T00:00:00Z")] = "";
    struct tm utc;
    if (gmtime_r(&(time_t){time(NULL)}, &utc))
        strftime(started, sizeof(started), "%FT%TZ", &utc);
    strbuf_addf(&recorder->text, "{\"version\":%d,\"format\":\"%s\",\"started\":\"%s\"",
                RECORDING_VERSION, RECORDING_FORMAT, started);
    add_changes(recorder, header);
    json_t *description = machine_describe(machine, false);
    add_key(&recorder->text, "machine");
    json_add_compact(&recorder->text, description);
    json_decref(description);
    strbuf_add(&recorder->text, "}\n");
    const int failure = output_file_start(&recorder->file);
    return failure ? fail_to_write(recorder->file.path, failure, err) : flush(recorder, err);
}

static void add_line_of_changes(struct recorder *recorder, const struct record_header *header)
{
    add_changes(recorder, header);
    add_aggr_ids(recorder, "moved", header);
    strbuf_add(&recorder->text, recorder->text.length ? "}\n" : "");
}

bool recorder_add(struct recorder *recorder, const struct record_header *header,
                  const struct frame *frame, struct error *err)
{
    struct spelled *spelled = &recorder->written.spelled;
    if (!spelled->starts.count) {
        recorder->keeping_frames = 0;
        recorder->keeping_from = recorder->bytes;
    }
    const bool keeps = frame->task_count && ++recorder->keeping_frames < MOST_KEEPING_FRAMES &&
                       recorder->bytes - recorder->keeping_from < MOST_KEEPING_BYTES;
    add_line_of_changes(recorder, header);
    frame_write(&recorder->text, frame, spelled, keeps);
    return flush(recorder, err);
}

bool recorder_add_line(struct recorder *recorder, const struct record_header *header,
                       const struct strbuf *line, struct error *err)
{
    spelled_clear(&recorder->written.spelled);
    add_line_of_changes(recorder, header);
    strbuf_add_bytes(&recorder->text, line->text, line->length);
    return flush(recorder, err);
}

void recorder_leave_gap(struct recorder *recorder)
{
    record_header_replace(&recorder->written.target, NULL);
}

bool recorder_add_profile(struct recorder *recorder, const json_t *profile, struct error *err)
{
    strbuf_add(&recorder->text, RECORDING_PROFILE_START);
    json_add_compact(&recorder->text, profile);
    strbuf_add(&recorder->text, "}\n");
    return flush(recorder, err);
}

bool recorder_close(struct recorder *recorder, struct error *err)
{
    char *path = mem_strdup(recorder->file.path);
    spool_wait(recorder->spool, CLOSING_PATIENCE_MS);
    const int unwritten = spool_close(recorder->spool);
    const int unclosed = output_file_close(&recorder->file);
    const int failure = unwritten ? unwritten : unclosed;
    const bool closed = !failure || recorder->failed || fail_to_write(path, failure, err);
    free(path);
    record_header_free(&recorder->written);
    strbuf_free(&recorder->text);
    return closed;
}
