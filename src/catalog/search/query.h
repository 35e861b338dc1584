/* What was typed, as terms to seek: without fillers, with typos mended, and with the subjects that
 * it asks about. */
#ifndef PMTOP_CATALOG_SEARCH_QUERY_H
#define PMTOP_CATALOG_SEARCH_QUERY_H

#include "catalog/search/vocabulary.h"

enum {
    TERM_LIMIT = 16, /* further words are not sought */
    QUERY_SUBJECT_LIMIT = 8,
};

/* Bit i stands for term i. */
typedef uint16_t term_set;

static inline int count_terms(term_set terms)
{
    return __builtin_popcount(terms);
}

struct query_term {
    char text[WORD_SIZE];
    char typed[WORD_SIZE];       /* empty unless `text` is its correction */
    const struct word *stem;     /* NULL for a fragment or an unknown word */
    const struct phrase *phrase; /* that it is part of, or NULL */
    bool is_vague;               /* it ranks the matches, but they need not have it */
};

struct query {
    struct query_term terms[TERM_LIMIT];
    size_t term_count;
    struct asked_subject {
        const struct search_subject *subject;
        term_set terms; /* that ask for it */
        bool in_order;  /* as in its ask, which tells "instructions per cycle" from the inverse */
        bool is_guess;  /* the query has some of its words, but no ask in full */
        bool is_loose;  /* some of the terms are only among its With words */
    } subjects[QUERY_SUBJECT_LIMIT];
    size_t subject_count;
};

void query_read(struct query *query, const char *text, const struct dictionary *dictionary,
                const struct vocabulary *vocabulary);

#endif
