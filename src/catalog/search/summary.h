/* What is known of an entry before any query: how special a case it is, and what filters ask. */
#ifndef PMTOP_CATALOG_SEARCH_SUMMARY_H
#define PMTOP_CATALOG_SEARCH_SUMMARY_H

#include "catalog/search/vocabulary.h"

enum {
    SUMMARY_LENGTH_BITS = 6 /* in a sort key, below the 10 bits that hold any sum of penalties */
};

/* The lowest bits of `qualifiers`; one for each of the vocabulary's follows. */
enum {
    SAYS_HIT = 1,
    SAYS_MISS = 2,
    FIRST_QUALIFIER_BIT = 2,
    QUALIFIER_LIMIT = 14,
};

/* Packed, so that ranking and filtering need not visit the entry. */
struct summary {
    uint16_t qualifiers;
    uint8_t penalty, length, source;
    bool available, metric, deprecated;
    bool obscure; /* one of thousands, whose names have nearly any word by chance */
};

struct summary summary_of(const struct catalog *catalog, const struct vocabulary *vocabulary,
                          const struct entry *entry);

/* Only the source and the three flags that follow it. */
struct summary summary_for_filter(const struct entry *entry);

/* Those that a name or a query's word has. */
uint16_t summary_qualifiers_in(const struct vocabulary *vocabulary, const char *text);

#endif
