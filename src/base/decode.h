/* Text as people save it, turned into UTF-8 with \n line ends. */
#ifndef PMTOP_BASE_DECODE_H
#define PMTOP_BASE_DECODE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum text_encoding {
    ENCODING_UTF8,
    ENCODING_UTF16_LE,
    ENCODING_UTF16_BE
};

/* Judges by the first bytes, with or without a byte-order mark. `*mark_size` is the mark's. */
enum text_encoding decode_detect(const char *bytes, size_t size, size_t *mark_size);

/* Whether decode_text() would change nothing, because it is all ASCII with \n line ends. */
bool decode_is_clean(const char *bytes, size_t size);

/* Takes UTF-8 or UTF-16, a byte-order mark, CRLF and lone CR; bytes that are not UTF-8 are read
 * as Windows-1252. The caller frees the result. NULL for what is not text (a NUL byte). */
char *decode_text(const char *bytes, size_t size, struct error *err);

#endif
