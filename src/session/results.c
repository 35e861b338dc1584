#include "session/results.h"

#include "session/past/past_tasks.h"
#include "session/selection_state.h"
#include "stats/baseline.h"

struct results {
    const struct machine *machine;
    const struct selection *selection;
    struct history history;
    struct grouping groupings[GROUP_BY_COUNT];
    int *units[GROUP_BY_COUNT]; /* once asked for: each CPU's cluster, cache or die, or -1 */
    struct task_totals per_task;
    struct process_table processes;

    /* While frozen, these paused copies stay on show and counting goes on. */
    bool frozen;
    struct history paused;
    struct task_totals paused_tasks;
    uint64_t paused_frame;

    bool keeps_past_tasks, has_recalled;
    struct past_tasks past;
    struct task_totals recalled; /* of `paused_frame`, where that is not the last */
};

/* A CPU keeps what was read while it was online. */
static void read_units(struct results *results, enum group_by by)
{
    int (*const read)(const struct reader *, int) = by == BY_DIE     ? topology_read_die
                                                    : by == BY_CACHE ? topology_read_cache
                                                                     : topology_read_cluster;
    for (size_t i = 0; i < results->history.aggr_count; i++) {
        const struct aggr_id *cpu = &results->history.aggr_ids[i];
        int *unit = &results->units[by][i];
        if (*unit < 0)
            *unit = read(results->machine->reader, cpu->id);
        /* As in perf, a socket is one die unless the kernel says otherwise. */
        if (*unit < 0 && by == BY_DIE && cpu->socket >= 0)
            *unit = 0;
    }
}

static void build_grouping(struct results *results, enum group_by by)
{
    const struct history *history = &results->history;
    struct grouping *grouping = &results->groupings[by];
    grouping_free(grouping);
    if (results->units[by]) {
        read_units(results, by);
        grouping_build_units(grouping, by, history->aggr_ids, history->aggr_count,
                             results->units[by]);
        vec_each(group, grouping) {
            const int die = topology_read_die(results->machine->reader, group->aggr.id);
            group->die = die < 0 ? 0 : die;
        }
    } else if (!grouping_needs_machine(by) &&
               grouping_is_possible(by, history->aggr_ids, history->aggr_count)) {
        grouping_build(grouping, by, history->aggr_ids, history->aggr_count);
    }
    if (!results->machine)
        return;
    const struct topology *topology = &results->machine->topology;
    grouping_measure(grouping, history->aggr_ids, history->aggr_count, topology->socket_count,
                     topology->core_count, cpuset_count(&topology->online));
}

bool results_offer(struct results *results, enum group_by by)
{
    const struct history *history = &results->history;
    if (grouping_needs_machine(by) && !results->units[by] && results->machine &&
        grouping_is_possible(by, history->aggr_ids, history->aggr_count)) {
        results->units[by] = mem_array(history->aggr_count, sizeof(int));
        for (size_t i = 0; i < history->aggr_count; i++)
            results->units[by][i] = -1;
        build_grouping(results, by);
    }
    return results_grouping(results, by)->count > 0;
}

static void forget_units(struct results *results)
{
    for (size_t i = 0; i < GROUP_BY_COUNT; i++) {
        free(results->units[i]);
        results->units[i] = NULL;
    }
}

static void regroup(struct results *results)
{
    for (enum group_by by = BY_ALL; by < BY_INSTANCE; by++)
        build_grouping(results, by);
}

static void drop_baselines(const struct results *results)
{
    for (size_t i = 0; i < selection_count_all(results->selection); i++)
        baseline_drop(selection_watch_at(results->selection, i));
}

void results_restart(struct results *results, const struct aggr_id *aggr_ids, size_t aggr_count,
                     size_t most_frames)
{
    results_freeze(results, false);
    history_free(&results->history);
    past_tasks_free(&results->past);
    history_init(&results->history, aggr_ids, aggr_count, most_frames);
    task_totals_free(&results->per_task);
    drop_baselines(results);
    forget_units(results);
    regroup(results);
}

/* True when a CPU has told its position, as one does on first coming online. */
static bool follow_aggr_ids(struct results *results, const struct frame *frame)
{
    bool moved = false;
    for (size_t i = 0; i < frame->aggr_count; i++) {
        const struct aggr_id *old = &results->history.aggr_ids[i], *new = &frame->aggr_ids[i];
        moved |= old->socket != new->socket || old->core != new->core || old->node != new->node;
        for (size_t w = 0; old->id != new->id &&w < selection_count_all(results->selection); w++)
            baseline_clear_aggr(selection_watch_at(results->selection, w), &results->history, i);
    }
    return moved;
}

/* The groups of processes are named after those on show. */
static void relabel(struct results *results)
{
    const struct history *history = results_shown_history(results);
    for (size_t i = 0; i < history->aggr_count && history->aggr_ids[i].kind == AGGR_PROCESS; i++)
        group_set_aggr_id(&results->groupings[BY_AGGR_ID].items[i], &history->aggr_ids[i]);
}

void results_add(struct results *results, const struct frame *frame)
{
    const bool moved = follow_aggr_ids(results, frame);
    history_add(&results->history, frame);
    if (moved)
        regroup(results);
    relabel(results);
    task_totals_add(&results->per_task, frame);
    if (results->keeps_past_tasks)
        past_tasks_add(&results->past, results->history.frame_count - 1, frame,
                       results->history.depth);
    process_table_add(&results->processes, frame);
    for (size_t i = 0; i < selection_count_all(results->selection); i++) {
        baseline_align(selection_watch_at(results->selection, i), &results->history);
        if (results->frozen)
            baseline_align(selection_watch_at(results->selection, i), &results->paused);
    }
}

void results_restart_tasks(struct results *results, const size_t *aggr_ids, size_t aggr_count)
{
    task_totals_restart(&results->per_task, aggr_ids, aggr_count);
    task_totals_free(&results->paused_tasks);
    results->has_recalled = false;
}

void results_zero(struct results *results)
{
    history_zero(&results->history);
    if (results->frozen)
        history_zero(&results->paused);
    results_restart_tasks(results, results->per_task.aggr_ids.items,
                          results->per_task.aggr_ids.count);
    drop_baselines(results);
}

void results_freeze(struct results *results, bool frozen)
{
    if (frozen == results->frozen)
        return;
    results->paused_frame = results_shown_frame(results);
    results->frozen = frozen;
    if (frozen) {
        history_copy(&results->paused, &results->history);
        task_totals_copy(&results->paused_tasks, &results->per_task);
        for (size_t i = 0; i < selection_count_all(results->selection); i++) {
            struct watch *watch = selection_watch_at(results->selection, i);
            baseline_copy(&watch->paused_baseline, &watch->baseline, watch->inputs.count,
                          &results->history);
        }
    } else {
        history_free(&results->paused);
        task_totals_free(&results->paused_tasks);
    }
    relabel(results);
}

bool results_step(struct results *results, int64_t frames)
{
    if (!results_shown_history(results)->frame_count)
        return false;
    results_freeze(results, true);
    results->has_recalled = false;
    const int64_t oldest = (int64_t)history_oldest(&results->paused);
    const int64_t newest = (int64_t)results->paused.frame_count - 1;
    const int64_t before = (int64_t)results->paused_frame, wanted = before + frames;
    results->paused_frame = (uint64_t)(wanted < oldest   ? oldest
                                       : wanted > newest ? newest
                                                         : wanted);
    return (int64_t)results->paused_frame != before;
}

const struct history *results_shown_history(const struct results *results)
{
    return results->frozen ? &results->paused : &results->history;
}

void results_keep_past_tasks(struct results *results)
{
    results->keeps_past_tasks = true;
}

struct task_totals *results_shown_tasks(struct results *results)
{
    if (!results_show_the_past(results))
        return results->frozen ? &results->paused_tasks : &results->per_task;
    if (!results->has_recalled) {
        task_totals_restart(&results->recalled, results->per_task.aggr_ids.items,
                            results->per_task.aggr_ids.count);
        past_tasks_recall(&results->past, results->paused_frame, &results->recalled);
    }
    results->has_recalled = true;
    return &results->recalled;
}

uint64_t results_shown_frame(const struct results *results)
{
    return results->frozen ? results->paused_frame : results->history.frame_count - 1;
}

/* Whether each of these rows has at least one whole unit of each uncore input. */
static bool has_unit_in_each(const struct watch *watch, const struct grouping *rows)
{
    for (size_t i = 0; i < watch->value_input_count; i++) {
        const struct event *input = &watch->inputs.items[i];
        if (event_is_uncore(input) && input->units < rows->count)
            return false;
    }
    return true;
}

const struct grouping *results_rows(const struct results *results, const struct watch *watch,
                                    enum group_by by)
{
    if (by == BY_INSTANCE && watch->instance_rows.count)
        return &watch->instance_rows;
    const enum group_by finest = watch_finest_rows(watch);
    if (by == BY_AGGR_ID || by == BY_INSTANCE ||
        (grouping_needs_machine(by) && !has_unit_in_each(watch, &results->groupings[by])))
        by = finest;
    else if (by != BY_ALL && (finest == BY_SOCKET ||
                              (by == BY_NODE && finest == BY_AGGR_ID && watch_is_uncore(watch))))
        by = BY_SOCKET;
    return &results->groupings[results->groupings[by].count ? by : BY_AGGR_ID];
}

void results_bind(const struct results *results, struct evaluator *evaluator,
                  const struct watch *watch)
{
    evaluator_bind(evaluator, results_shown_history(results), watch);
    const struct watch_list *peers = &results->selection->watches;
    vec_each(view_watch, &results->selection->view_watches)
        peers = *view_watch == watch ? &results->selection->view_watches : peers;
    evaluator->level_one = level_one_find(watch, peers->items, peers->count, results->machine);
}

enum standing results_judge(const struct results *results, const struct evaluator *evaluator,
                            const struct aggr_group *group, struct value value, bool is_total)
{
    if (evaluator->watch->kind != KIND_METRIC)
        return STANDING_UNJUDGED;
    return alarm_judge(evaluator, selection_find(results->selection, CPU_BUSY_METRIC),
                       (struct value_origin){group, results_shown_frame(results), is_total}, value);
}

const struct aggr_group *results_all(const struct results *results)
{
    return results->groupings[BY_ALL].items;
}

struct results *results_create(const struct machine *machine, const struct selection *selection)
{
    struct results *results = mem_alloc(sizeof(*results));
    *results = (struct results){.machine = machine, .selection = selection};
    results_restart(results, &(struct aggr_id){.kind = AGGR_ANYWHERE}, 1, 1);
    return results;
}

void results_destroy(struct results *results)
{
    history_free(&results->history);
    history_free(&results->paused);
    past_tasks_free(&results->past);
    task_totals_free(&results->recalled);
    task_totals_free(&results->per_task);
    task_totals_free(&results->paused_tasks);
    process_table_free(&results->processes);
    for (size_t i = 0; i < GROUP_BY_COUNT; i++)
        grouping_free(&results->groupings[i]);
    forget_units(results);
    free(results);
}

struct history *results_history(struct results *results)
{
    return &results->history;
}

struct task_totals *results_tasks(struct results *results)
{
    return &results->per_task;
}

struct process_table *results_processes(struct results *results)
{
    return &results->processes;
}

struct watch *results_cpu_time(const struct results *results)
{
    vec_each(watch, &results->selection->view_watches) {
        if (watch_is_count(*watch) && (*watch)->inputs.items[0].is_clock)
            return *watch;
    }
    return NULL;
}

const struct grouping *results_grouping(const struct results *results, enum group_by by)
{
    return &results->groupings[by == BY_INSTANCE ? BY_AGGR_ID : by];
}

bool results_are_frozen(const struct results *results)
{
    return results->frozen;
}

bool results_show_the_past(const struct results *results)
{
    return results->frozen && results->paused_frame + 1 < results->paused.frame_count;
}
