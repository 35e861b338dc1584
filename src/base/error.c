#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The arguments may point into `err`. A text that is too long loses its middle, because a long
 * name or path usually stands between the place and the cause. */
PRINTF_LIKE(2, 0) static void put_text(struct error *err, const char *format, va_list arguments)
{
    char fitting[sizeof(err->text)];
    va_list copy;
    va_copy(copy, arguments);
    const size_t length = (size_t)vsnprintf(fitting, sizeof(fitting), format, copy);
    va_end(copy);
    if (length < sizeof(fitting)) {
        memcpy(err->text, fitting, length + 1);
        return;
    }
    char *text = mem_vprintf(format, arguments);
    const int half = (int)sizeof(err->text) / 2 - 4;
    snprintf(err->text, sizeof(err->text), "%.*s...%.*s", half, text, half, text + length - half);
    free(text);
}

bool error_set(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_text(err, format, arguments);
    va_end(arguments);
    err->kind = ERROR_FAILED;
    return false;
}

bool error_usage(struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_text(err, format, arguments);
    va_end(arguments);
    err->kind = ERROR_USAGE;
    return false;
}

bool error_prefix(struct error *err, const char *format, ...)
{
    struct error prefix;
    va_list arguments;
    va_start(arguments, format);
    put_text(&prefix, format, arguments);
    va_end(arguments);

    const enum error_kind kind = err->kind;
    error_set(err, "%s: %s", prefix.text, err->text);
    err->kind = kind;
    return false;
}
