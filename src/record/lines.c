#include "record/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/files/decode.h"
#include "base/files/file.h"
#include "base/text.h"

enum {
    FIRST_CAPACITY = 64 * KIB,
    SIGNATURE_BYTES = 16
};

static bool fill(struct lines *lines, struct error *err)
{
    memmove(lines->buffer, lines->buffer + lines->start, lines->end - lines->start);
    lines->end -= lines->start;
    lines->start = 0;
    if (lines->end == lines->capacity) {
        lines->capacity *= 2;
        lines->buffer = mem_resize(lines->buffer, lines->capacity + 1, 1);
    }
    const ssize_t got = read(lines->fd, lines->buffer + lines->end, lines->capacity - lines->end);
    if (got < 0)
        return errno == EINTR || error_set(err, "cannot read %s: %s", lines->name, strerror(errno));
    if (lines->is_peeking)
        strbuf_add_bytes(&lines->peeked, lines->buffer + lines->end, (size_t)got);
    lines->end += (size_t)got;
    lines->drained = !got;
    return true;
}

static void consume(struct lines *lines, size_t size)
{
    lines->start += size;
    lines->mark.offset += size;
}

bool lines_open(struct lines *lines, int fd, const char *name, size_t limit, struct error *err)
{
    *lines = (struct lines){.name = name, .fd = fd, .limit = limit, .capacity = FIRST_CAPACITY};
    lines->buffer = mem_alloc(lines->capacity + 1);
    while (lines->end < BYTE_ORDER_MARK_SIZE && !lines->drained) {
        if (!fill(lines, err))
            return false;
    }
    consume(lines, decode_mark_size(lines->buffer, lines->end));
    lines->first = lines->mark;
    return true;
}

void lines_close(struct lines *lines)
{
    close(lines->fd);
    free(lines->buffer);
    strbuf_free(&lines->mended);
}

/* Moves `*length` on to the line's end, or else past all that has been read. */
static bool find_end(const struct lines *lines, size_t *length)
{
    const char *line = lines->buffer + lines->start;
    const size_t held = lines->end - lines->start;
    const char *feed = memchr(line + *length, '\n', held - *length);
    const size_t bound = feed ? (size_t)(feed - line) : held;
    const char *carriage = memchr(line + *length, '\r', bound - *length);
    *length = carriage ? (size_t)(carriage - line) : bound;
    return *length < held;
}

/* Nearly every line is, and this is many times as quick as decoding it. */
static bool is_ascii(const char *line, size_t length)
{
    uint64_t bits = 0, word = 0;
    size_t at = 0;
    for (; at + sizeof(word) <= length; at += sizeof(word)) {
        memcpy(&word, line + at, sizeof(word));
        bits |= word;
    }
    for (; at < length; at++)
        bits |= (uint8_t)line[at];
    return !(bits & UINT64_C(0x8080808080808080));
}

static enum line_result take_line(struct lines *lines, char *line, size_t length, struct error *err)
{
    /* A NUL so early is no stray byte: UTF-16 and compressed files start that way. */
    const size_t zero = strnlen(line, length);
    if (zero < length && lines->mark.offset - length + zero <= SIGNATURE_BYTES) {
        decode_refuse(lines->name, (size_t)lines->mark.number, err);
        return LINE_FAILED;
    }
    /* A power cut can leave zeros at the end of a file, so the last line stops at the first. */
    length = lines->unterminated ? zero : length;
    for (size_t i = zero; i < length; i++)
        line[i] = line[i] ? line[i] : '\xFF';
    line[length] = '\0';
    lines->text = line;
    if (!is_ascii(line, length) && text_valid_length(line) < length) {
        strbuf_truncate(&lines->mended, 0);
        text_add_valid(&lines->mended, line);
        lines->text = lines->mended.text;
    }
    return LINE_READ;
}

static bool read_to_end(struct lines *lines, size_t *length, struct error *err)
{
    *length = 0;
    while ((lines->unterminated = !find_end(lines, length)) && !lines->drained &&
           *length <= lines->limit) {
        if (!fill(lines, err))
            return false;
    }
    return *length <= lines->limit ||
           error_set(err, "%s:%" PRIu64 ": the line is longer than the limit of %zu KiB",
                     lines->name, lines->mark.number + 1, lines->limit / KIB);
}

enum line_result lines_next(struct lines *lines, struct error *err)
{
    for (;;) {
        size_t length = 0;
        if (!read_to_end(lines, &length, err))
            return LINE_FAILED;
        if (lines->unterminated && !length)
            return LINE_END;
        char *line = lines->buffer + lines->start;
        const bool ends_pair = lines->mark.after_return && !length && line[0] == '\n';
        lines->mark.after_return = !lines->unterminated && line[length] == '\r';
        consume(lines, length + !lines->unterminated);
        if (!ends_pair) {
            lines->mark.number++;
            return take_line(lines, line, length, err);
        }
    }
}

bool lines_seek(struct lines *lines, struct line_mark mark, struct error *err)
{
    if (lseek(lines->fd, (off_t)mark.offset, SEEK_SET) < 0)
        return error_set(err, "cannot move about in %s: %s", lines->name, strerror(errno));
    lines->mark = mark;
    lines->start = lines->end = 0;
    lines->drained = false;
    return true;
}

void lines_begin_peek(struct lines *lines)
{
    lines->is_peeking = true;
    lines->peek_start = lines->mark;
    lines->peek_unterminated = lines->unterminated;
    strbuf_add_bytes(&lines->peeked, lines->buffer + lines->start, lines->end - lines->start);
}

void lines_end_peek(struct lines *lines)
{
    lines->start = 0;
    lines->end = lines->peeked.length;
    lines->capacity = lines->end > lines->capacity ? lines->end : lines->capacity;
    lines->text = NULL;
    lines->buffer = mem_resize(lines->buffer, lines->capacity + 1, 1);
    memcpy(lines->buffer, strbuf_text(&lines->peeked), lines->end);
    strbuf_free(&lines->peeked);
    lines->mark = lines->peek_start;
    lines->unterminated = lines->peek_unterminated;
    lines->is_peeking = false;
}

bool lines_blame(const struct lines *lines, struct error *err)
{
    return error_prefix(err, "%s:%" PRIu64, lines->name, lines->mark.number);
}
