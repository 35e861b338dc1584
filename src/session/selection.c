#include "session/selection.h"

#include "base/text.h"
#include "catalog/metrics/resolve.h"
#include "catalog/resolve.h"
#include "session/selection_state.h"
#include "session/stored/recorded_lookup.h"

/* What a name stands for, before it joins the selection. */
struct found {
    struct event_list events;
    struct metric_list metrics;
    struct watch_list recalled;
    bool
        inexact; /* the name matched only in another case, and a fuller catalog may have it as is */
};

enum wanted {
    WANT_ANY,
    WANT_METRIC
};

static void found_free(struct found *found)
{
    event_list_free(&found->events);
    metric_list_free(&found->metrics);
    vec_each(watch, &found->recalled)
        watch_free(*watch);
    vec_free(&found->recalled);
    *found = (struct found){0};
}

static bool is_provisional(const struct found *found)
{
    vec_each(event, &found->events) {
        if (event->provisional)
            return true;
    }
    vec_each(metric, &found->metrics) {
        if (metric->provisional)
            return true;
    }
    return found->inexact;
}

static bool look_up(const struct selection *selection, const struct catalog *catalog,
                    const struct set_item *item, enum wanted wanted, struct found *found,
                    struct error *err)
{
    struct metric_context context = selection->context;
    context.user_metrics = &selection->user_metrics;
    if (item->formula)
        return metric_define(catalog, item->name, item->formula, &context, &found->metrics, err);

    if (selection->recorded)
        recorded_look_up(selection->recorded, item->name, wanted == WANT_METRIC, &found->recalled);
    if (found->recalled.count)
        return true;

    struct entry_list entries = {0};
    const char *spelling = catalog_find(catalog, item->name, &entries);
    const bool is_event = entries.count && entries.items[0]->definition.kind == KIND_EVENT;
    found->inexact = spelling && !text_equal(spelling, item->name);
    vec_free(&entries);
    if (wanted == WANT_METRIC || (!is_event && metric_exists(catalog, item->name)))
        return metric_resolve(catalog, item->name, &context, &found->metrics, err);
    return resolve_events(catalog, item->name, &found->events, err);
}

static bool find(const struct selection *selection, const struct set_item *item, enum wanted wanted,
                 struct found *found, struct error *err)
{
    const struct catalog *first = catalogs_at_hand(selection->catalogs);
    const bool known = look_up(selection, first, item, wanted, found, err);
    if (known && (selection->quick || !is_provisional(found)))
        return true;
    const struct catalog *full = catalogs_full(selection->catalogs);
    if (full == first)
        return known;
    found_free(found);
    return look_up(selection, full, item, wanted, found, err);
}

/* A task's software counts cannot be divided between core types unless they are taken by CPU. */
static void judge_core_type(const struct selection *selection, struct watch *watch)
{
    size_t aggr_count = 0;
    const struct aggr_id *aggr_ids = count_aggr_ids(selection->counting, &aggr_count);
    if (!watch->core_type || !aggr_count || aggr_ids[0].kind == AGGR_CPU)
        return;
    for (size_t i = 0; i < watch->value_input_count; i++) {
        const struct event *input = &watch->inputs.items[i];
        if (input->class != PMU_CORE && watch->state == STATE_AVAILABLE)
            watch_refuse(watch, STATE_UNSUPPORTED,
                         "it needs %s for one core type, which takes counting by CPU; add -A",
                         input->name);
    }
}

void selection_judge(const struct selection *selection, struct watch *watch)
{
    vec_each(input, &watch->inputs)
        event_restrict_mode(input, selection->mode);
    if (selection->recorded)
        recorded_judge(selection->recorded, watch);
    if (!selection->counting || watch->state != STATE_AVAILABLE)
        return;
    for (size_t i = 0; i < watch->inputs.count; i++) {
        struct event *input = &watch->inputs.items[i];
        if (input->state == STATE_AVAILABLE)
            count_judge(selection->counting, input);
        if (input->state != STATE_AVAILABLE && i < watch->value_input_count &&
            watch->state == STATE_AVAILABLE)
            watch_refuse_input(watch, i, input->state, input->reason);
    }
    judge_core_type(selection, watch);
}

static void declare(struct selection *selection, const char *name, const char *formula)
{
    char *definition = mem_printf("%s=%s", name, formula);
    if (!strlist_has(&selection->user_metrics, definition))
        strlist_add(&selection->user_metrics, definition);
    free(definition);
}

/* PMUs come in the order of their names, which has cpu_atom first. */
static void put_before_e_cores(struct selection *selection, const struct watch *watch)
{
    vec_each(other, &selection->watches) {
        if ((*other)->choice == watch->choice && text_equal((*other)->core_type, "cpu_atom") &&
            text_equal((*other)->name, watch->name)) {
            selection_swap(selection, *other, watch);
            return;
        }
    }
}

static void append(struct selection *selection, struct watch *watch)
{
    struct choice *choice = &selection->choices.items[selection->choices.count - 1];
    watch->choice = choice->number;
    choice->watch_count++;
    selection_judge(selection, watch);
    *vec_add(&selection->watches) = watch;
    if (selection->for_screen && text_equal(watch->core_type, "cpu_core"))
        put_before_e_cores(selection, watch);
    if (watch->is_users)
        declare(selection, watch->name, watch->formula);
}

static void push_choice(struct selection *selection, const char *name, const char *filter)
{
    vec_push(&selection->choices, (struct choice){.number = ++selection->last_choice,
                                                  .name = mem_strdup(name),
                                                  .filter = mem_strdup(filter)});
}

static bool open_choice(struct selection *selection, const char *name, const char *filter,
                        size_t watch_count, struct error *err)
{
    if (selection->watches.count + watch_count > SELECTION_LIMIT)
        return error_usage(err,
                           "with '%s' there would be more than %d events and metrics; choose "
                           "fewer",
                           name, SELECTION_LIMIT);
    push_choice(selection, name, filter);
    return true;
}

void selection_adopt(struct selection *selection, const char *choice, struct watch *watch)
{
    const size_t count = selection->choices.count;
    if (!count || !text_equal(selection->choices.items[count - 1].name, choice) ||
        !text_equal(selection->choices.items[count - 1].filter, watch_filter(watch)))
        push_choice(selection, choice, watch_filter(watch));
    append(selection, watch);
}

const struct watch *selection_find(const struct selection *selection, const char *name)
{
    for (size_t i = 0; i < selection_count_all(selection); i++) {
        const struct watch *watch = selection_watch_at(selection, i);
        if (watch->state == STATE_AVAILABLE && !watch->is_users && !watch_pmu(watch) &&
            text_equal_any_case(watch->name, name))
            return watch;
    }
    return NULL;
}

struct watch *selection_make_builtin(const struct selection *selection, const char *name)
{
    struct selection plain = *selection;
    plain.user_metrics = (struct strlist){0};
    struct set_item item = {.name = mem_strdup(name)};
    struct found found = {0};
    struct error ignored;
    struct watch *watch = NULL;
    look_up(&plain, catalogs_at_hand(selection->catalogs), &item, WANT_ANY, &found, &ignored);
    if (found.recalled.count)
        watch = found.recalled.items[--found.recalled.count];
    else if (found.events.count)
        watch = watch_from_event(found.events.items);
    else if (found.metrics.count)
        watch = watch_from_metric(found.metrics.items);
    found_free(&found);
    free(item.name);
    if (watch)
        selection_judge(selection, watch);
    if (watch && (watch->state != STATE_AVAILABLE || watch->is_users)) {
        watch_free(watch);
        return NULL;
    }
    return watch;
}

static bool is_defined(const struct selection *selection, const char *name)
{
    vec_each(watch, &selection->watches) {
        if ((*watch)->is_users && text_equal_any_case((*watch)->name, name))
            return true;
    }
    return false;
}

/* A file holds counts only under the filters that they were recorded with. A plain name gives the
 * filtered ones if there is nothing else. */
static void keep_recalled(struct watch_list *recalled, const char *filter)
{
    bool has_plain = false;
    vec_each(watch, recalled)
        has_plain |= !watch_filter(*watch);
    for (size_t i = recalled->count; (filter || has_plain) && i-- > 0;) {
        if (text_equal(watch_filter(recalled->items[i]), filter))
            continue;
        watch_free(recalled->items[i]);
        vec_remove(recalled, i);
    }
}

static bool apply_filter(const struct selection *selection, const struct set_item *item,
                         struct found *found, struct error *err)
{
    keep_recalled(&found->recalled, item->filter);
    if (!item->filter)
        return true;
    if (selection->recorded)
        return found->recalled.count || error_set(err, "it was not recorded with that filter");
    bool are_tracepoints = !found->metrics.count;
    vec_each(event, &found->events) {
        are_tracepoints = are_tracepoints && event->class == PMU_TRACEPOINT;
        event->filter = mem_strdup(item->filter);
    }
    return are_tracepoints ||
           error_usage(err,
                       "a filter is for tracepoints, and %s is none; give the tracepoint an -e of "
                       "its own, with --filter right after it",
                       item->name);
}

static bool add_item(struct selection *selection, const struct set_item *item, enum wanted wanted,
                     struct error *err)
{
    if (item->formula && is_defined(selection, item->name))
        return error_usage(
            err, "there is already a metric of yours named '%s'; choose another name", item->name);
    if (!item->formula && is_defined(selection, item->name))
        return true;

    struct found found = {0};
    const bool added =
        find(selection, item, wanted, &found, err) && apply_filter(selection, item, &found, err) &&
        open_choice(selection, item->name, item->filter,
                    found.events.count + found.metrics.count + found.recalled.count, err);
    for (size_t i = 0; added && i < found.recalled.count; i++)
        append(selection, found.recalled.items[i]);
    if (added)
        found.recalled.count = 0;
    for (size_t i = 0; added && i < found.events.count; i++)
        append(selection, watch_from_event(&found.events.items[i]));
    for (size_t i = 0; added && i < found.metrics.count; i++) {
        struct watch *watch = watch_from_metric(&found.metrics.items[i]);
        watch->is_users = item->formula != NULL;
        append(selection, watch);
    }
    found_free(&found);
    return added;
}

static bool add_named(struct selection *selection, const char *name, const char *formula,
                      enum wanted wanted, struct error *err)
{
    struct set_items items = {0};
    set_items_add(&items, name, formula);
    const bool added = add_item(selection, items.items, wanted, err);
    set_items_free(&items);
    return added;
}

bool selection_add(struct selection *selection, const char *name, const char *formula,
                   struct error *err)
{
    return add_named(selection, name, formula, WANT_ANY, err);
}

bool selection_add_metric(struct selection *selection, const char *name, struct error *err)
{
    return add_named(selection, name, NULL, WANT_METRIC, err);
}

static bool add_each(struct selection *selection, struct strlist *names, const char *filter,
                     enum wanted wanted, struct error *err)
{
    char *own_filter = mem_strdup(filter);
    bool added = names->count || error_usage(err, "the list names no event or metric");
    for (size_t i = 0; added && i < names->count; i++)
        added =
            add_item(selection, &(struct set_item){.name = names->items[i], .filter = own_filter},
                     wanted, err);
    free(own_filter);
    strlist_free(names);
    return added;
}

bool selection_add_events(struct selection *selection, const char *list, struct error *err)
{
    return selection_add_filtered(selection, list, NULL, err);
}

bool selection_add_filtered(struct selection *selection, const char *list, const char *filter,
                            struct error *err)
{
    struct strlist specs = {0};
    if (resolve_split(list, &specs, err))
        return add_each(selection, &specs, filter, WANT_ANY, err);
    strlist_free(&specs);
    return false;
}

bool selection_is_definition(const char *text)
{
    return text[strcspn(text, "=/:{")] == '=';
}

static struct set_item split_definition(const char *definition)
{
    char *copy = mem_strdup(definition), *formula = copy;
    const char *name = text_trim(strsep(&formula, "="));
    const struct set_item item = {.name = mem_strdup(name),
                                  .formula = mem_strdup(text_trim(formula))};
    free(copy);
    return item;
}

bool selection_add_metrics(struct selection *selection, const char *list, struct error *err)
{
    if (!strchr(list, '=')) {
        struct strlist names = {0};
        strlist_split(&names, list, ",");
        return add_each(selection, &names, NULL, WANT_METRIC, err);
    }
    struct set_item item = split_definition(list);
    const bool added = add_item(selection, &item, WANT_ANY, err);
    free(item.name);
    free(item.formula);
    return added;
}

bool selection_add_topdown(struct selection *selection, unsigned levels, struct error *err)
{
    const struct catalog *catalog = catalogs_full(selection->catalogs);
    struct metric_context context = selection->context;
    context.with_threshold = true;
    struct topdown_forest forest = {0};
    topdown_build(catalog, &forest);
    bool added = forest.count || topdown_refuse(catalog, "--topdown", err);
    vec_each(tree, &forest) {
        vec_each(node, &tree->nodes) {
            if (!added || node->depth >= levels)
                continue;
            added = open_choice(selection, node->entry->definition.name, NULL, 1, err);
            if (!added)
                break;
            struct metric metric = {0};
            metric_from_entry(catalog, node->entry, &context, &metric);
            struct watch *watch = watch_from_metric(&metric);
            watch->node = *node;
            watch->node.title = mem_strdup(node->title);
            append(selection, watch);
        }
    }
    topdown_free(&forest);
    return added;
}

void selection_declare_metrics(struct selection *selection, const char *list)
{
    if (!strchr(list, '='))
        return;
    struct set_item item = split_definition(list);
    declare(selection, item.name, item.formula);
    free(item.name);
    free(item.formula);
}

static void drop_idle_watches(struct selection *selection, size_t first)
{
    bool any_counts = false;
    for (size_t i = first; i < selection->watches.count; i++)
        any_counts |= selection->watches.items[i]->state == STATE_AVAILABLE;
    for (size_t i = selection->watches.count; any_counts && i-- > first;) {
        if (selection->watches.items[i]->state != STATE_AVAILABLE)
            selection_remove(selection, i);
    }
}

/* A preset names only the kernel's events and built-in metrics, so what the catalog at hand lacks
 * is not worth loading the full one for. */
static bool preset_can_use(const struct selection *selection, const struct set_item *item)
{
    struct found found = {0};
    struct error ignored;
    const bool known =
        look_up(selection, catalogs_at_hand(selection->catalogs), item, WANT_ANY, &found, &ignored);
    /* On a whole CPU a clock runs while it idles too, so it only tells the time. */
    const bool tells_time =
        selection->context.counts_cpus && found.events.count && found.events.items[0].is_clock;
    found_free(&found);
    return known && !tells_time;
}

/* The overview shows the clock rate while running. For tasks that is effective_frequency, which on
 * a whole CPU falls as it idles and looks like throttling. Scripts read that row, so `stat` has
 * both. */
static bool is_other_frequency(const struct selection *selection, const struct set *set,
                               const struct set_item *item)
{
    if (!text_equal(set->name, SET_DEFAULT_PRESET))
        return false;
    if (!selection->context.counts_cpus)
        return text_equal(item->name, BUSY_FREQUENCY_METRIC);
    return selection->for_screen && text_equal(item->name, "effective_frequency");
}

bool selection_add_set(struct selection *selection, const struct set *set, struct error *err)
{
    const size_t first = selection->watches.count;
    vec_each(item, &set->items) {
        if (item->formula)
            declare(selection, item->name, item->formula);
    }

    bool fits = true;
    for (size_t i = 0; fits && i < set->items.count; i++) {
        const struct set_item *item = &set->items.items[i];
        struct error why;
        if ((set->is_preset &&
             (is_other_frequency(selection, set, item) || !preset_can_use(selection, item))) ||
            add_item(selection, item, WANT_ANY, &why))
            continue;
        fits = open_choice(selection, item->name, item->filter, 1, err);
        if (fits)
            append(selection, watch_from_unknown(item->name, item->formula, why.text));
    }
    if (set->is_preset)
        drop_idle_watches(selection, first);
    return fits;
}

static size_t count_watches(const struct selection *selection, uint32_t choice)
{
    size_t count = 0;
    vec_each(watch, &selection->watches)
        count += (*watch)->choice == choice;
    return count;
}

static size_t choice_index(const struct selection *selection, uint32_t number)
{
    size_t index = 0;
    while (selection->choices.items[index].number != number)
        index++;
    return index;
}

const char *selection_choice_of(const struct selection *selection, const struct watch *watch)
{
    return selection->choices.items[choice_index(selection, watch->choice)].name;
}

static void forget_definition(struct selection *selection, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = selection->user_metrics.count; i-- > 0;) {
        char *definition = selection->user_metrics.items[i];
        if (text_starts_with(definition, name) && definition[length] == '=') {
            free(definition);
            vec_remove(&selection->user_metrics, i);
        }
    }
}

void selection_remove(struct selection *selection, size_t index)
{
    struct watch *watch = selection->watches.items[index];
    vec_remove(&selection->watches, index);
    if (!count_watches(selection, watch->choice)) {
        const size_t choice = choice_index(selection, watch->choice);
        free(selection->choices.items[choice].name);
        free(selection->choices.items[choice].filter);
        vec_remove(&selection->choices, choice);
        if (watch->is_users)
            forget_definition(selection, watch->name);
    }
    watch_free(watch);
}

static struct watch **position_of(const struct selection *selection, const struct watch *watch)
{
    struct watch **position = selection->watches.items;
    while (*position != watch)
        position++;
    return position;
}

void selection_swap(struct selection *selection, const struct watch *a, const struct watch *b)
{
    struct watch **first = position_of(selection, a), **second = position_of(selection, b);
    struct watch *moved = *first;
    *first = *second;
    *second = moved;
}

void selection_to_items(const struct selection *selection, struct set_items *items)
{
    struct strlist named = {0};
    vec_each(item, &selection->watches) {
        const struct watch *watch = *item;
        const struct choice *choice =
            &selection->choices.items[choice_index(selection, watch->choice)];
        const bool whole = count_watches(selection, watch->choice) == choice->watch_count;
        const char *name = whole ? choice->name : watch->name;
        char *key = mem_printf("%s\n%s", name, choice->filter ? choice->filter : "");
        if (!strlist_has(&named, key))
            set_items_add(items, name, watch->is_users ? watch->formula : NULL)->filter =
                mem_strdup(choice->filter);
        vec_push(&named, key);
    }
    strlist_free(&named);
}

void selection_clear(struct selection *selection)
{
    vec_each(watch, &selection->watches)
        watch_free(*watch);
    vec_each(choice, &selection->choices) {
        free(choice->name);
        free(choice->filter);
    }
    vec_free(&selection->watches);
    vec_free(&selection->choices);
    strlist_free(&selection->user_metrics);
}

void selection_free(struct selection *selection)
{
    selection_clear(selection);
    vec_each(watch, &selection->view_watches)
        watch_free(*watch);
    vec_free(&selection->view_watches);
}

struct selection *selection_create(struct catalogs *catalogs)
{
    struct selection *selection = mem_alloc(sizeof(*selection));
    *selection = (struct selection){.catalogs = catalogs,
                                    .context = {.counts_cpus = true, .core_wide = true}};
    return selection;
}

struct selection *selection_create_preview(const struct selection *model)
{
    struct selection *preview = mem_alloc(sizeof(*preview));
    *preview = (struct selection){.catalogs = model->catalogs,
                                  .context = model->context,
                                  .counting = model->counting,
                                  .recorded = model->recorded,
                                  .for_screen = true};
    return preview;
}

void selection_destroy(struct selection *selection)
{
    if (selection)
        selection_free(selection);
    free(selection);
}

const struct watch_list *selection_watches(const struct selection *selection)
{
    return &selection->watches;
}

struct catalogs *selection_catalogs(const struct selection *selection)
{
    return selection->catalogs;
}

const struct metric_context *selection_context(const struct selection *selection)
{
    return &selection->context;
}

void selection_set_quick(struct selection *selection, bool quick)
{
    selection->quick = quick;
}

bool selection_is_quick(const struct selection *selection)
{
    return selection->quick;
}

void selection_set_mode(struct selection *selection, enum mode mode)
{
    selection->mode = mode;
}

void selection_set_command_lines(struct selection *selection, bool printed)
{
    selection->prints_command_lines = printed;
}
