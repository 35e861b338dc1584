/* Where to start with no word in mind: common questions, and what answers them on this machine. */
#ifndef PMTOP_CATALOG_SEARCH_QUESTIONS_H
#define PMTOP_CATALOG_SEARCH_QUESTIONS_H

#include "catalog/catalog.h"

struct question {
    char *text, *explanation;
    /* Those that can count. If none can, those that would, each with its reason. */
    struct entry_list answers;
    struct entry_list idle; /* the further ones that would answer it, if they could count */
};

struct questions {
    VEC_OF(struct question);
};

/* Adds the questions of events/search/questions.json that the catalog has an entry for. */
void questions_load(const struct catalog *catalog, struct questions *questions);
void questions_free(struct questions *questions);

#endif
