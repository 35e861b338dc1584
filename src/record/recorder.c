#include "record/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "base/save.h"
#include "base/text.h"
#include "record/frame_write.h"

static bool fail_to_write(const char *path, int failure, struct error *err)
{
    return error_set(err, "cannot write the recording %s: %s%s", path, strerror(failure),
                     save_advice(failure));
}

static bool fail_as_taken(const char *path, struct error *err)
{
    return error_set(err, "%s already exists; choose another name, or add --force to replace it",
                     path);
}

static unsigned long version_of(const char *path)
{
    char start[64] = {0};
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const bool got = read(fd, start, sizeof(start) - 1) > 0;
    close(fd);
    const char *key = got && *start == '{' ? strstr(start, "\"version\":") : NULL;
    return key ? strtoul(strchr(key, ':') + 1, NULL, 10) : 0;
}

static bool holds_data(const struct stat *status)
{
    return S_ISBLK(status->st_mode) || (S_ISREG(status->st_mode) && status->st_size > 0);
}

bool recorder_may_open(const char *path, bool force, struct error *err)
{
    struct stat status;
    if (stat(path, &status) < 0) {
        char *folder = file_parent(path);
        const int failure =
            errno != ENOENT || faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) < 0 ? errno : 0;
        free(folder);
        return !failure || fail_to_write(path, failure, err);
    }
    if (S_ISDIR(status.st_mode))
        return fail_to_write(path, EISDIR, err);
    if (!holds_data(&status))
        return true;
    const unsigned long version = version_of(path);
    if (version > RECORDING_VERSION)
        return error_set(err,
                         "%s has version %lu, from a newer pmtop, and is never replaced; choose "
                         "another name",
                         path, version);
    return force || fail_as_taken(path, err);
}

static bool create(struct recorder *recorder, bool force, struct error *err)
{
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY;
    recorder->fd = open(recorder->path, flags | O_EXCL, DEFFILEMODE);
    if (recorder->fd >= 0) {
        save_adopt_owner(recorder->path);
        return true;
    }
    if (errno == EEXIST)
        recorder->fd = open(recorder->path, flags | (force ? O_TRUNC : 0), DEFFILEMODE);
    struct stat status;
    if (recorder->fd < 0 || fstat(recorder->fd, &status) < 0)
        return fail_to_write(recorder->path, errno, err);
    return force || !holds_data(&status) || fail_as_taken(recorder->path, err);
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
    setup_replace(written, json_incref(value));
}

static void add_changes(struct recorder *recorder, const struct setup *setup)
{
    struct strbuf *out = &recorder->text;
    struct setup *written = &recorder->written;
    const bool afresh = written->target != setup->target;
    add_if_new(out, "target", &written->target, setup->target);
    if (afresh) {
        add_key(out, "places");
        written->places.count = 0;
        vec_each(place, &setup->places) {
            strbuf_add_char(out, written->places.count ? ',' : '[');
            frame_write_place(out, place, written->places.count);
            vec_push(&written->places, *place);
        }
        strbuf_add_char(out, ']');
    }
    if (afresh || written->interval_ms != setup->interval_ms) {
        add_key(out, "interval_ms");
        number_add_integer(out, written->interval_ms = setup->interval_ms);
    }
    add_if_new(out, "selection", &written->selection, setup->selection);
    add_if_new(out, "guests", &written->guests, setup->guests);
}

static void add_moved_places(struct recorder *recorder, const struct frame *frame)
{
    struct strbuf *out = &recorder->text;
    size_t moved = 0;
    for (size_t i = 0; i < frame->place_count; i++) {
        struct place *old = &recorder->written.places.items[i];
        const struct place *now = &frame->places[i];
        if (old->id == now->id && old->socket == now->socket && old->core == now->core &&
            old->node == now->node && text_equal(old->comm, now->comm))
            continue;
        if (!moved)
            add_key(out, "moved");
        strbuf_add_char(out, moved++ ? ',' : '[');
        frame_write_place(out, now, i);
        *old = *now;
    }
    strbuf_add(out, moved ? "]" : "");
}

static bool flush(struct recorder *recorder, struct error *err)
{
    struct strbuf *text = &recorder->text;
    if (text->length > RECORDING_LINE_LIMIT)
        return error_set(err, "a frame would pass the limit of %d MiB in %s; count fewer events",
                         RECORDING_LINE_LIMIT / MIB, recorder->path);
    const int failure = save_write_all(recorder->fd, text->text, text->length);
    recorder->bytes += failure ? 0 : text->length;
    strbuf_truncate(text, 0);
    return !failure || fail_to_write(recorder->path, failure, err);
}

bool recorder_open(struct recorder *recorder, const char *path, bool force,
                   const struct machine *machine, const struct setup *setup, struct error *err)
{
    *recorder = (struct recorder){.path = mem_strdup(path), .fd = -1};
    char started[sizeof("2000-01-01T00:00:00Z")] = "";
    struct tm utc;
    if (gmtime_r(&(time_t){time(NULL)}, &utc))
        strftime(started, sizeof(started), "%FT%TZ", &utc);
    strbuf_addf(&recorder->text, "{\"version\":%d,\"format\":\"%s\",\"started\":\"%s\"",
                RECORDING_VERSION, RECORDING_FORMAT, started);
    add_changes(recorder, setup);
    json_t *description = machine_describe(machine, false);
    add_key(&recorder->text, "machine");
    json_add_compact(&recorder->text, description);
    json_decref(description);
    strbuf_add(&recorder->text, "}\n");
    return recorder_may_open(path, force, err) && create(recorder, force, err) &&
           flush(recorder, err);
}

bool recorder_add(struct recorder *recorder, const struct setup *setup, const struct frame *frame,
                  struct error *err)
{
    add_changes(recorder, setup);
    add_moved_places(recorder, frame);
    strbuf_add(&recorder->text, recorder->text.length ? "}\n" : "");
    frame_write(&recorder->text, frame);
    return flush(recorder, err);
}

bool recorder_close(struct recorder *recorder, struct error *err)
{
    const bool closed = !recorder->path || recorder->fd < 0 || close(recorder->fd) == 0 ||
                        fail_to_write(recorder->path, errno, err);
    free(recorder->path);
    setup_free(&recorder->written);
    strbuf_free(&recorder->text);
    return closed;
}
