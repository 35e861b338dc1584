#include "session/results.h"

#include "stats/baseline.h"

struct results {
    const struct machine *machine;
    const struct selection *selection;
    struct history history;
    struct grouping groupings[GROUP_BY_COUNT];
    struct task_totals per_task;

    /* While frozen, these paused copies stay on show and counting goes on. */
    bool frozen;
    struct history paused;
    struct task_totals paused_tasks;
    uint64_t paused_frame;
};

static void regroup(struct results *results)
{
    const struct history *history = &results->history;
    for (enum group_by by = BY_ALL; by < GROUP_BY_COUNT; by++) {
        grouping_free(&results->groupings[by]);
        if (grouping_is_possible(by, history->aggr_ids, history->aggr_count))
            grouping_build(&results->groupings[by], by, history->aggr_ids, history->aggr_count);
        if (!results->machine)
            continue;
        const struct topology *topology = &results->machine->topology;
        grouping_measure(&results->groupings[by], history->aggr_ids, history->aggr_count,
                         topology->socket_count, topology->core_count,
                         cpuset_count(&topology->online));
    }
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
    history_init(&results->history, aggr_ids, aggr_count, most_frames);
    task_totals_free(&results->per_task);
    drop_baselines(results);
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

struct task_totals *results_shown_tasks(struct results *results)
{
    return results->frozen ? &results->paused_tasks : &results->per_task;
}

uint64_t results_shown_frame(const struct results *results)
{
    return results->frozen ? results->paused_frame : results->history.frame_count - 1;
}

const struct grouping *results_rows(const struct results *results, const struct watch *watch,
                                    enum group_by by)
{
    const enum group_by finest = watch_finest_rows(watch);
    if (by == BY_AGGR_ID)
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
    bool is_of_view = false;
    vec_each(view_watch, &results->selection->view_watches)
        is_of_view |= *view_watch == watch;
    evaluator->level_one = level_one_find(
        watch,
        is_of_view ? results->selection->view_watches.items : results->selection->watches.items,
        is_of_view ? results->selection->view_watches.count : results->selection->watches.count,
        results->machine);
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
    task_totals_free(&results->per_task);
    task_totals_free(&results->paused_tasks);
    for (size_t i = 0; i < GROUP_BY_COUNT; i++)
        grouping_free(&results->groupings[i]);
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

const struct grouping *results_grouping(const struct results *results, enum group_by by)
{
    return &results->groupings[by];
}

bool results_are_frozen(const struct results *results)
{
    return results->frozen;
}

bool results_show_the_past(const struct results *results)
{
    return results->frozen && results->paused_frame + 1 < results->paused.frame_count;
}
