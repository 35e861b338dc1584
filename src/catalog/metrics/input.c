#include "catalog/metrics/input.h"

#include "base/text.h"
#include "catalog/metrics/literal.h"
#include "catalog/resolve.h"

/* As many typing mistakes as a name that is offered instead can be away. */
enum {
    NEAR_EDITS = 2
};

/* Whether the identifier ends in the modifier R, which asks for a latency and not a count. */
static bool wants_latency(const char *identifier)
{
    return text_ends_with(identifier, ":R") || text_ends_with(identifier, "@R");
}

static bool look_up(const struct expansion *expansion, const char *identifier,
                    const char *core_type, struct event *event, struct error *err)
{
    size_t length = strlen(identifier);
    if (wants_latency(identifier))
        length -= identifier[length - 2] == ':' ? 2 : 1;
    char *name = mem_strndup(identifier, length);
    const struct metric_context *context = expansion->context;
    const bool found = context->find_event
                           ? context->find_event(context->data, name, core_type, event, err)
                           : resolve_identifier(expansion->catalog, name, core_type, event, err);
    free(name);
    return found;
}

/* A cause that lies with the machine or the user's rights is the metric's too. */
static enum state state_for_metric(enum state state)
{
    const bool passes = state == STATE_NO_PMU || state == STATE_NO_PERMISSION ||
                        state == STATE_NOT_AUTHORIZED || state == STATE_DISABLED_BY_CPUID ||
                        state == STATE_OTHER_CPU;
    return passes ? state : STATE_MISSING_EVENT;
}

/* Only sampling measures a retirement latency, so the catalog's mean stands in. */
static void take_latency(const struct expansion *expansion, struct metric_input *input)
{
    struct entry_list found = {0};
    if (input->event.canonical)
        catalog_find(expansion->catalog, input->event.canonical, &found);
    vec_each(item, &found) {
        const struct definition *definition = &(*item)->definition;
        if (definition->kind == KIND_EVENT && definition->event.retire_latency > 0 &&
            text_equal((*item)->core_type, input->event.core_type))
            input->operand = operand_constant(definition->event.retire_latency);
    }
    vec_free(&found);
    if (input->operand.kind != OPERAND_CONSTANT && input->event.state != STATE_OTHER_CPU &&
        input->event.state != STATE_NO_PMU)
        event_refuse(&input->event, STATE_SAMPLING_ONLY,
                     "only sampling measures a retirement latency, and the catalog gives no mean");
    free(input->event.name);
    input->event.name = mem_strdup(input->identifier);
}

/* The formula's msr@aperf@ is msr/aperf/ everywhere else. */
static const char *as_event(struct expansion *expansion, const char *identifier)
{
    char *name = arena_strdup(&expansion->arena, identifier);
    for (char *at = name; (at = strchr(at, '@')) != NULL;)
        *at = '/';
    return name;
}

static void resolve_input(struct expansion *expansion, struct metric_input *input)
{
    struct event *event = &input->event;
    struct error err;
    if (!look_up(expansion, input->identifier, expansion->core_type, event, &err)) {
        input->failure = arena_strdup(&expansion->arena, err.text);
        *event = (struct event){.name = mem_strdup(input->identifier), .scale = 1};
        event_refuse(event, STATE_MISSING_EVENT, "%s",
                     expansion->context->find_event ? err.text : "no such event is known here");
    } else if (wants_latency(input->identifier)) {
        take_latency(expansion, input);
    } else if (event->per_core && !expansion->context->find_event) {
        input->failure = "percore has no meaning in a formula; group its rows with --per-core";
        event_refuse(event, STATE_UNSUPPORTED, "%s", input->failure);
    } else if (event->is_clock && event->mode != MODE_ALL && !expansion->context->find_event) {
        event_refuse(
            event, STATE_UNSUPPORTED,
            "the kernel's clocks run through user and kernel mode alike; leave out the modifier");
    }
    if (event->state != STATE_AVAILABLE && input->operand.kind != OPERAND_CONSTANT)
        input->obstacle = (struct obstacle){
            state_for_metric(event->state),
            arena_printf(&expansion->arena, "needs %s: %s", as_event(expansion, input->identifier),
                         event->reason ? event->reason : state_label(event->state))};
}

static const char *with_index(struct expansion *expansion, const char *identifier)
{
    AUTO_FREE(strbuf) text = {0};
    for (const char *c = identifier; *c; c++) {
        if (*c == '?')
            strbuf_addf(&text, "%u", expansion->index);
        else
            strbuf_add_char(&text, *c);
    }
    const char *numbered = arena_strdup(&expansion->arena, strbuf_text(&text));
    expansion->indexed = true;
    return numbered;
}

struct metric_input *input_find(struct expansion *expansion, const char *identifier)
{
    if (strstr(identifier, "=?"))
        identifier = with_index(expansion, identifier);
    struct metric_input *input = strmap_get(&expansion->identifiers, identifier);
    if (input)
        return input;
    input = arena_alloc(&expansion->arena, sizeof *input);
    *input = (struct metric_input){.identifier = arena_strdup(&expansion->arena, identifier),
                                   .operand.kind = OPERAND_UNKNOWN,
                                   .earlier = expansion->last_input};
    expansion->last_input = input;
    resolve_input(expansion, input);
    strmap_put(&expansion->identifiers, input->identifier, input);
    return input;
}

static bool same_input(const struct event *a, const struct event *b)
{
    if (a->state != b->state || !text_equal(a->core_type, b->core_type))
        return false;
    if (a->state != STATE_AVAILABLE || a->parts.count == 0)
        return text_equal_any_case(a->name, b->name);
    return a->scale == b->scale && a->is_level == b->is_level && event_same_counter(a, b);
}

struct operand input_use(struct expansion *expansion, struct metric_input *input)
{
    expansion_meet(expansion, input->obstacle);
    expansion->provisional = expansion->provisional || input->event.provisional;
    if (input->operand.kind != OPERAND_UNKNOWN || expansion->builder.only_folds)
        return input->operand;
    struct event_list *inputs = &expansion->inputs;
    size_t index = 0;
    while (index < inputs->count && !same_input(&inputs->items[index], &input->event))
        index++;
    if (index == inputs->count)
        event_copy(vec_add(inputs), &input->event);
    input->operand = (struct operand){.kind = OPERAND_INPUT, .index = index};
    return input->operand;
}

struct operand input_source_count(struct expansion *expansion, const struct metric_input *input)
{
    expansion->counts_units = true;
    if (input->event.parts.count > 0)
        return operand_constant((double)input->event.parts.count);
    expansion_meet(expansion, input->obstacle);
    return (struct operand){.kind = OPERAND_UNKNOWN};
}

bool input_aggr_nr(struct expansion *expansion, const struct metric_input *input,
                   struct operand *result, struct error *err)
{
    const struct event *event = &input->event;
    *result = (struct operand){.kind = OPERAND_UNKNOWN};
    expansion_meet(expansion, input->obstacle);
    if (event->state != STATE_AVAILABLE)
        return true;
    if (expansion->context->find_event || event->core_type) {
        expansion_block(expansion, STATE_UNSUPPORTED, "needs aggr_nr(%s), which is not known %s",
                        input->identifier,
                        event->core_type ? "for one core type of several" : "in a replay");
        return true;
    }
    if (event->class != PMU_UNCORE) {
        *result = operand_constant(1);
        return !expansion->context->counts_cpus ||
               literal_value(expansion, "num_cpus_online", result, err);
    }
    expansion->counts_units = true;
    size_t counters = 0;
    vec_each(part, &event->parts)
        counters += cpuset_count(&part->pmu->cpus);
    const struct operand factors[OPERAND_LIMIT] = {operand_constant((double)counters),
                                                   operand_row_share(SHARE_OF_SOCKETS)};
    return builder_apply(&expansion->builder, OP_MULTIPLY, factors, result, err);
}

/* Rights do not change what a machine has, and another CPU is browsed as it would be. */
bool input_is_present(const struct metric_input *input)
{
    const enum state state = input->event.state;
    return state == STATE_AVAILABLE || state == STATE_NO_PERMISSION || state == STATE_OTHER_CPU;
}

bool input_exists_anywhere(const struct expansion *expansion, const char *identifier)
{
    struct event event = {0};
    struct error ignored;
    const bool exists =
        look_up(expansion, identifier, expansion->core_type, &event, &ignored) ||
        (expansion->core_type && look_up(expansion, identifier, NULL, &event, &ignored));
    if (exists)
        event_free(&event);
    return exists;
}

static const char *nearest_user_metric(struct expansion *expansion, const char *name)
{
    const struct strlist *list = expansion->context->user_metrics;
    for (size_t i = 0; list && i < list->count; i++) {
        const char *text = list->items[i];
        const char *other = arena_strndup(&expansion->arena, text, strcspn(text, "="));
        if (strlen(name) > 2 * NEAR_EDITS && text_distance(name, other, NEAR_EDITS) <= NEAR_EDITS)
            return other;
    }
    return NULL;
}

bool input_fail_unknown(struct expansion *expansion, const struct metric_input *input,
                        struct error *err)
{
    const char *name = input->identifier;
    const char *own = nearest_user_metric(expansion, name);
    if (own)
        return error_usage(err, "unknown name '%s'; did you mean %s?", name, own);

    /* Where a known name has a wrong term or modifier, the resolver knows the cause. */
    const char *base = arena_strndup(&expansion->arena, name, strcspn(name, ":"));
    if (expansion->context->find_event || strchr(name, '@') ||
        (strchr(name, ':') && input_exists_anywhere(expansion, base)))
        return error_usage(err, "%s", input->failure);
    return catalog_unknown_name(expansion->catalog, "event", name, err);
}
