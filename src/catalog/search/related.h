/* Where an entry leads on to. */
#ifndef PMTOP_CATALOG_SEARCH_RELATED_H
#define PMTOP_CATALOG_SEARCH_RELATED_H

#include "catalog/search/vocabulary.h"

enum relation {
    RELATION_INPUT,   /* the events that a metric counts */
    RELATION_USER,    /* the metrics that count an event */
    RELATION_FAMILY,  /* the events whose names differ only in the last part: the unit mask */
    RELATION_SUBJECT, /* the other answers of the subjects that it answers */
    RELATION_COUNT
};

/* Fills the empty lists. No entry is in two, and none is of another core type. */
void related_collect(const struct catalog *catalog, const struct vocabulary *vocabulary,
                     const struct entry *entry, struct entry_list lists[static RELATION_COUNT]);

#endif
