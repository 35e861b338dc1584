/* A growable string. A zeroed one is empty. */
#ifndef PMTOP_BASE_STRBUF_H
#define PMTOP_BASE_STRBUF_H

#include <stddef.h>

#include "base/mem.h"

struct strbuf {
    char *text; /* NULL until something is added, then NUL-terminated */
    size_t length, capacity;
};

void strbuf_add(struct strbuf *buffer, const char *text);
void strbuf_add_bytes(struct strbuf *buffer, const char *bytes, size_t length);
void strbuf_add_char(struct strbuf *buffer, char character);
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
