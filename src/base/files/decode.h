/* Text files are UTF-8, with or without a byte-order mark, and with any line ends. */
#ifndef PMTOP_BASE_FILES_DECODE_H
#define PMTOP_BASE_FILES_DECODE_H

#include <stddef.h>

#include "base/error.h"

enum {
    BYTE_ORDER_MARK_SIZE = 3
};

/* The size of the byte-order mark that `bytes` starts with, or 0. */
size_t decode_mark_size(const char *bytes, size_t size);

/* The text without its mark and with \n line ends, for the caller to free. `bytes[size]` must be a
 * NUL. Fails as decode_refuse() does at a byte that is not UTF-8, or is a NUL. */
char *decode_text(const char *bytes, size_t size, const char *name, struct error *err);

/* Says that this line of the file is not UTF-8, and how to convert the file. Returns false. */
bool decode_refuse(const char *name, size_t line, struct error *err);

#endif
