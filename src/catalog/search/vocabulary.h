/* The words of people who do not know an event's name yet, from events/search/. The files are
 * described in docs/development/event-tables.md. */
#ifndef PMTOP_CATALOG_SEARCH_VOCABULARY_H
#define PMTOP_CATALOG_SEARCH_VOCABULARY_H

#include "base/containers/strlist.h"
#include "catalog/catalog.h"
#include "catalog/search/dictionary.h"

struct ask_word {
    const struct word *key; /* from vocabulary_key() */
    bool ends_choice, ends_ask;
};

struct ask_words {
    const struct ask_word *items;
    size_t count;
};

/* Something that people ask about, such as false sharing. */
struct search_subject {
    /* The ways to ask for it. Each is a run of choices that a query must all have, in any order. */
    struct ask_words asks;
    struct ask_words with; /* may come with an ask, and add nothing to it */
    const char *answers;   /* the names of entries on any CPU, the best first, between blanks */
    const char *words;     /* what vendors call it, for the entries that are not named; or NULL */
};

struct vocabulary {
    VEC(struct search_subject) subjects;
    struct strlist qualifiers; /* fragments of names that make an event a special case: "tlb" */
};

/* Adds the synonyms and all other words to an empty dictionary, which must outlive the result. */
void vocabulary_load(struct vocabulary *vocabulary, struct dictionary *dictionary);
void vocabulary_free(struct vocabulary *vocabulary);

/* Forgets the subjects that can lead to nothing in this catalog, lest they hide wider ones. */
void vocabulary_keep_answered(struct vocabulary *vocabulary, const struct catalog *catalog);

/* What all the forms and synonyms of a word have in common. NULL for NULL. */
const struct word *vocabulary_key(const struct word *stem);

/* Adds the subject's answers that this catalog has, the best first. */
void subject_collect_answers(const struct search_subject *subject, const struct catalog *catalog,
                             struct entry_list *answers);

#endif
