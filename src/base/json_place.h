/* What a JSON file's text has and its values lack: the line of a wrong value, and comments. */
#ifndef PMTOP_BASE_JSON_PLACE_H
#define PMTOP_BASE_JSON_PLACE_H

#include "base/json.h"

struct json_document {
    const char *name;
    const char *text; /* what `root` was parsed from; NULL when that is not at hand */
    const json_t *root;
};

/* Sets "NAME:LINE: ..." for `value`, which `parent` holds, and returns false. With a NULL parent
 * the place is the file as a whole. */
bool json_fail_at(const struct json_document *document, const json_t *parent, const json_t *value,
                  struct error *err, const char *format, ...) PRINTF_LIKE(5, 6);

/* Appends `fresh`, which has a line for each value, with the comments of `old` put back. Each goes
 * above the line that has the key or string that it stood beside or before. */
void json_add_with_comments(struct strbuf *out, const char *fresh, const char *old);

#endif
