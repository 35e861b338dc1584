/* A text file of any size, a line at a time, without its byte-order mark and line ends. A
 * log may hold any program's output, so a byte that is not UTF-8 reads as TEXT_REPLACEMENT. */
#ifndef PMTOP_RECORD_LINES_H
#define PMTOP_RECORD_LINES_H

#include <stdint.h>

#include "base/error.h"
#include "base/strbuf.h"

struct line_mark {
    uint64_t offset; /* of the next line, in bytes */
    uint64_t number; /* of the line before it, from 1 */
    bool after_return;
};

struct lines {
    const char *name;
    int fd;
    size_t limit; /* bytes in a line */
    struct line_mark first, mark;
    char *text;        /* the latest line without its end; the caller may change it */
    bool unterminated; /* the file stops in that line */

    char *buffer;
    struct strbuf mended; /* the latest line, if it had such a byte */
    size_t start, end, capacity;
    bool drained;

    bool is_peeking;
    struct strbuf peeked; /* all that follows `peek_start` and has been read */
    struct line_mark peek_start;
    bool peek_unterminated;
};

enum line_result {
    LINE_READ,
    LINE_END,
    LINE_FAILED
};

/* Takes over the descriptor. Close it after a failure too. */
bool lines_open(struct lines *lines, int fd, const char *name, size_t limit, struct error *err);
void lines_close(struct lines *lines);

enum line_result lines_next(struct lines *lines, struct error *err);
bool lines_seek(struct lines *lines, struct line_mark mark, struct error *err);

/* The lines read between these two calls come again, from a pipe too. They are held in memory. */
void lines_begin_peek(struct lines *lines);
void lines_end_peek(struct lines *lines);

/* Puts "NAME:LINE: " before the error, and returns false. */
bool lines_blame(const struct lines *lines, struct error *err);

#endif
