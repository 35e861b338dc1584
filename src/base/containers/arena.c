#include "base/containers/arena.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_SIZE = 32 * 1024,
    ALIGNMENT = 8
};

struct arena_chunk {
    struct arena_chunk *previous;
    _Alignas(ALIGNMENT) char bytes[];
};

static void *take(struct arena *arena, size_t size, size_t alignment)
{
    arena->used = (arena->used + alignment - 1) / alignment * alignment;
    if (!arena->chunk || arena->used + size > arena->size) {
        arena->size = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        struct arena_chunk *chunk = mem_alloc(sizeof(*chunk) + arena->size);
        chunk->previous = arena->chunk;
        arena->chunk = chunk;
        arena->used = 0;
    }
    arena->used += size;
    return arena->chunk->bytes + arena->used - size;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return take(arena, size, ALIGNMENT);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    length = strnlen(text, length);
    return memcpy(take(arena, length + 1, 1), text, length);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    char *text = mem_print_arguments(format);
    char *copy = arena_strdup(arena, text);
    free(text);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->chunk) {
        struct arena_chunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
    *arena = (struct arena){0};
}
