/* The words of the catalog's text, with where each occurs, and the synonyms among them. */
#ifndef PMTOP_CATALOG_SEARCH_WORDS_H
#define PMTOP_CATALOG_SEARCH_WORDS_H

#include <stdint.h>

#include "base/containers/arena.h"
#include "base/containers/strmap.h"
#include "base/containers/vec.h"

enum {
    WORD_SIZE = 64, /* a longer word is cut */
    PHRASE_WORDS = 4,
    WORDS_LIMIT = 192, /* of one text; the rest is not searched */
};

/* A word as it lies in a text: a run of letters and digits. */
struct token {
    char text[WORD_SIZE]; /* in lower case */
    size_t start, length;
};

/* Returns how many there are, up to `limit`. The text may be NULL. */
size_t words_split(const char *text, struct token *tokens, size_t limit);

/* Where a word occurs, as numbers whose meaning is the caller's. */
struct place_list {
    VEC_OF(uint32_t);
};

/* Apart, as short fragments are sought in names only. */
struct places {
    struct place_list in_names, in_prose;
};

/* What all of a row of synonyms mean. */
struct meaning {
    struct places places;
};

struct phrase {
    const char *words[PHRASE_WORDS];
    size_t count;
    struct meaning *meaning;
    struct phrase *next; /* that starts with the same word */
};

struct word {
    const char *text;
    struct places places;
    struct phrase *phrases; /* that start with it, in this or another form */
    bool phrases_known;
};

struct words {
    struct arena arena;
    struct strmap by_text;
    VEC(struct word *) all;
    VEC(struct meaning *) meanings;
};

/* Starts with the built-in synonyms. */
void words_init(struct words *words);
void words_free(struct words *words);

/* Notes `place` for each word and each synonym in the text. */
void words_index(struct words *words, const char *text, bool is_name, uint32_t place);

/* Whether `form` is `base`, or the same with an ending such as -s or -ed. */
bool words_is_form_of(const char *form, const char *base);

/* The longest phrase that `tokens` start with; with a meaning, the longest of that. Or NULL. */
const struct phrase *words_find_phrase(const struct words *words, const struct token *tokens,
                                       size_t count, const struct meaning *meaning);

#endif
