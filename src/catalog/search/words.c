#include "catalog/search/words.h"

#include <jansson.h>

#include "base/files/embedded.h"
#include "base/text.h"

static const char *const endings[] = {"s", "es", "d", "ed", "ion", "ions", "ing"};

enum {
    LEAST_STEM = 2
};

/* The character in lower case, or 0 for one that is not part of a word. */
static char fold(char character)
{
    if (character >= 'A' && character <= 'Z')
        return (char)(character - 'A' + 'a');
    if ((character >= 'a' && character <= 'z') || (character >= '0' && character <= '9') ||
        (unsigned char)character >= 0x80)
        return character;
    return 0;
}

size_t words_split(const char *text, struct token *tokens, size_t limit)
{
    size_t count = 0;

    for (size_t at = 0; text && text[at] && count < limit;) {
        struct token *token = &tokens[count];
        size_t kept = 0;

        token->start = at;
        for (char folded; (folded = fold(text[at])) != 0; at++)
            if (kept + 1 < WORD_SIZE)
                token->text[kept++] = folded;
        token->text[kept] = '\0';
        token->length = at - token->start;
        if (kept > 0)
            count++;
        else
            at++;
    }
    return count;
}

bool words_is_form_of(const char *form, const char *base)
{
    size_t length = strlen(base);

    if (strncmp(form, base, length) != 0)
        return false;
    for (size_t i = 0; form[length] && length >= LEAST_STEM && i < COUNT_OF(endings); i++)
        if (strcmp(form + length, endings[i]) == 0)
            return length > LEAST_STEM || i == 0;
    return form[length] == '\0';
}

static struct word *intern(struct words *words, const char *text)
{
    struct word *word = strmap_get(&words->by_text, text);

    if (!word) {
        word = arena_alloc(&words->arena, sizeof *word);
        word->text = arena_strdup(&words->arena, text);
        strmap_put(&words->by_text, word->text, word);
        vec_push(&words->all, word);
    }
    return word;
}

static void add_phrase(struct words *words, const char *text, struct meaning *meaning)
{
    struct token tokens[PHRASE_WORDS];
    struct phrase *phrase = arena_alloc(&words->arena, sizeof *phrase);

    phrase->count = words_split(text, tokens, PHRASE_WORDS);
    phrase->meaning = meaning;
    for (size_t i = 0; i < phrase->count; i++)
        phrase->words[i] = arena_strdup(&words->arena, tokens[i].text);
    if (phrase->count > 0) {
        struct word *first = intern(words, phrase->words[0]);

        phrase->next = first->phrases;
        first->phrases = phrase;
        first->phrases_known = true;
    }
}

void words_init(struct words *words)
{
    json_t *rows = json_loads(embedded_text("events/synonyms.json"), 0, NULL);

    *words = (struct words){0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        struct meaning *meaning = arena_alloc(&words->arena, sizeof *meaning);

        vec_push(&words->meanings, meaning);
        for (size_t k = 0; k < json_array_size(row); k++)
            add_phrase(words, json_string_value(json_array_get(row, k)), meaning);
    }
    json_decref(rows);
}

static void free_places(struct places *places)
{
    vec_free(&places->in_names);
    vec_free(&places->in_prose);
}

void words_free(struct words *words)
{
    vec_each(word, &words->all)
        free_places(&(*word)->places);
    vec_each(meaning, &words->meanings)
        free_places(&(*meaning)->places);
    vec_free(&words->all);
    vec_free(&words->meanings);
    strmap_free(&words->by_text);
    arena_free(&words->arena);
}

/* "mispredicted" starts the phrases that "mispredict" does. */
static struct phrase *phrases_of(const struct words *words, const char *form)
{
    char stem[WORD_SIZE];
    size_t length = strlen(form);
    const size_t longest_ending = sizeof "ions" - 1;

    text_copy(stem, sizeof stem, form);
    for (size_t cut = 0; cut <= longest_ending && cut < length; cut++) {
        stem[length - cut] = '\0';

        const struct word *word = strmap_get(&words->by_text, stem);

        if (word && word->phrases && words_is_form_of(form, word->phrases->words[0]))
            return word->phrases;
    }
    return NULL;
}

static bool continues(const struct phrase *phrase, const struct token *tokens, size_t count)
{
    for (size_t i = 1; i < phrase->count; i++)
        if (i >= count || !words_is_form_of(tokens[i].text, phrase->words[i]))
            return false;
    return true;
}

const struct phrase *words_find_phrase(const struct words *words, const struct token *tokens,
                                       size_t count, const struct meaning *meaning)
{
    const struct phrase *longest = NULL;

    for (const struct phrase *phrase = phrases_of(words, tokens->text); phrase;
         phrase = phrase->next)
        if ((!meaning || phrase->meaning == meaning) && continues(phrase, tokens, count) &&
            (!longest || phrase->count > longest->count))
            longest = phrase;
    return longest;
}

static void note(struct places *places, bool is_name, uint32_t place)
{
    struct place_list *list = is_name ? &places->in_names : &places->in_prose;

    if (list->count == 0 || list->items[list->count - 1] != place)
        vec_push(list, place);
}

void words_index(struct words *words, const char *text, bool is_name, uint32_t place)
{
    struct token tokens[WORDS_LIMIT];
    size_t count = words_split(text, tokens, WORDS_LIMIT);

    for (size_t i = 0; i < count; i++) {
        struct word *word = intern(words, tokens[i].text);

        note(&word->places, is_name, place);
        if (!word->phrases_known) {
            word->phrases = phrases_of(words, word->text);
            word->phrases_known = true;
        }
        for (const struct phrase *phrase = word->phrases; phrase; phrase = phrase->next)
            if (continues(phrase, tokens + i, count - i))
                note(&phrase->meaning->places, is_name, place);
    }
}
