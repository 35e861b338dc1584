/* A growable string. A zeroed one is empty. */
#ifndef PMTOP_BASE_STRBUF_H
#define PMTOP_BASE_STRBUF_H

#include <stddef.h>
#include <string.h>

#include "base/mem.h"

struct strbuf {
    char *text; /* NULL until something is added, then NUL-terminated */
    size_t length, capacity;
};

/* The slow part of strbuf_extend(). The rest is inline, as a row of output has twenty pieces. */
void strbuf_make_room(struct strbuf *buffer, size_t added);

/* Lengthens the string and returns the start of the new part, for the caller to fill. */
static inline char *strbuf_extend(struct strbuf *buffer, size_t added)
{
    if (!buffer->text || buffer->length + added >= buffer->capacity)
        strbuf_make_room(buffer, added);
    char *start = buffer->text + buffer->length;
    buffer->length += added;
    start[added] = '\0';
    return start;
}

static inline void strbuf_add_bytes(struct strbuf *buffer, const char *bytes, size_t length)
{
    char *start = strbuf_extend(buffer, length);
    if (length)
        memcpy(start, bytes, length);
}

static inline void strbuf_add(struct strbuf *buffer, const char *text)
{
    strbuf_add_bytes(buffer, text, strlen(text));
}

static inline void strbuf_add_char(struct strbuf *buffer, char character)
{
    *strbuf_extend(buffer, 1) = character;
}

void strbuf_addf(struct strbuf *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void strbuf_repeat(struct strbuf *buffer, char character, size_t times);

/* Cuts to `length` bytes and keeps the room, so a buffer in steady use stops allocating. */
void strbuf_truncate(struct strbuf *buffer, size_t length);

/* Never NULL. */
const char *strbuf_text(const struct strbuf *buffer);

/* Hands the string, never NULL, to the caller and leaves the buffer empty. */
char *strbuf_take(struct strbuf *buffer);

void strbuf_free(struct strbuf *buffer);

#endif
