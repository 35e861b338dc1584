/* The lines of an OProfile file, with its includes put in their place. */
#ifndef PMTOP_CATALOG_LOAD_OPROFILE_LINES_H
#define PMTOP_CATALOG_LOAD_OPROFILE_LINES_H

#include "catalog/load/sink.h"

enum {
    OPROFILE_INCLUDE_LIMIT = 32, /* for one file, nested ones too */
    OPROFILE_LINE_LIMIT = 8192,
};

struct oprofile_reading {
    struct sink *sink;
    const char *root; /* where includes start from */
    const char *kind; /* "events" or "unit_masks" */

    /* Lines above the first that holds this are page text, and are passed over. */
    const char *mark;

    /* Gets each line that is no comment, trimmed, and may change it. A failure is a warning. */
    bool (*take)(void *context, char *line, struct place place, struct error *err);
    void *context;
};

/* `text` is the file's, or NULL to have it read. A cycle of includes fails the sink. */
void oprofile_read_lines(const struct oprofile_reading *reading, const char *path,
                         const char *text);

/* Ends the word at `*cursor` in place, and steps to the next. "" at the end of the line. */
char *oprofile_next_word(char **cursor);

/* Reads `tag:value` words, up to one that starts with a colon, into the `values` that go with
 * `tags`. Returns what follows that colon. NULL for an unknown or repeated tag. */
char *oprofile_read_tags(char *line, const char *const *tags, char **values, size_t count,
                         struct error *err);

#endif
