#include "stats/watch.h"

#include "base/text.h"
#include "event/cpu_account.h"

struct watch *watch_from_event(struct event *event)
{
    struct watch *watch = mem_alloc(sizeof(*watch));
    *watch = (struct watch){
        .kind = KIND_EVENT,
        .name = mem_strdup(event->name),
        .core_type = mem_strdup(event->core_type),
        .description = mem_strdup(event->description),
        .unit = text_is_empty(event->unit) ? NULL : mem_strdup(event->unit),
        .scale = event->scale,
        .state = event->state,
        .reason = mem_strdup(event->reason),
        .value_input_count = 1,
    };
    *vec_add(&watch->inputs) = *event;
    *event = (struct event){0};
    return watch;
}

struct watch *watch_from_metric(struct metric *metric)
{
    struct watch *watch = mem_alloc(sizeof(*watch));
    *watch = (struct watch){
        .kind = KIND_METRIC,
        .name = metric->name,
        .core_type = metric->core_type,
        .description = metric->description,
        .unit = metric->unit,
        .scale = metric->scale,
        .state = metric->state,
        .reason = metric->reason,
        .inputs = metric->inputs,
        .value_input_count = metric->value_input_count,
        .formula = metric->formula,
        .program = metric->program,
        .threshold = metric->threshold,
        .low_is_bad = metric->low_is_bad,
        .ungrouped = metric->ungrouped,
        .counts_units = metric->counts_units,
    };
    *metric = (struct metric){0};
    if (watch->inputs.count > WATCH_INPUT_LIMIT)
        watch_refuse(watch, STATE_UNSUPPORTED, "it needs %zu events, and the limit is %d",
                     watch->inputs.count, WATCH_INPUT_LIMIT);
    return watch;
}

struct watch *watch_from_unknown(const char *name, const char *formula, const char *reason)
{
    struct watch *watch = mem_alloc(sizeof(*watch));
    *watch = (struct watch){
        .kind = formula ? KIND_METRIC : KIND_EVENT,
        .name = mem_strdup(name),
        .formula = mem_strdup(formula),
        .is_users = formula != NULL,
        .scale = 1,
        .state = STATE_MISSING_EVENT,
        .reason = mem_strdup(reason),
    };
    return watch;
}

void watch_refuse(struct watch *watch, enum state state, const char *format, ...)
{
    char *reason = mem_print_arguments(format);
    free(watch->reason);
    watch->reason = reason;
    watch->state = state;
}

void watch_refuse_input(struct watch *watch, size_t input, enum state state, const char *reason)
{
    if (watch->kind == KIND_EVENT)
        watch_refuse(watch, state, "%s", reason);
    else
        watch_refuse(watch, state, "it needs %s: %s", watch->inputs.items[input].name, reason);
}

static unsigned braces_of(const struct watch *watch)
{
    return watch->kind == KIND_EVENT && watch->inputs.count ? watch->inputs.items[0].group : 0;
}

bool watch_in_same_braces(const struct watch *a, const struct watch *b)
{
    return a->choice == b->choice && braces_of(a) && braces_of(a) == braces_of(b) &&
           text_equal(watch_pmu(a), watch_pmu(b));
}

bool watch_is_entry(const struct watch *watch, const struct entry *entry)
{
    const struct definition *definition = &entry->definition;
    if (watch->kind != definition->kind || watch->is_users || watch_filter(watch) ||
        !text_equal(watch->core_type, entry->core_type))
        return false;
    if (watch->kind == KIND_METRIC)
        return text_equal_any_case(watch->name, definition->name) ||
               text_list_has(definition->aliases, ',', watch->name);
    const struct event *event = watch->inputs.items;
    return watch->inputs.count && event->mode == MODE_ALL && event->canonical &&
           (text_equal(event->canonical, definition->name) ||
            text_list_has(definition->aliases, ',', event->canonical));
}

bool watch_reads_accounts(const struct watch *watch)
{
    for (size_t i = 0; i < watch->value_input_count; i++) {
        if (cpu_account_named(watch->inputs.items[i].canonical) != CPU_ACCOUNT_NONE)
            return true;
    }
    return false;
}

bool watch_is_uncore(const struct watch *watch)
{
    for (size_t i = 0; i < watch->value_input_count; i++) {
        if (event_is_uncore(&watch->inputs.items[i]))
            return true;
    }
    return false;
}

enum group_by watch_finest_rows(const struct watch *watch)
{
    enum group_by finest = BY_AGGR_ID;
    for (size_t i = 0; i < watch->value_input_count; i++) {
        const struct event *input = &watch->inputs.items[i];
        if (input->per_core && (input->units || !event_is_uncore(input)))
            finest = BY_CORE;
        else if (event_is_uncore(input) && !input->units)
            return BY_SOCKET;
        /* Which CPUs a unit serves is not known, so only those of its own kind can go with it. */
        for (size_t k = 0; input->units && !input->per_core && k < watch->value_input_count; k++) {
            if (watch->inputs.items[k].units != input->units)
                return BY_SOCKET;
        }
    }
    return finest;
}

bool watch_is_count(const struct watch *watch)
{
    return watch->kind == KIND_EVENT && !(watch->inputs.count && watch->inputs.items[0].is_level);
}

void watch_free(struct watch *watch)
{
    free(watch->name);
    free(watch->core_type);
    free(watch->instance);
    free(watch->node.title);
    grouping_free(&watch->instance_rows);
    free(watch->description);
    free(watch->unit);
    free(watch->reason);
    event_list_free(&watch->inputs);
    free(watch->formula);
    program_free(watch->program);
    program_free(watch->threshold);
    free(watch->counters);
    free(watch->baseline.sums);
    free(watch->paused_baseline.sums);
    free(watch);
}
