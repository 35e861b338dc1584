#include "record/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/time_of_day.h"
#include "record/perf_stat/log.h"

static bool is_blank(const char *line)
{
    return !line[strspn(line, " \t")];
}

static enum line_result next_line(struct lines *lines, struct error *err)
{
    enum line_result result;
    do
        result = lines_next(lines, err);
    while (result == LINE_READ && is_blank(lines->text));
    return result;
}

static bool is_header(const struct lines *lines)
{
    const char *line = lines->text + strspn(lines->text, " \t");
    char start[] = "{\"version\":?,\"format\":\"" RECORDING_FORMAT;
    const size_t digit = strcspn(start, "?");
    if (strnlen(line, digit + 1) > digit)
        start[digit] = line[digit];
    return *line == '{' && (strstr(line, RECORDING_FORMAT) ||
                            (lines->unterminated && text_starts_with(start, line)));
}

static bool read_header(struct frame_reader *reader, struct error *err)
{
    struct lines *lines = &reader->file.lines;
    json_error_t why;
    json_t *json = json_load_bounded(lines->text, strlen(lines->text), 0, &why);
    if (!json && lines->unterminated) {
        open_file_warn(&reader->file, "%s was cut off in its header, so it has no frames",
                       lines->name);
        return true;
    }
    if (!json) {
        error_set(err, "the recording is damaged at column %d: %s", why.column, why.text);
        return lines_blame(lines, err);
    }
    const bool readable = json_check_version(json, RECORDING_VERSION, lines->name, err);
    reader->file.machine = json_incref(json_object_get(json, "machine"));
    const char *started = json_member_text(json, "started");
    const bool is_first_version = json_integer_value(json_object_get(json, "version")) == 1;
    if (!is_first_version || !started || !time_of_day_parse(started, 0, &reader->file.started_ns))
        reader->file.started_ns = 0;
    json_decref(json);
    bool is_frame = false;
    return readable &&
           (frame_parse(lines->text, &reader->file.header, &reader->file.store, &is_frame, err) ||
            lines_blame(lines, err));
}

static bool start(struct frame_reader *reader, const struct topology *topology, struct error *err)
{
    const enum line_result first = next_line(&reader->file.lines, err);
    if (first == LINE_END)
        return error_set(err, "%s is empty; perf stat writes to standard error, or to -o FILE",
                         reader->file.lines.name);
    if (first == LINE_FAILED)
        return false;
    if (is_header(&reader->file.lines))
        return read_header(reader, err);
    reader->log = perf_log_create(&reader->file, topology);
    return perf_log_start(reader->log, err);
}

struct frame_reader *frame_reader_from_fd(int fd, const char *name, const struct topology *topology,
                                          struct error *err)
{
    struct frame_reader *reader = mem_alloc(sizeof(*reader));
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        reader->file.size = (uint64_t)status.st_size;
    if (lines_open(&reader->file.lines, fd, name, RECORDING_LINE_LIMIT, err) &&
        start(reader, topology, err))
        return reader;
    frame_reader_close(reader);
    return NULL;
}

struct frame_reader *frame_reader_open(const char *path, const struct topology *topology,
                                       struct error *err)
{
    const bool is_input = text_equal(path, "-");
    const int fd = is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd >= 0)
        return frame_reader_from_fd(fd, is_input ? "standard input" : path, topology, err);
    error_set(err, "cannot read %s: %s", path, strerror(errno));
    return NULL;
}

void frame_reader_close(struct frame_reader *reader)
{
    if (!reader)
        return;
    lines_close(&reader->file.lines);
    json_decref(reader->file.machine);
    perf_log_free(reader->log);
    record_header_free(&reader->file.header);
    frame_store_free(&reader->file.store);
    vec_free(&reader->profiles);
    free(reader->file.warning);
    free(reader);
}

static void note_profile(struct frame_reader *reader, struct line_mark line)
{
    const size_t count = reader->profiles.count;
    if (count < RECORDING_PROFILE_LIMIT &&
        (!count || reader->profiles.items[count - 1].line.offset < line.offset))
        vec_push(&reader->profiles, (struct profile_mark){line, reader->file.time_ns});
}

static enum read_result next_recorded(struct frame_reader *reader, struct error *err)
{
    struct lines *lines = &reader->file.lines;
    for (bool is_frame = false; !is_frame;) {
        const struct line_mark start = lines->mark;
        const enum line_result result = next_line(lines, err);
        if (result != LINE_READ)
            return result == LINE_END ? READ_END : READ_FAILED;
        if (text_starts_with(lines->text, RECORDING_PROFILE_START) && !lines->unterminated) {
            note_profile(reader, start);
            continue;
        }
        if (frame_parse(lines->text, &reader->file.header, &reader->file.store, &is_frame, err))
            continue;
        if (!lines->unterminated) {
            lines_blame(lines, err);
            return READ_FAILED;
        }
        open_file_warn(&reader->file,
                       "%s was cut off in line %" PRIu64 "; it ends at its last whole frame",
                       lines->name, lines->mark.number);
        return READ_END;
    }
    /* Version 1 tells the time of day only at its start. */
    struct frame *frame = &reader->file.store.frame;
    if (!frame->wall_ns && reader->file.started_ns)
        frame->wall_ns = reader->file.started_ns + frame->time_ns;
    return READ_FRAME;
}

enum read_result frame_reader_next(struct frame_reader *reader, struct error *err)
{
    const enum read_result result =
        reader->log ? perf_log_next(reader->log, err) : next_recorded(reader, err);
    if (result == READ_FRAME)
        reader->file.time_ns = reader->file.store.frame.time_ns;
    return result;
}

void frame_reader_mark(const struct frame_reader *reader, struct frame_reader_mark *mark)
{
    mark->line = reader->log ? perf_log_mark(reader->log) : reader->file.lines.mark;
    mark->time_ns = reader->file.time_ns;
    record_header_copy(&mark->header, &reader->file.header);
}

bool frame_reader_return(struct frame_reader *reader, const struct frame_reader_mark *mark,
                         struct error *err)
{
    reader->file.time_ns = mark->time_ns;
    record_header_copy(&reader->file.header, &mark->header);
    if (reader->log)
        perf_log_forget_row(reader->log);
    return lines_seek(&reader->file.lines, mark->line, err);
}

json_t *frame_reader_profile(struct frame_reader *reader, const struct profile_mark *mark,
                             struct error *err)
{
    struct lines *lines = &reader->file.lines;
    error_set(err, "%s has become shorter; open it again", lines->name);
    if (!lines_seek(lines, mark->line, err) || next_line(lines, err) != LINE_READ)
        return NULL;
    json_error_t why;
    json_t *line = json_load_bounded(lines->text, strlen(lines->text), 0, &why);
    json_t *profile = json_incref(json_object_get(line, "profile"));
    if (!profile) {
        error_set(err, "the profile is damaged: %s", line ? "it is not there" : why.text);
        lines_blame(lines, err);
    }
    json_decref(line);
    return profile;
}
