#include "catalog/metrics/expand.h"

#include <strings.h>

#include "base/number.h"
#include "base/text.h"
#include "catalog/metrics/input.h"
#include "catalog/metrics/literal.h"
#include "catalog/metrics/metric_group.h"

struct formula_scope {
    const struct subject *subject;
    bool is_threshold; /* there, the metric's own name is no cycle */
    unsigned depth;
    struct formula_scope *outer;
};

/* A metric that has been expanded. Several sources can use one name. */
struct reference {
    const struct entry *entry;
    struct operand operand;
    struct obstacle obstacle;
    struct reference *namesake;
};

static bool same_subject(const struct subject *a, const struct subject *b)
{
    return a->entry == b->entry && (a->entry || text_equal(a->name, b->name));
}

static struct subject subject_of(const struct entry *entry)
{
    return (struct subject){entry->definition.name, entry->definition.metric.formula, entry};
}

struct subject subject_in_use(const struct catalog *catalog, const struct entry *entry)
{
    return subject_of(metric_in_use(catalog, entry));
}

static bool serves_core_type(const struct expansion *expansion, const struct entry *entry)
{
    return entry->definition.kind == KIND_METRIC &&
           (!entry->core_type || !expansion->core_type ||
            text_equal(entry->core_type, expansion->core_type));
}

/* Among the metrics of the referrer's own source, one of its own Unit is the best. */
static const struct entry *find_sibling(const struct expansion *expansion,
                                        const struct entry *referrer, const char *name)
{
    struct entry_list found = {0};
    catalog_find_metrics(expansion->catalog, name, &found);
    const char *unit = referrer->definition.pmu;
    const struct entry *best = NULL;
    vec_each(item, &found) {
        const struct definition *definition = &(*item)->definition;
        if (definition->source == referrer->definition.source &&
            serves_core_type(expansion, *item) &&
            (!best ||
             (!text_equal(best->definition.pmu, unit) && text_equal(definition->pmu, unit))))
            best = *item;
    }
    vec_free(&found);
    return best;
}

/* The metric that the name means to a user; with `any_core_type`, even another core type's. */
static const struct entry *find_listed(const struct expansion *expansion, const char *name,
                                       bool any_core_type)
{
    struct entry_list found = {0};
    catalog_find(expansion->catalog, name, &found);
    const struct entry *best = NULL;
    vec_each(item, &found)
        if (!best && (any_core_type ? (*item)->definition.kind == KIND_METRIC
                                    : serves_core_type(expansion, *item)))
            best = *item;
    vec_free(&found);
    return best;
}

static bool find_user_metric(struct expansion *expansion, const char *name, bool any_case,
                             struct subject *found)
{
    /* The formula being defined need not be in the list yet. */
    for (const struct formula_scope *scope = expansion->scope; scope; scope = scope->outer)
        if (!scope->subject->entry && text_equal(scope->subject->name, name)) {
            *found = *scope->subject;
            return true;
        }
    const struct strlist *list = expansion->context->user_metrics;
    const size_t length = strlen(name);
    for (size_t i = list ? list->count : 0; i-- > 0;) {
        const char *text = list->items[i];
        if ((any_case ? strncasecmp(text, name, length) : strncmp(text, name, length)) == 0 &&
            text[length] == '=') {
            *found = (struct subject){arena_strndup(&expansion->arena, text, length),
                                      text + length + 1, NULL};
            return true;
        }
    }
    return false;
}

/* A metric that comes before any event of the name. */
static bool find_metric(struct expansion *expansion, const char *name, struct subject *found)
{
    const struct entry *referrer = expansion->scope->subject->entry;
    if (!referrer && find_user_metric(expansion, name, false, found))
        return true;
    const struct entry *entry =
        referrer ? find_sibling(expansion, referrer, name) : find_listed(expansion, name, false);
    if (entry)
        *found = referrer ? subject_of(entry) : subject_in_use(expansion->catalog, entry);
    return entry != NULL;
}

/* A metric that serves where no event has the name. No import can change a built-in formula. */
static bool find_distant_metric(struct expansion *expansion, const char *name,
                                struct subject *found)
{
    const struct entry *referrer = expansion->scope->subject->entry;
    if (!referrer)
        return find_user_metric(expansion, name, true, found);
    const struct entry *entry =
        referrer->definition.source == SOURCE_BUILTIN ? NULL : find_listed(expansion, name, false);
    if (entry)
        *found = subject_of(entry);
    return entry != NULL;
}

static bool is_duration(const char *name)
{
    return text_equal_any_case(name, "duration_time");
}

static bool knows_name(void *data, const char *name)
{
    struct expansion *expansion = data;
    struct subject subject;
    return is_duration(name) || find_user_metric(expansion, name, true, &subject) ||
           find_listed(expansion, name, true) || input_exists_anywhere(expansion, name);
}

/* What is missing from the quick catalog may be in the full one. */
static void note_absence(struct expansion *expansion)
{
    const struct entry *entry = expansion->scope->subject->entry;
    if ((!entry || entry->definition.source != SOURCE_BUILTIN) && !expansion->context->find_event &&
        catalog_is_quick(expansion->catalog))
        expansion->provisional = true;
}

static bool expand_formula(struct expansion *expansion, const struct subject *subject,
                           struct operand *result, struct error *err);

static bool expand_reference(struct expansion *expansion, const struct subject *subject,
                             struct operand *result, struct error *err)
{
    for (const struct formula_scope *scope = expansion->scope; scope; scope = scope->outer) {
        if (scope->is_threshold || !same_subject(scope->subject, subject))
            continue;
        /* In its own formula, a metric's name means the event of that name. */
        struct metric_input *event = input_find(expansion, subject->name);
        if (scope != expansion->scope || event->failure)
            return error_usage(err, "a cycle: %s refers to itself", subject->name);
        *result = input_use(expansion, event);
        return true;
    }
    if (expand_formula(expansion, subject, result, err))
        return true;
    /* A cause far down would be pushed out of the message by every place on the way. */
    if (strlen(err->text) < sizeof err->text / 4)
        error_prefix(err, "in %s", subject->name);
    return false;
}

static bool scale_as_shown(struct expansion *expansion, double scale, struct operand *value,
                           struct error *err)
{
    return !expansion->context->as_shown || expansion->scope->depth > 0 ||
           builder_apply(&expansion->builder, OP_MULTIPLY,
                         (const struct operand[]){*value, operand_constant(scale)}, value, err);
}

static bool expand_other_metric(struct expansion *expansion, const struct subject *subject,
                                struct operand *result, struct error *err)
{
    const char *unit = NULL;
    const char *scale = subject->entry ? subject->entry->definition.scale_unit : NULL;
    return expand_reference(expansion, subject, result, err) &&
           scale_as_shown(expansion, number_parse_scale(scale, &unit), result, err);
}

static bool expand_name(struct expansion *expansion, const char *name, struct operand *result,
                        struct error *err)
{
    struct subject subject;
    if (find_metric(expansion, name, &subject))
        return expand_other_metric(expansion, &subject, result, err);
    if (is_duration(name)) {
        *result = (struct operand){.kind = OPERAND_SECONDS};
        return true;
    }
    struct metric_input *input = input_find(expansion, name);
    if (input->failure) {
        if (find_distant_metric(expansion, name, &subject))
            return expand_other_metric(expansion, &subject, result, err);
        if (!expansion->scope->subject->entry && !knows_name(expansion, name))
            return input_fail_unknown(expansion, input, err);
        note_absence(expansion);
    }
    *result = input_use(expansion, input);
    return !input->event.is_clock || scale_as_shown(expansion, input->event.scale, result, err);
}

static bool give_meaning(void *data, enum word_kind kind, const char *name, struct operand *result,
                         struct error *err)
{
    struct expansion *expansion = data;
    if (kind == WORD_NAME)
        return expand_name(expansion, name, result, err);
    if (kind == WORD_LITERAL)
        return literal_value(expansion, name, result, err);
    if (kind == WORD_CPU_MATCHES) {
        *result = operand_constant(literal_cpu_matches(expansion, name));
        return true;
    }
    const struct metric_input *input = input_find(expansion, name);
    if (input->failure)
        note_absence(expansion);
    if (kind == WORD_HAS_EVENT) {
        *result = operand_constant(input_is_present(input));
        result->missing = input_is_present(input) ? NULL : input;
        return true;
    }
    if (input->failure && !expansion->scope->subject->entry && !knows_name(expansion, name))
        return input_fail_unknown(expansion, input, err);
    if (kind == WORD_AGGR_NR)
        return input_aggr_nr(expansion, input, result, err);
    *result = input_source_count(expansion, input);
    return true;
}

static bool expand_text(struct expansion *expansion, struct formula_scope *scope, const char *text,
                        struct operand *result, struct error *err)
{
    scope->outer = expansion->scope;
    scope->depth = scope->outer ? scope->outer->depth + 1 : 0;
    if (scope->depth > METRIC_REFERENCE_LIMIT)
        return error_usage(err, "metrics refer to each other too deeply; the limit is %d levels",
                           METRIC_REFERENCE_LIMIT);
    expansion->scope = scope;
    const struct known_names vocabulary = {knows_name, expansion};
    const struct compilation compilation = {&expansion->builder, give_meaning, expansion};
    AUTO_FREE(arena) nodes = {0};
    const struct node *tree =
        formula_parse(text ? text : "", scope->subject->entry ? NULL : &vocabulary, &nodes, err);
    const bool compiled = tree && formula_compile(&compilation, tree, result, err);
    expansion->scope = scope->outer;
    return compiled;
}

static const struct reference *recall(const struct expansion *expansion,
                                      const struct subject *subject)
{
    const struct reference *reference = strmap_get(&expansion->references, subject->name);
    while (reference && reference->entry != subject->entry)
        reference = reference->namesake;
    return reference;
}

static void remember(struct expansion *expansion, const struct subject *subject,
                     struct operand operand)
{
    struct reference *reference = arena_alloc(&expansion->arena, sizeof *reference);
    *reference = (struct reference){subject->entry, operand, expansion->obstacle,
                                    strmap_get(&expansion->references, subject->name)};
    strmap_put(&expansion->references, subject->name, reference);
}

static bool expand_formula(struct expansion *expansion, const struct subject *subject,
                           struct operand *result, struct error *err)
{
    const struct reference *known = recall(expansion, subject);
    if (known) {
        *result = known->operand;
        expansion_meet(expansion, known->obstacle);
        return true;
    }

    const struct obstacle outer = expansion->obstacle;
    expansion->obstacle = (struct obstacle){0};
    struct formula_scope scope = {.subject = subject};
    const char *unavailable = subject->entry ? subject->entry->definition.metric.unavailable : NULL;
    if (unavailable) {
        *result = (struct operand){.kind = OPERAND_UNKNOWN};
        expansion_block(expansion, STATE_MISSING_EVENT, "%s", unavailable);
    } else if (!expand_text(expansion, &scope, subject->formula, result, err)) {
        return false;
    }
    remember(expansion, subject, *result);
    const struct obstacle own = expansion->obstacle;
    expansion->obstacle = outer;
    expansion_meet(expansion, own);
    return true;
}

bool expand_metric(struct expansion *expansion, const struct subject *subject,
                   struct operand *result, struct error *err)
{
    if (!expand_formula(expansion, subject, result, err))
        return false;
    if (result->is_placeholder)
        expansion_meet(expansion, ((const struct metric_input *)result->missing)->obstacle);
    return true;
}

bool expand_threshold(struct expansion *expansion, const struct subject *subject,
                      struct operand *result, struct error *err)
{
    /* The steps remembered so far belong to the value's program. */
    strmap_free(&expansion->references);
    struct formula_scope scope = {.subject = subject, .is_threshold = true};
    return expand_text(expansion, &scope, subject->entry->definition.metric.threshold, result, err);
}

void expansion_free(struct expansion *expansion)
{
    for (struct metric_input *input = expansion->last_input; input; input = input->earlier)
        event_free(&input->event);
    builder_free(&expansion->builder);
    event_list_free(&expansion->inputs);
    strmap_free(&expansion->identifiers);
    strmap_free(&expansion->references);
    arena_free(&expansion->arena);
}
