/* Building and judging one metric. */
#include "catalog/metrics/metric.h"

#include "base/number.h"
#include "base/text.h"
#include "catalog/contents.h"
#include "catalog/load/cpu_id.h"
#include "catalog/metrics/expand.h"
#include "catalog/metrics/literal.h"
#include "catalog/metrics/metric_group.h"

/* More chips or cores than a ? can stand for on any machine. */
enum {
    INDEX_LIMIT = 1024
};

const struct metric_context metric_whole_machine = {.counts_cpus = true, .core_wide = true};

static void check_platform(struct expansion *expansion, const struct definition *definition)
{
    if (expansion->context->find_event)
        return;
    if (definition->other_cpu)
        expansion_block(expansion, STATE_OTHER_CPU,
                        "its file may be for another CPU; say whose it is with --model");
    if (definition->compat &&
        !pattern_matches_a_pmu(catalog_machine(expansion->catalog), definition->compat))
        expansion_block(expansion, STATE_MISSING_EVENT,
                        "needs a PMU whose identifier is %s, and this machine has none",
                        definition->compat);
}

/* To choose between NAME and NAME_SMT is to ask for #SMT_on, which a log may not tell. */
static void check_smt(struct expansion *expansion, const struct entry *entry)
{
    struct operand smt;
    struct error cannot_fail;
    if (expansion->context->machine_is_unknown &&
        metric_with_smt(expansion->catalog, entry) != entry)
        literal_value(expansion, "SMT_on", &smt, &cannot_fail);
}

static bool is_ungrouped(const struct expansion *expansion, const char *constraint)
{
    const struct machine *machine = catalog_machine(expansion->catalog);
    if (text_equal_any_case(constraint, "NO_GROUP_EVENTS_NMI") ||
        text_equal_any_case(constraint, "NO_NMI_WATCHDOG"))
        return machine->nmi_watchdog;
    if (text_equal_any_case(constraint, "NO_GROUP_EVENTS_SMT"))
        return machine->topology.smt_active;
    if (text_equal_any_case(constraint, "NO_THRESHOLD_AND_NMI"))
        return machine->nmi_watchdog && expansion->context->with_threshold;
    return text_equal_any_case(constraint, "NO_GROUP_EVENTS");
}

/* A threshold that cannot count is left out: the value is still good without it. */
static struct program *build_threshold(struct expansion *expansion, const struct subject *subject)
{
    const size_t value_inputs = expansion->inputs.count;
    struct operand result;
    struct error ignored;
    struct program *program = NULL;
    const bool value_counts = !expansion->obstacle.reason;
    if (expand_threshold(expansion, subject, &result, &ignored) &&
        !(value_counts && expansion->obstacle.reason))
        program = builder_finish(&expansion->builder, result, &ignored);
    while (!program && expansion->inputs.count > value_inputs)
        event_free(&expansion->inputs.items[--expansion->inputs.count]);
    return program;
}

/* A threshold begins by comparing its own metric. A built-in one that does no more takes no further
 * event, so it always comes. */
static void add_threshold(struct expansion *expansion, const struct subject *subject,
                          struct metric *metric)
{
    if (!subject->entry || text_is_empty(subject->entry->definition.metric.threshold))
        return;
    const char *text = subject->entry->definition.metric.threshold;
    const bool is_free =
        subject->entry->definition.source == SOURCE_BUILTIN && !strpbrk(text, "&|");
    if (is_free || expansion->context->with_threshold)
        metric->threshold = build_threshold(expansion, subject);
    metric->low_is_bad = text[strcspn(text, "<>")] == '<';
}

static enum state verdict(const struct expansion *expansion, char **reason)
{
    *reason = mem_strdup(expansion->obstacle.reason);
    return *reason ? expansion->obstacle.state : STATE_AVAILABLE;
}

static enum state refuse_formula(const struct error *err, char **reason)
{
    *reason = mem_printf("its formula cannot be used: %s", err->text);
    return STATE_UNSUPPORTED;
}

/* An event of another PMU is limited to the CPUs that its cpu= names only by way of the metric's
 * core events. */
static void check_borrowed_cpus(struct expansion *expansion)
{
    const struct event *core = NULL;
    vec_each(input, &expansion->inputs)
        if (!core && input->class == PMU_CORE)
            core = input;
    vec_each(input, &expansion->inputs)
        if (input->class != PMU_CORE && input->core_type && input->state == STATE_AVAILABLE &&
            !(core && text_equal(core->core_type, input->core_type)))
            expansion_block(expansion, STATE_UNSUPPORTED,
                            "needs %s: cpu= serves only beside an event of %s; choose CPUs with -C",
                            input->name, input->core_type);
}

bool metric_build(struct expansion *expansion, const struct subject *subject, struct metric *metric,
                  struct error *err)
{
    *metric = (struct metric){.name = mem_strdup(subject->name),
                              .core_type = mem_strdup(expansion->core_type),
                              .formula = mem_strdup(subject->formula ? subject->formula : ""),
                              .scale = 1};
    struct operand result;
    if (expand_metric(expansion, subject, &result, err))
        metric->program = builder_finish(&expansion->builder, result, err);
    if (!metric->program) {
        metric->state = refuse_formula(err, &metric->reason);
        return false;
    }
    check_borrowed_cpus(expansion);
    metric->state = verdict(expansion, &metric->reason);
    metric->value_input_count = expansion->inputs.count;
    add_threshold(expansion, subject, metric);
    metric->counts_units = expansion->counts_units;
    metric->provisional = expansion->provisional;
    metric->inputs = expansion->inputs;
    expansion->inputs = (struct event_list){0};
    return true;
}

static unsigned index_count(const struct catalog *catalog, const char *aggregation)
{
    const char *path = text_equal_any_case(aggregation, "PerCore")
                           ? "/sys/devices/hv_24x7/interface/coresperchip"
                           : "/sys/devices/hv_24x7/interface/sockets";
    uint64_t count = 0;
    if (!reader_number(catalog_machine(catalog)->reader, path, &count) || count == 0)
        return 1;
    return count < INDEX_LIMIT ? (unsigned)count : INDEX_LIMIT;
}

/* The core type that the inputs name, if they name exactly one. */
static const char *core_type_of_inputs(const struct metric *metric)
{
    const char *only = NULL;
    vec_each(input, &metric->inputs) {
        if (only && input->core_type && !text_equal(only, input->core_type))
            return NULL;
        if (input->core_type)
            only = input->core_type;
    }
    return only;
}

unsigned metric_build_entry(const struct catalog *catalog, const struct entry *entry,
                            const struct metric_context *context, unsigned index,
                            struct metric *metric)
{
    const struct subject subject = subject_in_use(catalog, entry);
    const struct definition *definition = &subject.entry->definition;
    struct expansion expansion = {
        .catalog = catalog, .context = context, .core_type = entry->core_type, .index = index};
    check_platform(&expansion, definition);
    check_smt(&expansion, entry);
    struct error in_the_reason;
    metric_build(&expansion, &subject, metric, &in_the_reason);

    free(metric->name);
    metric->name = expansion.indexed ? mem_printf("%s_%u", entry->definition.name, index)
                                     : mem_strdup(entry->definition.name);
    metric->description = mem_strdup(entry->definition.description);
    const char *unit = NULL;
    metric->scale = number_parse_scale(definition->scale_unit, &unit);
    metric->unit = text_is_empty(unit) ? NULL : mem_strdup(unit);
    metric->ungrouped = is_ungrouped(&expansion, definition->metric.constraint);
    if (!metric->core_type)
        metric->core_type = mem_strdup(core_type_of_inputs(metric));
    const unsigned count =
        expansion.indexed ? index_count(catalog, definition->metric.aggregation) : 0;
    expansion_free(&expansion);
    return count;
}

void metric_from_entry(const struct catalog *catalog, const struct entry *entry,
                       const struct metric_context *context, struct metric *metric)
{
    metric_build_entry(catalog, entry, context, 0, metric);
}

static bool same_but_for_core_type(const struct metric *a, const struct metric *b)
{
    if (a->inputs.count != b->inputs.count || !text_equal(a->formula, b->formula))
        return false;
    for (size_t i = 0; i < a->inputs.count; i++) {
        const struct event *x = &a->inputs.items[i];
        const struct event *y = &b->inputs.items[i];
        if (x->state != y->state || !text_equal(x->core_type, y->core_type))
            return false;
    }
    return true;
}

void metric_fold_core_types(struct metric_list *metrics, size_t first)
{
    if (metrics->count < first + 2)
        return;
    struct metric *kept = &metrics->items[first];
    for (size_t i = first + 1; i < metrics->count; i++)
        if (!same_but_for_core_type(kept, &metrics->items[i]))
            return;
    while (metrics->count > first + 1)
        metric_free(&metrics->items[--metrics->count]);
    free(kept->core_type);
    kept->core_type = mem_strdup(core_type_of_inputs(kept));
}

static void judge(struct catalog *catalog, struct expansion *expansion, struct entry *entry)
{
    const struct subject subject = subject_in_use(catalog, entry);
    expansion->obstacle = (struct obstacle){0};
    check_platform(expansion, &subject.entry->definition);
    struct operand result;
    struct error err;
    char *reason = NULL;
    entry->state = expand_metric(expansion, &subject, &result, &err)
                       ? verdict(expansion, &reason)
                       : refuse_formula(&err, &reason);
    entry->reason = catalog_share(catalog, reason);
    free(reason);
}

/* One expansion for each core type shares the work on references and inputs. */
void metric_judge_all(struct catalog *catalog)
{
    VEC(struct expansion) expansions = {0};
    vec_each(record, &catalog->records) {
        struct entry *entry = &(*record)->entry;
        if (entry->definition.kind != KIND_METRIC)
            continue;
        size_t i = 0;
        while (i < expansions.count && !text_equal(expansions.items[i].core_type, entry->core_type))
            i++;
        if (i == expansions.count)
            vec_push(&expansions, (struct expansion){.catalog = catalog,
                                                     .context = &metric_whole_machine,
                                                     .core_type = entry->core_type,
                                                     .builder.only_folds = true});
        judge(catalog, &expansions.items[i], entry);
    }
    vec_each(expansion, &expansions)
        expansion_free(expansion);
    vec_free(&expansions);
}

void metric_free(struct metric *metric)
{
    free(metric->name);
    free(metric->core_type);
    free(metric->description);
    free(metric->formula);
    free(metric->unit);
    free(metric->reason);
    event_list_free(&metric->inputs);
    program_free(metric->program);
    program_free(metric->threshold);
    *metric = (struct metric){0};
}

void metric_list_free(struct metric_list *list)
{
    vec_each(metric, list)
        metric_free(metric);
    vec_free(list);
}
