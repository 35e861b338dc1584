#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* The arguments may point into `err`. A text that is too long loses its middle, because a long
 * name or path usually stands between the place and the cause. */
PRINTF_LIKE(2, 0) static void put_text(struct error *err, const char *format, va_list arguments)
{
    char text[16 * sizeof(err->text)];
    vsnprintf(text, sizeof(text), format, arguments);
    const size_t length = strlen(text);
    if (length < sizeof(err->text)) {
        memcpy(err->text, text, length + 1);
        return;
    }
    const int half = (int)sizeof(err->text) / 2 - 4;
    snprintf(err->text, sizeof(err->text), "%.*s...%.*s", half, text, half, text + length - half);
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
