#include "base/mem.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Atomic(exhaustion_handler *) present_handler;
static atomic_bool ending;

exhaustion_handler *mem_on_exhaustion(exhaustion_handler *handler)
{
    exhaustion_handler *before = atomic_exchange(&present_handler, handler);
    /* Another thread is in the old handler, which cannot undo what our caller is about to do. */
    if (ending && before)
        before();
    return before;
}

void mem_exhausted(void)
{
    ending = true;
    exhaustion_handler *handler = atomic_load(&present_handler);
    if (handler)
        handler();
    abort();
}

static void *checked(void *block)
{
    if (!block)
        mem_exhausted();
    return block;
}

void *mem_alloc(size_t size)
{
    return mem_array(1, size);
}

void *mem_array(size_t count, size_t size)
{
    return checked(count && size ? calloc(count, size) : calloc(1, 1));
}

void *mem_duplicate(const void *items, size_t count, size_t size)
{
    return items ? memcpy(mem_array(count, size), items, count * size) : NULL;
}

void *mem_resize(void *block, size_t count, size_t size)
{
    return checked(count && size ? reallocarray(block, count, size) : realloc(block, 1));
}

char *mem_strdup(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *mem_strndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *mem_vprintf(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        mem_exhausted();
    return text;
}

char *mem_printf(const char *format, ...)
{
    return mem_print_arguments(format);
}
