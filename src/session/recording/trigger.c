#include "session/recording/trigger.h"

#include "base/text.h"
#include "session/sources/source.h"

/* No metric can have this name. */
static const char own_name[] = "(trigger)";

static bool can_count(const struct selection *built, struct error *err)
{
    vec_each(watch, &built->watches) {
        if ((*watch)->state == STATE_AVAILABLE && !(*watch)->value_input_count)
            return error_usage(err, "it names no event or metric; try 'page-faults > 10000'");
        if ((*watch)->state == STATE_AVAILABLE)
            return true;
    }
    return error_set(err, "it could never hold: %s", built->watches.items[0]->reason);
}

bool trigger_build(const struct selection *selection, const char *formula,
                   struct watch_list *watches, struct error *err)
{
    static const char name[] = "when", lead[] = "metric when: ";
    struct selection built = selection_like(selection);
    built.context.as_shown = true;
    vec_each(definition, &selection->user_metrics)
        strlist_add(&built.user_metrics, *definition);
    const bool is_fine = selection_add(&built, name, formula, err) && can_count(&built, err);
    for (size_t i = 0; is_fine && i < built.watches.count; i++) {
        struct watch *watch = built.watches.items[i];
        free(watch->name);
        watch->name = mem_strdup(own_name);
        vec_push(watches, watch);
    }
    built.watches.count = is_fine ? 0 : built.watches.count;
    selection_free(&built);
    if (is_fine)
        return true;
    if (text_starts_with(err->text, lead))
        memmove(err->text, err->text + strlen(lead), strlen(err->text + strlen(lead)) + 1);
    return error_prefix(err, "the trigger");
}

bool trigger_owns(const struct watch *watch)
{
    return text_equal(watch->name, own_name);
}

void trigger_set(struct trigger *trigger, const char *formula, struct trigger_rows rows)
{
    char *copy = mem_strdup(formula);
    free(trigger->formula);
    *trigger = (struct trigger){.formula = copy, .rows = rows};
}

void trigger_free(struct trigger *trigger)
{
    trigger_set(trigger, NULL, trigger->rows);
}

/* Rising, so that the greatest of all rows is the frame's. */
enum answer {
    UNKNOWN,
    FAILS,
    HOLDS
};

static enum answer with_value(enum answer so_far, struct value value)
{
    if (!state_has_value(value.state) || value.state == STATE_SUSPECT || so_far == HOLDS)
        return so_far;
    return operation_holds(value.number) ? HOLDS : FAILS;
}

static enum answer with_watch(enum answer answer, const struct trigger_rows *rows,
                              struct results *results, const struct watch *watch)
{
    const struct history *history = results_history(results);
    struct task_totals *tasks = results_tasks(results);
    struct evaluator evaluator;
    evaluator_bind(&evaluator, history, watch);
    if (rows->are_tasks && tasks->has_tasks && !evaluator_unattributed_reason(tasks, watch)) {
        task_totals_gather(tasks, rows->tasks_by, true);
        vec_each(row, &tasks->rows)
            answer = with_value(answer, evaluator_share(&evaluator, tasks, row, false));
        return answer;
    }
    const bool is_split = !rows->are_tasks && results_offer(results, rows->by);
    vec_each(group, results_rows(results, watch, is_split ? rows->by : BY_ALL))
        answer = with_value(answer, evaluator_read(&evaluator, group, history->frame_count - 1));
    return answer;
}

void trigger_check(struct trigger *trigger, const struct frame_source *source, struct frame *frame)
{
    if (!trigger->formula)
        return;
    enum answer answer = UNKNOWN;
    vec_each(watch, &source->selection.view_watches) {
        if (trigger_owns(*watch))
            answer = with_watch(answer, &trigger->rows, source->results, *watch);
    }
    frame->is_triggered = answer == HOLDS;
    frame->is_firing = answer == HOLDS && !trigger->holds;
    trigger->holds = answer == UNKNOWN ? trigger->holds : answer == HOLDS;
}
