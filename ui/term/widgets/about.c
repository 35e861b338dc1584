#include "term/widgets/about.h"

#include "catalog/details.h"
#include "formula/lexer.h"
#include "term/app/watching.h"

enum state about_state(const struct app *app, const struct entry *entry)
{
    if (!app->replay)
        return entry->state;
    return replay_has_entry(app->replay, entry) ? STATE_AVAILABLE : STATE_MISSING_EVENT;
}

void about_inputs(const struct app *app, const struct watch *watch, const struct aggr_group *group,
                  struct document *text)
{
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    for (size_t i = 0; watch->kind == KIND_METRIC && app_has_numbers(app) &&
                       i < watch->value_input_count && i < WATCH_INPUT_LIMIT;
         i++) {
        struct event *input = &watch->inputs.items[i];
        const struct watch alone = {
            .kind = KIND_EVENT, .unit = input->unit, .inputs = {input, 1, 0}};
        const struct value value =
            evaluator_input(&evaluator, i, group, results_shown_frame(app->results));
        char figure[FIGURE_SIZE];
        document_addf(text, i ? "" : "Inputs", figure_style(value), "%s  %s", input->name,
                      figure_long(figure, app->canvas.glyphs, &alone, value, AS_RATE));
    }
}

void about_formula(const char *label, const char *formula, struct document *text)
{
    char *spelling = formula_spell(formula);
    document_add(text, label, spelling, ROLE_PLAIN);
    free(spelling);
}

void about_watch(const struct app *app, const struct watch *watch, struct document *text)
{
    document_add(text, NULL, watch->description, ROLE_PLAIN);
    const struct value total = app_total(app, watch);
    document_add(text, NULL, total.reason, ROLE_WARN);
    document_add(text, NULL, app_reason(app, watch),
                 total.state == STATE_ESTIMATED ? ROLE_MUTED : ROLE_WARN);
    about_formula("Formula", watch->formula, text);
}

void about_entry(struct app *app, const struct entry *entry, bool in_full, struct document *text)
{
    const struct paragraphs paragraphs = details_paragraphs(&entry->definition);
    document_add(text, NULL, paragraphs.lead, ROLE_PLAIN);
    if (in_full && paragraphs.more) {
        document_add_gap(text);
        document_add(text, NULL, paragraphs.more, ROLE_PLAIN);
    }
    if (in_full)
        document_add_gap(text);
    if (about_state(app, entry) != STATE_AVAILABLE)
        document_add(text, "Why not",
                     app->replay ? "the file has no readings of it" : entry->reason, ROLE_WARN);

    const struct watch *watch = watching_find(app, entry);
    if (watch)
        about_inputs(app, watch, results_all(app->results), text);
    AUTO_FREE(details) details = {0};
    details_collect(app_catalog(app), entry, &details);
    if (in_full)
        details_collect_fields(app_catalog(app), entry, &details);
    vec_each(detail, &details)
        document_add(text, detail->label, detail->text, ROLE_PLAIN);
    if (!in_full)
        document_add(text, NULL, paragraphs.more, ROLE_MUTED);
}
