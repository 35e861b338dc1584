#include "session/selection.h"

#include "base/text.h"
#include "catalog/resolve.h"
#include "session/lookup.h"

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
    lookup_judge(selection, watch);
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
    AUTO_FREE(watch_list) found = {0};
    struct watch *watch = NULL;
    if (lookup_at_hand(&plain, &(struct lookup){.name = name}, &found) && found.count)
        lookup_judge(selection, found.items[0]);
    if (found.count && found.items[0]->state == STATE_AVAILABLE && !found.items[0]->is_users) {
        watch = found.items[0];
        vec_remove(&found, 0);
    }
    return watch;
}

static bool is_defined(const struct selection *selection, const char *name)
{
    return vec_any(watch, &selection->watches,
                   (*watch)->is_users && text_equal_any_case((*watch)->name, name));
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
    AUTO_FREE(strlist) specs = {0};
    return resolve_split(list, &specs, err) && add_each(selection, &specs, filter, false, err);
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
    AUTO_FREE(strlist) parts = {0};
    const bool is_definition = split_definition(list, &parts);
    if (!is_definition)
        strlist_split(&parts, list, ",");
    return is_definition ? selection_add(selection, parts.items[0], parts.items[1], err)
                         : add_each(selection, &parts, NULL, true, err);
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
    AUTO_FREE(strlist) parts = {0};
    if (split_definition(list, &parts))
        declare(selection, parts.items[0], parts.items[1]);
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
    AUTO_FREE(watch_list) found = {0};
    const bool known = lookup_at_hand(selection, lookup, &found);
    const struct watch *first = found.count ? found.items[0] : NULL;
    /* On a whole CPU a clock runs while it idles too, so it only tells the time. */
    const bool tells_time = selection->context.counts_cpus && first && !first->is_recorded &&
                            first->kind == KIND_EVENT && first->inputs.count &&
                            first->inputs.items[0].is_clock;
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
    AUTO_FREE(strlist) named = {0};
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
