/* Many small blocks with one lifetime. A zeroed arena is empty. Blocks never move. */
#ifndef PMTOP_BASE_CONTAINERS_ARENA_H
#define PMTOP_BASE_CONTAINERS_ARENA_H

#include <stddef.h>

#include "base/mem.h"

struct arena {
    struct arena_chunk *chunk;
    size_t used, size;
};

/* Zeroed, and aligned for pointers and doubles. */
void *arena_alloc(struct arena *arena, size_t size);

/* NULL for NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

void arena_free(struct arena *arena);

#endif
