#include "catalog/search/dictionary.h"

#include "base/containers/strlist.h"

enum {
    FIELD_BITS = 3,
    FIELD_MASK = (1 << FIELD_BITS) - 1,
    LONGEST_GAP = UINT16_MAX >> FIELD_BITS,
    FIRST_CAPACITY = 8,
};

static struct word *intern(struct dictionary *dictionary, const char *text)
{
    struct word *word = strmap_get(&dictionary->by_text, text);

    if (!word) {
        word = arena_alloc(&dictionary->arena, sizeof *word);
        word->text = arena_strdup(&dictionary->arena, text);
        strmap_put(&dictionary->by_text, word->text, word);
    }
    return word;
}

struct word *dictionary_add(struct dictionary *dictionary, const char *text)
{
    struct word *word = intern(dictionary, text);

    if (!word->is_spelled) {
        char stem[WORD_SIZE];

        words_stem(text, stem);
        word->stem = intern(dictionary, stem);
        word->is_spelled = true;
        vec_push(&dictionary->words, word);
    }
    return word;
}

const struct word *dictionary_find_stem(const struct dictionary *dictionary, const char *text)
{
    const struct word *word = strmap_get(&dictionary->by_text, text);
    char stem[WORD_SIZE];

    if (word && word->is_spelled)
        return word->stem;
    words_stem(text, stem);
    return strmap_get(&dictionary->by_text, stem);
}

static void push_stem(const struct word *stems[static PHRASE_WORDS], const struct word *stem)
{
    for (size_t i = PHRASE_WORDS - 1; i > 0; i--)
        stems[i] = stems[i - 1];
    stems[0] = stem;
}

static void add_synonym(struct dictionary *dictionary, const char *text, struct word *meaning)
{
    struct phrase phrase = {.meaning = meaning};
    struct word *last = NULL;

    for (struct text_word word = {0}; phrase.count < PHRASE_WORDS && words_next(text, &word);) {
        last = dictionary_add(dictionary, word.text)->stem;
        push_stem(phrase.stems, last);
        phrase.count++;
    }
    if (phrase.count == 1) {
        last->meaning = meaning;
    } else if (last) {
        phrase.next = last->phrases;
        last->phrases = arena_alloc(&dictionary->arena, sizeof phrase);
        *last->phrases = phrase;
    }
}

void dictionary_add_synonyms(struct dictionary *dictionary, const char *row)
{
    struct word *meaning = arena_alloc(&dictionary->arena, sizeof *meaning);
    AUTO_FREE(strlist) synonyms = {0};

    vec_push(&dictionary->meanings, meaning);
    strlist_split(&synonyms, row, ",");
    vec_each(synonym, &synonyms)
        add_synonym(dictionary, *synonym, meaning);
}

static bool ends_here(const struct phrase *phrase, const struct recent_stems *recent)
{
    for (size_t i = 1; i < phrase->count; i++)
        if (phrase->stems[i] != recent->stems[i])
            return false;
    return true;
}

const struct phrase *dictionary_next_phrase(struct recent_stems *recent, const struct word *stem)
{
    const struct phrase *longest = NULL;

    push_stem(recent->stems, stem);
    for (const struct phrase *phrase = stem ? stem->phrases : NULL; phrase; phrase = phrase->next)
        if (ends_here(phrase, recent) && (!longest || phrase->count > longest->count))
            longest = phrase;
    return longest;
}

/* There are tens of thousands of lists, so they store no capacity: it is the next power of two. */
static void append(struct postings *postings, uint32_t gap, enum entry_field field)
{
    const size_t count = postings->count;

    if (count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0))
        postings->items = mem_resize(postings->items, count ? 2 * count : FIRST_CAPACITY,
                                     sizeof *postings->items);
    postings->items[postings->count++] = (uint16_t)(gap << FIELD_BITS | field);
    postings->last_entry += gap;
}

/* An entry's fields come best first, so only the first that has the word is kept. */
static void post(struct word *word, uint32_t entry, enum entry_field field)
{
    struct postings *postings = field <= FIELD_ALIAS ? &word->in_names : &word->in_prose;

    if (postings->count > 0 && postings->last_entry == entry)
        return;
    while (entry - postings->last_entry > LONGEST_GAP)
        append(postings, LONGEST_GAP, FIELD_NOWHERE);
    append(postings, entry - postings->last_entry, field);
}

void dictionary_index(struct dictionary *dictionary, const char *text, uint32_t entry,
                      enum entry_field field)
{
    struct recent_stems recent = {0};

    for (struct text_word found = {0}; words_next(text, &found);) {
        struct word *word = dictionary_add(dictionary, found.text);
        const struct phrase *phrase = dictionary_next_phrase(&recent, word->stem);

        if (word->is_filler && field == FIELD_LONG_DESCRIPTION)
            continue;
        post(word, entry, field);
        if (word->stem->meaning)
            post(word->stem->meaning, entry, field);
        if (phrase)
            post(phrase->meaning, entry, field);
    }
}

void postings_award(const struct postings *postings, const uint8_t points[static FIELD_COUNT],
                    uint8_t *restrict best)
{
    const uint16_t *items = postings->items;

    for (size_t i = 0, count = postings->count, entry = 0; i < count; i++) {
        uint8_t earned = points[items[i] & FIELD_MASK];

        entry += items[i] >> FIELD_BITS;
        best[entry] = earned > best[entry] ? earned : best[entry];
    }
}

static void free_postings(struct word *word)
{
    free(word->in_names.items);
    free(word->in_prose.items);
}

void dictionary_free(struct dictionary *dictionary)
{
    vec_each(word, &dictionary->words)
        free_postings(*word);
    vec_each(meaning, &dictionary->meanings)
        free_postings(*meaning);
    vec_free(&dictionary->words);
    vec_free(&dictionary->meanings);
    strmap_free(&dictionary->by_text);
    arena_free(&dictionary->arena);
}
