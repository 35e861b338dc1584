#include "catalog/search/vocabulary.h"

#include "base/files/embedded.h"
#include "base/files/file.h"
#include "base/json.h"

const struct word *vocabulary_key(const struct word *stem)
{
    return stem && stem->meaning ? stem->meaning : stem;
}

static void load_words(struct vocabulary *vocabulary, struct dictionary *dictionary)
{
    json_t *file = json_loads(embedded_text("events/search/words.json"), 0, NULL);
    const json_t *rows = json_object_get(file, "Synonyms");

    for (size_t i = 0; i < json_array_size(rows); i++)
        dictionary_add_synonyms(dictionary, json_string_value(json_array_get(rows, i)));
    for (struct text_word word = {0}; words_next(json_member_text(file, "Fillers"), &word);)
        dictionary_add(dictionary, word.text)->is_filler = true;
    for (struct text_word word = {0}; words_next(json_member_text(file, "Vague"), &word);)
        dictionary_add(dictionary, word.text)->stem->is_vague = true;
    strlist_split(&vocabulary->qualifiers, json_member_text(file, "Qualifiers"), " ");
    json_decref(file);
}

/* In "l3 miss, memory/dram access" a comma ends an ask, and a slash joins the words of a choice. */
static struct ask_words read_asks(struct dictionary *dictionary, const char *text)
{
    struct ask_words asks = {0};

    for (struct text_word word = {0}; words_next(text, &word);)
        asks.count++;

    struct ask_word *next = arena_alloc(&dictionary->arena, asks.count * sizeof *next);

    asks.items = next;
    for (struct text_word word = {0}; words_next(text, &word);)
        *next++ = (struct ask_word){
            .key = vocabulary_key(dictionary_add(dictionary, word.text)->stem),
            .ends_choice = text[word.end] != '/',
            .ends_ask = text[word.end] == ',' || text[word.end] == '\0',
        };
    return asks;
}

static void load_subjects(struct vocabulary *vocabulary, struct dictionary *dictionary,
                          const char *name)
{
    json_t *rows = json_loads(embedded_text(PATH_OF("events/search/subjects/%s", name)), 0, NULL);

    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        struct search_subject *subject = vec_add(&vocabulary->subjects);

        subject->asks = read_asks(dictionary, json_member_text(row, "Ask"));
        subject->with = read_asks(dictionary, json_member_text(row, "With"));
        subject->answers = arena_strdup(&dictionary->arena, json_member_text(row, "Answers"));
        subject->words = arena_strdup(&dictionary->arena, json_member_text(row, "Words"));
    }
    json_decref(rows);
}

void vocabulary_load(struct vocabulary *vocabulary, struct dictionary *dictionary)
{
    AUTO_FREE(strlist) files = {0};

    *vocabulary = (struct vocabulary){0};
    load_words(vocabulary, dictionary);
    embedded_list("events/search/subjects", &files);
    vec_each(name, &files)
        load_subjects(vocabulary, dictionary, *name);
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    vec_free(&vocabulary->subjects);
    strlist_free(&vocabulary->qualifiers);
}

/* Stops at the first: looking up every answer of every subject would slow the start. */
static bool has_answer(const struct search_subject *subject, const struct catalog *catalog)
{
    struct entry_list found = {0};

    for (const char *rest = subject->answers; *rest && found.count == 0;) {
        const size_t length = strcspn(rest, " ");
        char *name = mem_strndup(rest, length);

        (void)catalog_find(catalog, name, &found);
        free(name);
        rest += length + strspn(rest + length, " ");
    }

    const bool any = found.count > 0;

    vec_free(&found);
    return any;
}

void vocabulary_keep_answered(struct vocabulary *vocabulary, const struct catalog *catalog)
{
    size_t kept = 0;

    vec_each(subject, &vocabulary->subjects)
        if (subject->words || has_answer(subject, catalog))
            vocabulary->subjects.items[kept++] = *subject;
    vocabulary->subjects.count = kept;
}

void subject_collect_answers(const struct search_subject *subject, const struct catalog *catalog,
                             struct entry_list *answers)
{
    AUTO_FREE(strlist) names = {0};

    strlist_split(&names, subject->answers, " ");
    vec_each(name, &names)
        (void)catalog_find(catalog, *name, answers);
}
