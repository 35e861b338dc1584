/* Ranked search over names and descriptions: words in any order, with synonyms. */
#ifndef PMTOP_CATALOG_SEARCH_SEARCH_H
#define PMTOP_CATALOG_SEARCH_SEARCH_H

#include "catalog/catalog.h"

struct search_filter {
    bool only_available, only_metrics, with_deprecated;
    bool by_source;
    enum source source;
};

bool search_filter_passes(const struct search_filter *filter, const struct entry *entry);

struct search;

/* The catalog must outlive the search. */
struct search *search_create(const struct catalog *catalog);
void search_free(struct search *search);

/* Best match first; with no words, in the catalog's order. Lasts until the next run. */
const struct entry_list *search_run(struct search *search, const char *query,
                                    const struct search_filter *filter);

/* Short fragments match inside the words of a name, but not of prose. */
enum search_text {
    SEARCH_NAME,
    SEARCH_PROSE
};

/* Sets marks[i] for each of the first `size` bytes of `text` that the last query matches. */
void search_mark(const struct search *search, const char *text, enum search_text kind, bool *marks,
                 size_t size);

#endif
