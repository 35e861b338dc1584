/* Reads a JSON array with jansson, an entry at a time. That keeps a large catalog small in memory,
 * gives each entry its line, and lets a broken one be skipped. */
#ifndef PMTOP_CATALOG_LOAD_JSON_ENTRIES_H
#define PMTOP_CATALOG_LOAD_JSON_ENTRIES_H

#include "base/json.h"
#include "catalog/load/sink.h"

#define JSON_BLANKS " \t\r\n"

/* sink_read(), without the comments and trailing commas. Texts below must be free of those. */
char *entries_read_file(struct sink *sink, const char *path);

/* The [ of the array that the text is or, with a `key`, has under that key. Else NULL. */
const char *entries_find_array(const char *text, const char *key);

struct entries {
    json_t *object;     /* the current entry, which lasts until the next */
    struct place place; /* where it starts */

    struct sink *sink;
    const char *at, *end;
    const char *line;    /* the start of the line that `place` names */
    const char *counted; /* there is no newline between `line` and this */
};

/* Starts on `array`, which points into the file's `text`. */
struct entries entries_start(struct sink *sink, const char *file, const char *text,
                             const char *array);

/* Steps to the next sound entry, and warns of the others. Call it until it returns false. */
bool entries_next(struct entries *entries);

#endif
