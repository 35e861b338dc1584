/* Allocation that never returns NULL. Release with free(). */
#ifndef PMTOP_BASE_MEM_H
#define PMTOP_BASE_MEM_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Declares a local `struct type` that type_free() is called on when it goes out of scope. */
#define AUTO_FREE(type) __attribute__((cleanup(type##_free))) struct type

typedef void exhaustion_handler(void);

/* `handler` runs, on any thread, when memory runs out, and must not return. Without one the
 * process aborts. So allocate before, not while, a file is half written. Returns the handler
 * before. */
exhaustion_handler *mem_on_exhaustion(exhaustion_handler *handler);

/* For a library call that reports that it ran out of memory. */
_Noreturn void mem_exhausted(void);

/* Zeroed. */
void *mem_alloc(size_t size) __attribute__((returns_nonnull, malloc));
void *mem_array(size_t count, size_t size) __attribute__((returns_nonnull, malloc));

/* NULL for NULL. */
void *mem_duplicate(const void *items, size_t count, size_t size);

/* Added room is not zeroed. */
void *mem_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));

/* After the sleep between two ticks nothing is in the cache. Asking for many objects before the
 * first is used lets those misses overlap. */
static inline void mem_prefetch(const void *object, size_t size)
{
    const size_t line_size = 64;
    for (size_t at = 0; at < size; at += line_size)
        __builtin_prefetch((const char *)object + at);
}

/* NULL for NULL. */
char *mem_strdup(const char *text);
char *mem_strndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *mem_printf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *mem_vprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* mem_printf() of the enclosing function's own arguments, from its parameter `format` on. */
#define mem_print_arguments(format)                     \
    ({                                                  \
        va_list arguments;                              \
        va_start(arguments, format);                    \
        char *printed = mem_vprintf(format, arguments); \
        va_end(arguments);                              \
        printed;                                        \
    })

#endif
