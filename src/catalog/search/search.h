/* Ranked search over names and descriptions: plain words in any order, with their forms, their
 * synonyms and the subjects that they ask about. */
#ifndef PMTOP_CATALOG_SEARCH_SEARCH_H
#define PMTOP_CATALOG_SEARCH_SEARCH_H

#include "base/strbuf.h"
#include "catalog/catalog.h"

struct search_filter {
    bool only_available, only_metrics, with_deprecated;
    bool by_source;
    enum source source;
};

bool search_filter_passes(const struct search_filter *filter, const struct entry *entry);

struct search;
struct vocabulary;

/* The catalog must outlive the search. */
struct search *search_create(const struct catalog *catalog);
void search_free(struct search *search);

/* Best match first; with no words, in the catalog's order. Lasts until the next run. */
const struct entry_list *search_run(struct search *search, const char *query,
                                    const struct search_filter *filter);

/* Appends where the last run departed from its query, if it did: "left out 'quickly'; read 'brnach'
 * as 'branch'". The words are the user's, and not yet safe for a terminal. */
void search_explain(const struct search *search, struct strbuf *out);

const struct vocabulary *search_vocabulary(const struct search *search);

/* Short fragments match inside the words of a name, but not of prose. */
enum search_text {
    SEARCH_NAME,
    SEARCH_PROSE
};

/* Sets marks[i] for each of the first `size` bytes of `text` that the last query matches. */
void search_mark(const struct search *search, const char *text, enum search_text kind, bool *marks,
                 size_t size);

#endif
