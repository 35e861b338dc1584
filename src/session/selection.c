#include "session/selection.h"

#include "base/text.h"
#include "catalog/metrics/resolve.h"
#include "catalog/resolve.h"
#include "session/selection_state.h"
#include "session/stored/recorded_lookup.h"

struct lookup {
    const char *name;
    const char *formula; /* makes it the user's own metric; or NULL */
    const char *filter;  /* the kernel's, for a tracepoint; or NULL */
    bool only_metrics;   /* even if an event has the same name */
};

/* `*is_provisional` tells that a fuller catalog might answer otherwise. */
static bool look_in(const struct selection *selection, const struct catalog *catalog,
                    const struct lookup *lookup, struct watch_list *found, bool *is_provisional,
                    struct error *err)
{
    if (selection->recorded && !lookup->formula)
        recorded_look_up(selection->recorded, lookup->name, lookup->only_metrics, found);
    if (found->count)
        return true;

    struct metric_context context = selection->context;
    context.user_metrics = &selection->user_metrics;
    struct entry_list entries = {0};
    struct event_list events = {0};
    struct metric_list metrics = {0};
    const char *spelling = lookup->formula ? NULL : catalog_find(catalog, lookup->name, &entries);
    const bool is_event = entries.count && entries.items[0]->definition.kind == KIND_EVENT;
    bool known;
    if (lookup->formula)
        known = metric_define(catalog, lookup->name, lookup->formula, &context, &metrics, err);
    else if (lookup->only_metrics || (!is_event && metric_exists(catalog, lookup->name)))
        known = metric_resolve(catalog, lookup->name, &context, &metrics, err);
    else
        known = resolve_events(catalog, lookup->name, &events, err);

    /* A name that matched only in another case may be in a fuller catalog as it is. */
    *is_provisional = spelling && !text_equal(spelling, lookup->name);
    vec_each(event, &events) {
        *is_provisional |= event->provisional;
        vec_push(found, watch_from_event(event));
    }
    vec_each(metric, &metrics) {
        *is_provisional |= metric->provisional;
        vec_push(found, watch_from_metric(metric));
        found->items[found->count - 1]->is_users = lookup->formula != NULL;
    }
    vec_free(&entries);
    vec_free(&events);
    vec_free(&metrics);
    return known;
}

static bool lookup_at_hand(const struct selection *selection, const struct lookup *lookup,
                           struct watch_list *found)
{
    struct error ignored;
    return look_in(selection, catalogs_at_hand(selection->catalogs), lookup, found, &(bool){false},
                   &ignored);
}

static bool find(const struct selection *selection, const struct lookup *lookup,
                 struct watch_list *found, struct error *err)
{
    const struct catalog *first = catalogs_at_hand(selection->catalogs);
    bool is_provisional = false;
    const bool known = look_in(selection, first, lookup, found, &is_provisional, err);
    if (known && (selection->quick || !is_provisional))
        return true;
    const struct catalog *full = catalogs_full(selection->catalogs);
    if (full == first)
        return known;
    watch_list_free(found);
    return look_in(selection, full, lookup, found, &is_provisional, err);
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
    struct watch_list found = {0};
    struct watch *watch = NULL;
    if (lookup_at_hand(&plain, &(struct lookup){.name = name}, &found) && found.count)
        selection_judge(selection, found.items[0]);
    if (found.count && found.items[0]->state == STATE_AVAILABLE && !found.items[0]->is_users) {
        watch = found.items[0];
        vec_remove(&found, 0);
    }
    watch_list_free(&found);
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

static bool lookup_watches(const struct selection *selection, const struct lookup *lookup,
                           struct watch_list *found, struct error *err)
{
    if (!find(selection, lookup, found, err))
        return false;
    if (selection->recorded)
        keep_recalled(found, lookup->filter);
    if (!lookup->filter)
        return true;
    if (selection->recorded)
        return found->count || error_set(err, "it was not recorded with that filter");
    vec_each(watch, found) {
        if ((*watch)->kind != KIND_EVENT || (*watch)->inputs.items[0].class != PMU_TRACEPOINT)
            return error_usage(err,
                               "a filter is for tracepoints, and %s is none; give the tracepoint "
                               "an -e of its own, with --filter right after it",
                               lookup->name);
        (*watch)->inputs.items[0].filter = mem_strdup(lookup->filter);
    }
    return true;
}

static bool add(struct selection *selection, struct lookup lookup, struct error *err)
{
    if (is_defined(selection, lookup.name))
        return !lookup.formula ||
               error_usage(err,
                           "there is already a metric of yours named '%s'; choose another name",
                           lookup.name);
    struct watch_list found = {0};
    if (!lookup_watches(selection, &lookup, &found, err) ||
        !open_choice(selection, lookup.name, lookup.filter, found.count, err)) {
        watch_list_free(&found);
        return false;
    }
    vec_each(watch, &found)
        append(selection, *watch);
    vec_free(&found);
    return true;
}

bool selection_add(struct selection *selection, const char *name, const char *formula,
                   struct error *err)
{
    return add(selection, (struct lookup){.name = name, .formula = formula}, err);
}

bool selection_add_metric(struct selection *selection, const char *name, struct error *err)
{
    return add(selection, (struct lookup){.name = name, .only_metrics = true}, err);
}

static bool add_each(struct selection *selection, const struct strlist *names, const char *filter,
                     bool only_metrics, struct error *err)
{
    vec_each(name, names) {
        if (!add(selection, (struct lookup){*name, NULL, filter, only_metrics}, err))
            return false;
    }
    return names->count || error_usage(err, "the list names no event or metric");
}

bool selection_add_events(struct selection *selection, const char *list, struct error *err)
{
    return selection_add_filtered(selection, list, NULL, err);
}

bool selection_add_filtered(struct selection *selection, const char *list, const char *filter,
                            struct error *err)
{
    struct strlist specs = {0};
    const bool added =
        resolve_split(list, &specs, err) && add_each(selection, &specs, filter, false, err);
    strlist_free(&specs);
    return added;
}

bool selection_is_definition(const char *text)
{
    return text[strcspn(text, "=/:{")] == '=';
}

/* Adds the name and the formula of "NAME=FORMULA". False for a list of names. */
static bool split_definition(const char *text, struct strlist *parts)
{
    char *copy = mem_strdup(text), *formula = copy, *name = strsep(&formula, "=");
    if (formula) {
        strlist_add(parts, text_trim(name));
        strlist_add(parts, text_trim(formula));
    }
    free(copy);
    return parts->count > 0;
}

bool selection_add_metrics(struct selection *selection, const char *list, struct error *err)
{
    struct strlist parts = {0};
    const bool is_definition = split_definition(list, &parts);
    if (!is_definition)
        strlist_split(&parts, list, ",");
    const bool added = is_definition ? selection_add(selection, parts.items[0], parts.items[1], err)
                                     : add_each(selection, &parts, NULL, true, err);
    strlist_free(&parts);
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
    struct strlist parts = {0};
    if (split_definition(list, &parts))
        declare(selection, parts.items[0], parts.items[1]);
    strlist_free(&parts);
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
static bool preset_can_use(const struct selection *selection, const struct lookup *lookup)
{
    struct watch_list found = {0};
    const bool known = lookup_at_hand(selection, lookup, &found);
    const struct watch *first = found.count ? found.items[0] : NULL;
    /* On a whole CPU a clock runs while it idles too, so it only tells the time. */
    const bool tells_time = selection->context.counts_cpus && first && !first->is_recorded &&
                            first->kind == KIND_EVENT && first->inputs.count &&
                            first->inputs.items[0].is_clock;
    watch_list_free(&found);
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

    vec_each(item, &set->items) {
        const struct lookup lookup = {item->name, item->formula, item->filter, false};
        struct error why;
        if ((set->is_preset &&
             (is_other_frequency(selection, set, item) || !preset_can_use(selection, &lookup))) ||
            add(selection, lookup, &why))
            continue;
        if (!open_choice(selection, item->name, item->filter, 1, err))
            return false;
        append(selection, watch_from_unknown(item->name, item->formula, why.text));
    }
    if (set->is_preset)
        drop_idle_watches(selection, first);
    return true;
}

static size_t count_watches(const struct selection *selection, uint32_t choice)
{
    size_t count = 0;
    vec_each(watch, &selection->watches)
        count += (*watch)->choice == choice;
    return count;
}

static struct choice *choice_of(const struct selection *selection, const struct watch *watch)
{
    struct choice *choice = selection->choices.items;
    while (choice->number != watch->choice)
        choice++;
    return choice;
}

const char *selection_choice_of(const struct selection *selection, const struct watch *watch)
{
    return choice_of(selection, watch)->name;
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
        const struct choice *choice = choice_of(selection, watch);
        const size_t at = (size_t)(choice - selection->choices.items);
        free(choice->name);
        free(choice->filter);
        vec_remove(&selection->choices, at);
        if (watch->is_users)
            forget_definition(selection, watch->name);
    }
    watch_free(watch);
}

static size_t index_of(const struct watch_list *watches, const struct watch *watch)
{
    size_t index = 0;
    while (watches->items[index] != watch)
        index++;
    return index;
}

void selection_remove_view_watch(struct selection *selection, struct watch *watch)
{
    const size_t index = index_of(&selection->view_watches, watch);
    vec_remove(&selection->view_watches, index);
    watch_free(watch);
}

void selection_swap(struct selection *selection, const struct watch *a, const struct watch *b)
{
    struct watch **watches = selection->watches.items;
    const size_t first = index_of(&selection->watches, a),
                 second = index_of(&selection->watches, b);
    struct watch *moved = watches[first];
    watches[first] = watches[second];
    watches[second] = moved;
}

void selection_to_items(const struct selection *selection, struct set_items *items)
{
    struct strlist named = {0};
    vec_each(item, &selection->watches) {
        const struct watch *watch = *item;
        const struct choice *choice = choice_of(selection, watch);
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
    watch_list_free(&selection->watches);
    vec_each(choice, &selection->choices) {
        free(choice->name);
        free(choice->filter);
    }
    vec_free(&selection->choices);
    strlist_free(&selection->user_metrics);
}

void selection_free(struct selection *selection)
{
    selection_clear(selection);
    watch_list_free(&selection->view_watches);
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
    *preview = selection_like(model);
    preview->for_screen = true;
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
