#include "catalog/search/questions.h"

#include "base/files/embedded.h"
#include "base/json.h"

/* Adds the first of the names that will do, once for each core type. */
static void add_first(const struct catalog *catalog, const char *alternatives, bool must_count,
                      struct entry_list *answers)
{
    const size_t before = answers->count;
    AUTO_FREE(strlist) names = {0};

    strlist_split(&names, alternatives, " ");
    for (size_t i = 0; i < names.count && answers->count == before; i++) {
        (void)catalog_find(catalog, names.items[i], answers);
        for (size_t k = answers->count; must_count && k-- > before;)
            if (answers->items[k]->state != STATE_AVAILABLE)
                vec_remove(answers, k);
    }
}

static void add_answers(const struct catalog *catalog, const json_t *rows,
                        struct question *question)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *alternatives = json_string_value(json_array_get(rows, i));
        const size_t before = question->answers.count;

        add_first(catalog, alternatives, true, &question->answers);
        if (question->answers.count == before)
            add_first(catalog, alternatives, false, &question->idle);
    }
    if (question->answers.count == 0) {
        vec_free(&question->answers);
        question->answers = question->idle;
        question->idle = (struct entry_list){0};
    }
}

void questions_load(const struct catalog *catalog, struct questions *questions)
{
    json_t *rows = json_loads(embedded_text("events/search/questions.json"), 0, NULL);

    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *names = json_object_get(row, "Answers");
        struct question question = {0};

        add_answers(catalog, names, &question);
        if (question.answers.count == 0)
            continue;
        question.text = mem_strdup(json_member_text(row, "Question"));
        question.explanation = mem_strdup(json_member_text(row, "Explanation"));
        vec_push(questions, question);
    }
    json_decref(rows);
}

void questions_free(struct questions *questions)
{
    vec_each(question, questions) {
        free(question->text);
        free(question->explanation);
        vec_free(&question->answers);
        vec_free(&question->idle);
    }
    vec_free(questions);
}
