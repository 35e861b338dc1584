/* Text as the search reads it: words in lower case, and the stem that a word's forms share. */
#ifndef PMTOP_CATALOG_SEARCH_WORDS_H
#define PMTOP_CATALOG_SEARCH_WORDS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    WORD_SIZE = 64 /* a longer word is cut */
};

/* A word as it lies in a text: a run of letters and digits. */
struct text_word {
    char text[WORD_SIZE]; /* in lower case */
    size_t start, end;
};

/* Steps to the next word; start with a zeroed one. False after the last. The text may be NULL. */
bool words_next(const char *text, struct text_word *word);

/* "migrat" for migrate, migrated and migrations. A stem need not be a word. */
void words_stem(const char *word, char stem[static WORD_SIZE]);

#endif
