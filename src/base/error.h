/* A failure and its reason, for the caller to present. */
#ifndef PMTOP_BASE_ERROR_H
#define PMTOP_BASE_ERROR_H

#include <stdbool.h>

#include "base/mem.h"

enum error_kind {
    ERROR_FAILED, /* the job could not be done */
    ERROR_USAGE,  /* a wrong call, such as an unknown name */
};

/* The text names the cause, the place and the fix, with no final newline. It may hold outside
 * text, so it is made printable where it is shown. */
struct error {
    enum error_kind kind;
    char text[1024];
};

/* These return false, so that a function can end with `return error_set(...)`. */
bool error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_usage(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts "PREFIX: " before the text and keeps the kind. */
bool error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
