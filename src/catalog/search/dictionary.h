/* The search's index: each distinct word, its synonyms, and the entries that it occurs in. */
#ifndef PMTOP_CATALOG_SEARCH_DICTIONARY_H
#define PMTOP_CATALOG_SEARCH_DICTIONARY_H

#include <stdint.h>

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "base/containers/vec.h"
#include "catalog/search/words.h"

/* Where in an entry a word stands. */
enum entry_field {
    FIELD_NAME,
    FIELD_ALIAS,
    FIELD_TOPIC,
    FIELD_DESCRIPTION,
    FIELD_LONG_DESCRIPTION,
    FIELD_NOWHERE, /* in a posting that only bridges a long gap */
    FIELD_COUNT
};

/* Each item holds a field, and how many entries further on than the previous item it is. */
struct postings {
    uint16_t *items;
    uint32_t count, last_entry;
};

enum {
    PHRASE_WORDS = 4
};

/* A synonym of several words. */
struct phrase {
    const struct word *stems[PHRASE_WORDS]; /* the last word first */
    size_t count;
    struct word *meaning;
    struct phrase *next; /* that ends with the same word */
};

/* A word, a stem, or the meaning that a row of synonyms share. */
struct word {
    const char *text;
    struct word *stem;
    struct postings in_names, in_prose; /* apart, as short fragments are sought in names only */
    bool is_spelled;                    /* some text has it, so it is more than a stem */
    bool is_filler;                     /* "how", "the" */

    /* Of a stem: */
    bool is_vague;          /* "slow", "rate" */
    struct word *meaning;   /* NULL if it has no synonyms */
    struct phrase *phrases; /* that end with it */
};

/* A zeroed one is empty. */
struct dictionary {
    struct arena arena;
    struct strmap by_text;
    VEC(struct word *) words;
    VEC(struct word *) meanings;
};

/* The stems of the last words read, the latest first. NULL stands for an unknown word. */
struct recent_stems {
    const struct word *stems[PHRASE_WORDS];
};

/* `text` is one word in lower case. */
struct word *dictionary_add(struct dictionary *dictionary, const char *text);

/* `row` is words and phrases, separated by commas. All synonyms are added before any entry. */
void dictionary_add_synonyms(struct dictionary *dictionary, const char *row);

/* Entries come in rising order. The text may be NULL. */
void dictionary_index(struct dictionary *dictionary, const char *text, uint32_t entry,
                      enum entry_field field);

void dictionary_free(struct dictionary *dictionary);

/* NULL when no form of the word is known. */
const struct word *dictionary_find_stem(const struct dictionary *dictionary, const char *text);

/* Notes the next word's stem, and returns the longest phrase that it ends, or NULL. */
const struct phrase *dictionary_next_phrase(struct recent_stems *recent, const struct word *stem);

/* Raises best[entry] to points[field] for each posting. */
void postings_award(const struct postings *postings, const uint8_t points[static FIELD_COUNT],
                    uint8_t *restrict best);

#endif
