/* How well one term of a query fits each entry, and which letters of a text it fits. */
#ifndef PMTOP_CATALOG_SEARCH_MATCH_H
#define PMTOP_CATALOG_SEARCH_MATCH_H

#include "catalog/search/query.h"

enum {
    POINTS_NAME = 100,        /* for the very word in an entry's name; nothing earns more */
    POINTS_NAME_SYNONYM = 97, /* for another form or a synonym there; all else earns less */
};

/* Kept from one keystroke to the next, which changes only the last term. A zeroed one is empty. */
struct term_matches {
    uint8_t *points; /* for each entry of the catalog; 0 where the term does not fit */
    uint32_t count;  /* of the entries that it fits */
    uint8_t most;

    /* What they were worked out for: */
    char text[WORD_SIZE];
    const struct phrase *phrase;
    struct asked_subject subjects[QUERY_SUBJECT_LIMIT]; /* zeroed where it is not among the terms */
};

void match_term(struct term_matches *matches, const struct query *query, size_t index,
                const struct dictionary *dictionary, const struct catalog *catalog);

/* Sets marks[i] for each of the first `size` bytes of `text` that the query fits. */
void match_mark(const struct query *query, const struct dictionary *dictionary, const char *text,
                bool is_name, bool *marks, size_t size);

#endif
