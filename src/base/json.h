/* JSON as people write it, on top of jansson. */
#ifndef PMTOP_BASE_JSON_H
#define PMTOP_BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/containers/strlist.h"
#include "base/error.h"
#include "base/strbuf.h"

/* Makes jansson allocate through mem.h, so that its constructors never fail. Call once, first. */
void json_use_checked_memory(void);

/* A value of three bytes can take a hundred times that in memory. */
enum {
    JSON_VALUE_LIMIT = 1000000
};

/* json_loadb() for outside text, which fails past the limit. `fault` may be NULL. */
json_t *json_load_bounded(const char *text, size_t size, size_t flags, json_error_t *fault);

/* Parses decoded text. Comments and trailing commas are let through; a repeated key is an error.
 * Errors start "NAME:LINE:COLUMN: ". The caller calls json_decref(). */
json_t *json_parse(const char *text, const char *name, struct error *err);

/* file_read_text(), then json_parse(). */
json_t *json_read(const char *path, size_t limit, struct error *err);

/* The member under `key`, or else under the same in another case or with blanks around it. */
json_t *json_member(const json_t *object, const char *key);

/* The string under `key` as json_member() finds it; NULL when absent or not a string. */
const char *json_member_text(const json_t *object, const char *key);

/* A whole number that is not negative, bare or in quotes (where it may be hex). */
bool json_to_number(const json_t *value, uint64_t *number);

/* Passes an object whose "version" is absent or from 1 to `newest`. The message for a newer one
 * names `name` and both versions. */
bool json_check_version(const json_t *root, uint64_t newest, const char *name, struct error *err);

/* A JSON string from outside text, whose invalid bytes are replaced; null for NULL. */
json_t *json_text(const char *text);

/* An array of those. */
json_t *json_texts(const struct strlist *texts);

/* "0x1a8" */
json_t *json_hex(uint64_t value);

/* Append the value in ASCII: indented with a final newline, on one line, or that without blanks. */
void json_add_pretty(struct strbuf *out, const json_t *value);
void json_add_line(struct strbuf *out, const json_t *value);
void json_add_compact(struct strbuf *out, const json_t *value);

/* Appends outside text as a JSON string without allocating, for rows written every tick. */
void json_add_quoted(struct strbuf *out, const char *text);

#endif
