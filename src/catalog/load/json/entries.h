/* Walks a JSON file entry by entry. Only one entry is ever parsed at a time, which keeps a large
 * catalog small in memory and lets a broken entry be skipped. */
#ifndef PMTOP_CATALOG_LOAD_JSON_ENTRIES_H
#define PMTOP_CATALOG_LOAD_JSON_ENTRIES_H

#include "base/json.h"
#include "catalog/load/sink.h"

#define JSON_BLANKS " \t\r\n"

enum {
    JSON_ENTRY_LIMIT = 256 * KIB
};

/* The text of one value, not yet parsed. */
struct json_span {
    const char *start, *end;
    struct place place;
};

struct json_walk {
    struct sink *sink;
    const char *at, *counted; /* `place` is that of `counted` */
    struct place place;
};

/* The first character that is no white space or comment. */
const char *json_skip_blank(const char *text);

/* Where the value under `key` starts in the object at `object`; NULL when there is none. */
const char *json_find_member(const char *object, const char *key);

/* Starts on `array`, which points at a [ inside the file's `text`. */
struct json_walk json_walk_start(struct sink *sink, const char *file, const char *text,
                                 const char *array);

/* False at the array's end, after a warning if the file ends first. */
bool json_walk_next(struct json_walk *walk, struct json_span *entry);

/* The string under `key` as it is written, escapes and all, without parsing the entry; or NULL. */
char *json_span_text(const struct json_span *entry, const char *key, struct arena *arena);

/* Likewise its EventName or MetricName. */
char *json_span_name(const struct json_span *entry, struct arena *arena);

/* The entry as an object, for the caller to json_decref(). NULL after a warning. */
json_t *json_span_parse(const struct json_span *entry, struct sink *sink);

#endif
