#include "record/tape.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "record/perf_stat/log.h"

void tape_warn(struct tape *tape, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *warning = mem_vprintf(format, arguments);
    va_end(arguments);
    free(tape->warning);
    tape->warning = warning;
}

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
    const char *start = "{\"version\":1,\"format\":\"" RECORDING_FORMAT;
    const char *line = lines->text + strspn(lines->text, " \t");
    return *line == '{' && (strstr(line, RECORDING_FORMAT) ||
                            (lines->unterminated && text_starts_with(start, line)));
}

static bool read_header(struct tape *tape, struct error *err)
{
    struct lines *lines = &tape->lines;
    json_error_t why;
    json_t *header = json_load_bounded(lines->text, strlen(lines->text), 0, &why);
    if (!header && lines->unterminated) {
        tape_warn(tape, "%s was cut off in its header, so it has no frames", lines->name);
        return true;
    }
    if (!header) {
        error_set(err, "the recording is damaged at column %d: %s", why.column, why.text);
        return lines_blame(lines, err);
    }
    const bool readable = json_check_version(header, RECORDING_VERSION, lines->name, err);
    tape->machine = json_incref(json_object_get(header, "machine"));
    json_decref(header);
    bool is_frame = false;
    return readable && (frame_read(lines->text, &tape->setup, &tape->store, &is_frame, err) ||
                        lines_blame(lines, err));
}

static bool start(struct tape *tape, const struct topology *topology, struct error *err)
{
    const enum line_result first = next_line(&tape->lines, err);
    if (first == LINE_END)
        return error_set(err, "%s is empty; perf stat writes to standard error, or to -o FILE",
                         tape->lines.name);
    if (first == LINE_FAILED)
        return false;
    if (is_header(&tape->lines))
        return read_header(tape, err);
    tape->log = perf_log_create(tape, topology);
    return perf_log_start(tape->log, err);
}

struct tape *tape_from_fd(int fd, const char *name, const struct topology *topology,
                          struct error *err)
{
    struct tape *tape = mem_alloc(sizeof(*tape));
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
        tape->size = (uint64_t)status.st_size;
    if (lines_open(&tape->lines, fd, name, RECORDING_LINE_LIMIT, err) && start(tape, topology, err))
        return tape;
    tape_close(tape);
    return NULL;
}

struct tape *tape_open(const char *path, const struct topology *topology, struct error *err)
{
    const bool is_input = text_equal(path, "-");
    const int fd = is_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                            : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd >= 0)
        return tape_from_fd(fd, is_input ? "standard input" : path, topology, err);
    error_set(err, "cannot read %s: %s", path, strerror(errno));
    return NULL;
}

void tape_close(struct tape *tape)
{
    if (!tape)
        return;
    lines_close(&tape->lines);
    json_decref(tape->machine);
    perf_log_free(tape->log);
    setup_free(&tape->setup);
    frame_store_free(&tape->store);
    free(tape->warning);
    free(tape);
}

static enum tape_result next_recorded(struct tape *tape, struct error *err)
{
    struct lines *lines = &tape->lines;
    for (bool is_frame = false; !is_frame;) {
        const enum line_result result = next_line(lines, err);
        if (result != LINE_READ)
            return result == LINE_END ? TAPE_END : TAPE_FAILED;
        if (frame_read(lines->text, &tape->setup, &tape->store, &is_frame, err))
            continue;
        if (!lines->unterminated) {
            lines_blame(lines, err);
            return TAPE_FAILED;
        }
        tape_warn(tape, "%s was cut off in line %" PRIu64 "; it ends at its last whole frame",
                  lines->name, lines->mark.number);
        return TAPE_END;
    }
    return TAPE_FRAME;
}

enum tape_result tape_next(struct tape *tape, struct error *err)
{
    const enum tape_result result =
        tape->log ? perf_log_next(tape->log, err) : next_recorded(tape, err);
    if (result == TAPE_FRAME)
        tape->time_ns = tape->store.frame.time_ns;
    return result;
}

void tape_mark(const struct tape *tape, struct tape_mark *mark)
{
    mark->line = tape->log ? perf_log_mark(tape->log) : tape->lines.mark;
    mark->time_ns = tape->time_ns;
    setup_copy(&mark->setup, &tape->setup);
}

bool tape_return(struct tape *tape, const struct tape_mark *mark, struct error *err)
{
    tape->time_ns = mark->time_ns;
    setup_copy(&tape->setup, &mark->setup);
    if (tape->log)
        perf_log_forget_row(tape->log);
    return lines_seek(&tape->lines, mark->line, err);
}
