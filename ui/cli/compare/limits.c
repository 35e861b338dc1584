#include "cli/compare/limits.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/compare/table.h"
#include "cli/output/console.h"

static bool parse(struct limit *limit, const char *text, struct error *err)
{
    const char *equals = strrchr(text, '='), *unit = "";
    const char *change = equals ? equals + 1 + strspn(equals + 1, " ") : "";
    char *name = mem_strndup(text, equals ? (size_t)(equals - text) : 0);
    *limit = (struct limit){text, mem_strdup(text_trim(name)), .is_upper = *change == '+'};
    free(name);
    const bool has_sign =
        (*change == '+' || *change == '-') && change[1] && strchr("0123456789.", change[1]);
    const double percent = has_sign ? number_parse_scale(change + 1, &unit) : 0;
    limit->ratio = 1 + (limit->is_upper ? percent : -percent) / 100;
    return (*limit->name && text_equal(unit + strspn(unit, " "), "%") && limit->ratio > 0) ||
           error_usage(err,
                       "--limit takes a name, a sign and a percentage, such as faults=+5%% or "
                       "ipc=-2.5%%, not '%s'",
                       text);
}

bool limits_parse(struct limits *limits, const struct strlist *texts, struct error *err)
{
    vec_each(text, texts) {
        if (!parse(vec_add(limits), *text, err))
            return false;
    }
    return true;
}

/* Under any of its names, so that "faults" finds "page-faults". */
static bool names(const struct limit *limit, const struct selection *selection,
                  const struct watch *watch)
{
    struct entry_list entries = {0};
    catalog_find(catalogs_at_hand(selection_catalogs(selection)), limit->name, &entries);
    bool is_named = text_equal_any_case(watch->name, limit->name) ||
                    text_equal_any_case(selection_choice_of(selection, watch), limit->name);
    vec_each(entry, &entries)
        is_named |= watch_is_entry(watch, *entry);
    vec_free(&entries);
    return is_named;
}

bool limits_select(const struct limits *limits, struct selection *selection, struct error *err)
{
    vec_each(limit, limits) {
        bool is_selected = false;
        vec_each(watch, selection_watches(selection))
            is_selected |= names(limit, selection, *watch);
        if (!is_selected && !selection_add(selection, limit->name, NULL, err))
            return error_prefix(err, "--limit %s", limit->text);
    }
    return true;
}

bool limits_bind(struct limits *limits, const struct selection *selection, struct error *err)
{
    vec_each(limit, limits) {
        for (size_t i = 0; i < selection_watches(selection)->count; i++) {
            const struct watch *watch = selection_watches(selection)->items[i];
            if (watch->state == STATE_AVAILABLE && names(limit, selection, watch))
                vec_push(&limit->measures, i);
        }
        if (!limit->measures.count)
            return error_set(err, "--limit %s cannot be judged, since %s cannot count here",
                             limit->text, limit->name);
    }
    return true;
}

static void say_passed(const struct limit *limit, const char *command,
                       const struct comparison_row *row)
{
    AUTO_FREE(strbuf) change = {0};
    compare_add_change(&change, row->change.ratio);
    console_say("past --limit %s: %s %s %s with: %s", limit->text, row->measure->name,
                isinf(row->change.ratio) ? "rose" : "is", strbuf_text(&change), command);
}

static int judge(const struct limit *limit, const struct comparison *comparison, size_t command)
{
    /* A change of exactly the limit is within it, however its logarithm was rounded. */
    const double rounding = 1e-12;
    bool is_judged = false, is_past = false;
    vec_each(measure, &limit->measures) {
        const struct comparison_row row = comparison_row(comparison, *measure, command);
        is_judged |= !isnan(row.change.low);
        if (limit->is_upper ? row.change.low > limit->ratio + rounding
                            : row.change.high < limit->ratio - rounding) {
            is_past = true;
            say_passed(limit, comparison->commands[command], &row);
        }
    }
    if (!is_judged)
        console_say(
            "--limit %s cannot be judged, since fewer than %d rounds have a whole value for: %s",
            limit->text, RUNS_LEAST_ROUNDS, comparison->commands[command]);
    return is_past ? EXIT_PAST_LIMIT : is_judged ? EXIT_SUCCESS : EXIT_FAILURE;
}

int limits_judge(const struct limits *limits, const struct comparison *comparison)
{
    int worst = EXIT_SUCCESS;
    vec_each(limit, limits) {
        for (size_t command = 1; command < comparison->command_count; command++) {
            const int status = judge(limit, comparison, command);
            worst = status > worst ? status : worst;
        }
    }
    return worst;
}

void limits_free(struct limits *limits)
{
    vec_each(limit, limits) {
        free(limit->name);
        vec_free(&limit->measures);
    }
    vec_free(limits);
}
