#include "cli/output/row_list.h"

#include <math.h>

#include "base/containers/sort.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/options/split.h"

struct row_scope {
    struct strbuf label;
    const struct task_entry *task; /* tells apart those with one label, as when a pid returns */
    double key;                    /* what it is sorted by; NaN for no value */
};

struct filling {
    struct row_list *list;
    const struct options *options;
    const struct session *session;
    struct results *results;
    const struct evaluator *evaluator; /* of the watch whose rows are being added */
};

/* The room in which the next scope's label is written. */
static struct strbuf *start_label(struct row_list *list)
{
    if (list->scope_count == list->scopes.count)
        vec_add(&list->scopes);
    struct strbuf *label = &list->scopes.items[list->scope_count].label;
    strbuf_truncate(label, 0);
    return label;
}

/* Adds the row, under the label that has just been written. */
static void add_row(struct row_list *list, struct row *row)
{
    struct row_scope *fresh = &list->scopes.items[list->scope_count];
    const struct task_entry *task =
        row->entry && row->entry->kind == TASK_THREAD ? row->entry : NULL;
    uint64_t key = text_hash((uintptr_t)task, fresh->label.text);
    for (;; key++) {
        if (!index_find(&list->by_label, key, &row->scope_number)) {
            row->scope_number = list->scope_count++;
            index_add(&list->by_label, key, row->scope_number);
            fresh->task = task;
            fresh->key = NAN;
            break;
        }
        const struct row_scope *known = &list->scopes.items[row->scope_number];
        if (text_equal(known->label.text, fresh->label.text) && known->task == task)
            break;
    }
    row->scope = list->scopes.items[row->scope_number].label.text;
    vec_push(list, *row);
}

static void read_group(const struct filling *filling, struct row *row,
                       const struct aggr_group *group)
{
    row->group = group;
    row->value = evaluator_read(filling->evaluator, group, results_shown_frame(filling->results));
    row->running_ns = evaluator_running_ns(filling->evaluator, group);
}

static void add_cgroups(const struct filling *filling, struct row row)
{
    vec_each(group, results_grouping(filling->results, BY_AGGR_ID)) {
        read_group(filling, &row, group);
        row.cgroup = target_cgroup_path(session_target(filling->session), group->aggr.id);
        if (row.value.state == STATE_ABSENT)
            continue;
        strbuf_addf(start_label(filling->list), "cgroup:%s", row.cgroup);
        add_row(filling->list, &row);
    }
}

/* The watch before mostly has the same rows, which saves looking the label up. */
static bool add_like_earlier(struct row_list *list, struct row *row, size_t back)
{
    const struct row *earlier = list->count >= back ? &list->items[list->count - back] : NULL;
    if (!earlier || earlier->group != row->group)
        return false;
    row->scope = earlier->scope;
    row->scope_number = earlier->scope_number;
    vec_push(list, *row);
    return true;
}

static void add_groups(const struct filling *filling, struct row row)
{
    const enum group_by by = split_grouping(filling->options->split);
    const char *all = session_counts_machine(filling->session, row.watch)     ? "machine"
                      : session_target(filling->session)->kind == TARGET_USER ? "user"
                                                                              : NULL;
    results_offer(filling->results, by);
    const struct grouping *groups = results_rows(filling->results, row.watch, by);
    vec_each(group, groups) {
        read_group(filling, &row, group);
        const bool is_all = group->by == BY_ALL;
        if (row.value.state == STATE_ABSENT && !is_all)
            continue;
        if (row.value.state == STATE_ABSENT)
            row.value.state = STATE_NOT_COUNTED;
        if (!is_all && add_like_earlier(filling->list, &row, groups->count))
            continue;
        strbuf_add(start_label(filling->list), is_all && all ? all : group->label);
        add_row(filling->list, &row);
    }
}

static void add_task_row(const struct filling *filling, struct row *row)
{
    const struct task_entry *entry = row->entry;
    const enum tasks_by by = split_tasks(filling->options->split);
    struct strbuf *label = start_label(filling->list);
    row->comm = by == TASKS_BY_CGROUP   ? ""
                : by == TASKS_BY_THREAD ? entry->comm
                                        : entry->process_comm;
    row->cgroup = NULL;
    if (entry->kind != TASK_THREAD) {
        strbuf_add(label, entry->kind == TASK_IDLE ? "idle" : "unattributed");
    } else if (by == TASKS_BY_CGROUP) {
        row->cgroup = entry->cgroup ? entry->cgroup : "unknown";
        strbuf_addf(label, "cgroup:%s", row->cgroup);
    } else if (by == TASKS_BY_NAME) {
        strbuf_add(label, "name");
    } else {
        strbuf_add(label, by == TASKS_BY_THREAD ? "tid" : "pid");
        number_add_integer(label, (uint64_t)(by == TASKS_BY_THREAD ? entry->tid : entry->pid));
    }
    add_row(filling->list, row);
}

/* What has no task is all unattributed, so that the rows still add up. */
static void add_tasks(const struct filling *filling, struct row row)
{
    static const struct task_entry nobody = {.kind = TASK_UNATTRIBUTED};
    struct results *results = filling->results;
    const struct task_totals *tasks = results_shown_tasks(results);
    if (evaluator_unattributed_reason(tasks, row.watch) || !tasks->has_tasks ||
        row.watch->state != STATE_AVAILABLE) {
        row.entry = &nobody;
        row.value =
            evaluator_read(filling->evaluator, results_all(results), results_shown_frame(results));
        row.value.state = row.value.state == STATE_ABSENT ? STATE_NOT_COUNTED : row.value.state;
        add_task_row(filling, &row);
        return;
    }
    vec_each(task, &tasks->rows) {
        row.entry = task->entry;
        row.value = evaluator_share(filling->evaluator, tasks, task, false);
        if (row.value.state != STATE_ABSENT)
            add_task_row(filling, &row);
    }
}

bool row_list_is_by_task(const struct options *options, const struct session *session)
{
    return split_is_by_task(options->split) && session_target(session)->kind != TARGET_CGROUPS;
}

bool row_list_sorts_by(const struct options *options, const struct watch *watch)
{
    return text_equal_any_case(options->sort, watch->name);
}

static double key_of(const struct row *row)
{
    return state_has_value(row->value.state) ? row->value.number : NAN;
}

/* Largest first, and those without a value last. */
static int compare_keys(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a < b) - (a > b);
}

static int compare_places(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_events(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct row *a = left, *b = right;
    const int order = compare_keys(key_of(a), key_of(b));
    return order ? order : compare_places(a->watch_number, b->watch_number);
}

static int compare_scopes(const void *left, const void *right, void *scopes)
{
    const struct row *a = left, *b = right;
    const struct row_scope *all = scopes;
    int order = compare_keys(all[a->scope_number].key, all[b->scope_number].key);
    order = order ? order : compare_places(a->scope_number, b->scope_number);
    return order ? order : compare_places(a->watch_number, b->watch_number);
}

/* A name has a watch for each core type. A scope's counts on those add up; of a metric's values
 * the largest stands for it. */
static void find_keys(struct row_list *list, const struct options *options)
{
    vec_each(row, list) {
        const bool is_key = options->sort ? row_list_sorts_by(options, row->watch)
                                          : text_equal(row->watch->name, list->items->watch->name);
        double *key = &list->scopes.items[row->scope_number].key;
        if (is_key && !isnan(key_of(row)))
            *key = watch_is_count(row->watch) && !isnan(*key) ? *key + key_of(row)
                                                              : fmax(*key, key_of(row));
    }
}

static void keep_first_scopes(struct row_list *list, uint64_t most)
{
    uint64_t seen = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (list->items[i].scope_number != list->items[i - 1].scope_number && seen++ == most)
            list->count = i;
    }
}

static void put_in_order(struct row_list *list, const struct options *options,
                         const struct session *session, bool groups_first)
{
    const bool sorts = options->sort || options->top;
    if (sorts && options->split == SPLIT_NONE && session_target(session)->kind != TARGET_CGROUPS) {
        sort_in_place(list->items, list->count, sizeof(*list->items), compare_events, NULL);
        if (options->top && options->top < list->count)
            list->count = (size_t)options->top;
        return;
    }
    if (sorts)
        find_keys(list, options);
    if (sorts || groups_first)
        sort_in_place(list->items, list->count, sizeof(*list->items), compare_scopes,
                      list->scopes.items);
    if (options->top)
        keep_first_scopes(list, options->top);
}

static void add_all(struct row_list *list, const struct options *options,
                    const struct session *session)
{
    struct evaluator evaluator;
    const struct filling filling = {list, options, session, session_results(session), &evaluator};
    const __auto_type watches = selection_watches(session_selection(session));
    const bool by_task = row_list_is_by_task(options, session);
    list->count = list->scope_count = 0;
    index_clear(&list->by_label);
    vec_each(watch, watches)
        mem_prefetch(*watch, sizeof(**watch));
    vec_each(watch, watches) {
        mem_prefetch((*watch)->inputs.items, sizeof(struct event));
        mem_prefetch((*watch)->counters, 1);
        mem_prefetch((*watch)->name, 1);
    }
    if (by_task)
        task_totals_gather(results_shown_tasks(filling.results), split_tasks(options->split), true);
    for (size_t i = 0; i < watches->count; i++) {
        results_bind(filling.results, &evaluator, watches->items[i]);
        const struct row row = {.comm = "",
                                .watch = watches->items[i],
                                .running_ns = UINT64_MAX,
                                .mode = evaluator_mode(&evaluator),
                                .watch_number = i};
        if (by_task)
            add_tasks(&filling, row);
        else if (session_target(session)->kind == TARGET_CGROUPS)
            add_cgroups(&filling, row);
        else
            add_groups(&filling, row);
    }
}

/* What tells the row from the others, in any run. */
static char *name_of(const struct row *row)
{
    return mem_printf("%zu %s", row->watch_number, row->scope);
}

void row_list_add_run(const struct options *options, const struct session *session,
                      struct repeats *repeats)
{
    AUTO_FREE(row_list) list = {0};
    add_all(&list, options, session);
    vec_each(row, &list) {
        char *name = name_of(row);
        repeats_add(repeats, name, &row->value, row->running_ns);
        free(name);
    }
}

static void take_means(struct row_list *list)
{
    vec_reserve(&list->means, list->count + 1);
    for (size_t i = 0; i < list->count; i++) {
        char *name = name_of(&list->items[i]);
        list->means.items[i] = repeats_mean(list->repeats, name);
        list->items[i].mean = &list->means.items[i];
        list->items[i].value = list->means.items[i].value;
        list->items[i].running_ns = list->means.items[i].running_ns;
        free(name);
    }
}

void row_list_fill(struct row_list *list, const struct options *options,
                   const struct session *session, bool groups_first)
{
    add_all(list, options, session);
    if (list->repeats)
        take_means(list);
    put_in_order(list, options, session,
                 groups_first && split_grouping(options->split) > BY_AGGR_ID);
}

void row_list_free(struct row_list *list)
{
    vec_each(scope, &list->scopes)
        strbuf_free(&scope->label);
    vec_free(&list->scopes);
    vec_free(&list->means);
    index_free(&list->by_label);
    vec_free(list);
}
