#include "session/monitor.h"

#include "base/clock.h"
#include "stats/baseline.h"

static size_t watch_count(const struct monitor *monitor)
{
    return monitor->selection.watches.count + monitor->view_watches.count;
}

/* The selection's watches, then the views' watches. */
static struct watch *watch_at(const struct monitor *monitor, size_t index)
{
    const size_t selected = monitor->selection.watches.count;
    return index < selected ? monitor->selection.watches.items[index]
                            : monitor->view_watches.items[index - selected];
}

static void regroup(struct monitor *monitor)
{
    const struct history *history = &monitor->history;
    for (enum group_by by = BY_ALL; by < GROUP_BY_COUNT; by++) {
        grouping_free(&monitor->groupings[by]);
        if (grouping_is_possible(by, history->aggr_ids, history->aggr_count))
            grouping_build(&monitor->groupings[by], by, history->aggr_ids, history->aggr_count);
        if (!monitor->machine)
            continue;
        const struct topology *topology = &monitor->machine->topology;
        grouping_measure(&monitor->groupings[by], history->aggr_ids, history->aggr_count,
                         topology->socket_count, topology->core_count,
                         cpuset_count(&topology->online));
    }
}

static void drop_baselines(const struct monitor *monitor)
{
    for (size_t i = 0; i < watch_count(monitor); i++)
        baseline_drop(watch_at(monitor, i));
}

void monitor_set_aggr_ids(struct monitor *monitor, const struct aggr_id *aggr_ids,
                          size_t aggr_count, size_t most_frames)
{
    monitor_freeze(monitor, false);
    history_free(&monitor->history);
    history_init(&monitor->history, aggr_ids, aggr_count, most_frames);
    task_totals_free(&monitor->per_task);
    drop_baselines(monitor);
    regroup(monitor);
    monitor->ended = false;
}

struct monitor *monitor_create(const struct machine *machine, struct catalogs *catalogs)
{
    struct monitor *monitor = mem_alloc(sizeof(*monitor));
    monitor->machine = machine;
    monitor->selection.catalogs = catalogs;
    monitor->selection.context = (struct metric_context){.counts_cpus = true, .core_wide = true};
    monitor->interval_ms = INTERVAL_DEFAULT_MS;
    monitor_set_aggr_ids(monitor, &(struct aggr_id){.kind = AGGR_ANYWHERE}, 1, 1);
    return monitor;
}

static void stop_counting(struct monitor *monitor)
{
    if (monitor->counting)
        count_destroy(monitor->counting);
    selection_clear(&monitor->selection);
    vec_each(view_watch, &monitor->view_watches)
        watch_free(*view_watch);
    vec_free(&monitor->view_watches);
    vec_free(&monitor->target.pids);
}

void monitor_destroy(struct monitor *monitor)
{
    if (!monitor)
        return;
    stop_counting(monitor);
    history_free(&monitor->history);
    history_free(&monitor->paused);
    task_totals_free(&monitor->per_task);
    task_totals_free(&monitor->paused_tasks);
    for (size_t i = 0; i < GROUP_BY_COUNT; i++)
        grouping_free(&monitor->groupings[i]);
    free(monitor);
}

/* Whether each counted CPU has all its siblings counted too. */
static bool covers_whole_cores(const struct topology *topology, const struct cpuset *cpus)
{
    if (!topology->smt_active || !cpuset_count(cpus))
        return true;
    vec_each(counted, &topology->places) {
        vec_each(other, &topology->places) {
            if (other->core == counted->core && other->socket == counted->socket &&
                cpuset_has(cpus, counted->cpu) && !cpuset_has(cpus, other->cpu))
                return false;
        }
    }
    return true;
}

static void adopt_target(struct monitor *monitor, const struct target *target)
{
    target_copy(&monitor->target, target);

    struct metric_context *context = &monitor->selection.context;
    context->counts_cpus = target->kind == TARGET_CPUS;
    context->core_wide =
        context->counts_cpus && covers_whole_cores(&monitor->machine->topology, &target->cpus);
}

bool monitor_set_target(struct monitor *monitor, const struct target *target, size_t most_frames,
                        struct error *err)
{
    struct counting *counting = count_create(monitor->machine, target, monitor->interval_ms, err);
    if (!counting)
        return false;
    if (monitor->started && !count_start(counting, COUNT_IN_BACKGROUND, err)) {
        count_destroy(counting);
        return false;
    }

    /* What can count, and even what a formula says, depends on the target. */
    struct set chosen = {0};
    selection_to_items(&monitor->selection, &chosen.items);
    stop_counting(monitor);
    monitor->selection.counting = monitor->counting = counting;
    adopt_target(monitor, target);
    size_t aggr_count = 0;
    const struct aggr_id *aggr_ids = count_aggr_ids(counting, &aggr_count);
    monitor_set_aggr_ids(monitor, aggr_ids, aggr_count, most_frames);

    struct error past_limit;
    selection_add_set(&monitor->selection, &chosen, &past_limit);
    set_free(&chosen);
    count_set_attribution(counting, monitor->attributing);
    monitor_apply(monitor);
    return true;
}

static bool needs_counters(const struct watch *watch)
{
    return watch->state == STATE_AVAILABLE && !watch->counters;
}

struct batch {
    VEC(const struct event *) events;
    VEC(uint32_t *) homes; /* where each one's id goes */
};

/* The CPUs through which an uncore event's units are read. */
static struct cpuset readers_of(const struct event *event)
{
    struct cpuset readers = {0};
    vec_each(part, &event->parts) {
        if (part->pmu)
            cpuset_unite(&readers, &part->pmu->cpus);
    }
    return readers;
}

/* Notes where a socket has several units. One whose CPU is not counted is read at another unit's
 * aggregation id, and units of different kinds do not pair up; both leave the rows to the sockets.
 */
static void count_units(const struct monitor *monitor, struct watch *watch)
{
    const struct topology *topology = &monitor->machine->topology;
    struct cpuset first = {0};
    vec_each(input, &watch->inputs) {
        if (input->class != PMU_UNCORE || input->per_package)
            continue;
        const struct cpuset readers = readers_of(input);
        const size_t count = cpuset_count(&readers);
        struct cpuset counted = readers;
        if (cpuset_count(&monitor->target.cpus))
            cpuset_intersect(&counted, &monitor->target.cpus);
        first = cpuset_count(&first) ? first : readers;
        if (count <= topology->socket_count)
            continue;
        input->per_core = count >= topology->core_count;
        if (input->per_core || (cpuset_equal(&counted, &readers) && cpuset_equal(&first, &readers)))
            input->units = (unsigned)count;
    }
}

static void add_to_batch(const struct monitor *monitor, struct batch *batch, struct watch *watch)
{
    count_units(monitor, watch);
    watch->counters = mem_array(watch->inputs.count, sizeof(*watch->counters));
    for (size_t i = 0; i < watch->inputs.count; i++) {
        if (watch->inputs.items[i].state != STATE_AVAILABLE)
            continue;
        *vec_add(&batch->events) = &watch->inputs.items[i];
        *vec_add(&batch->homes) = &watch->counters[i];
    }
}

/* Plans a metric's inputs together, and the events that were written in one pair of braces. */
static void plan(struct monitor *monitor, size_t index)
{
    struct watch *watch = watch_at(monitor, index);
    struct batch batch = {0};
    add_to_batch(monitor, &batch, watch);
    for (size_t i = index + 1; i < watch_count(monitor); i++) {
        struct watch *other = watch_at(monitor, i);
        if (needs_counters(other) && watch_in_same_braces(watch, other))
            add_to_batch(monitor, &batch, other);
    }

    const size_t count = batch.events.count;
    uint32_t *ids = mem_array(count, sizeof(*ids));
    if (count)
        count_add(monitor->counting, batch.events.items, count, count > 1 && !watch->ungrouped,
                  ids);
    for (size_t i = 0; i < count; i++) {
        *batch.homes.items[i] = ids[i];
        history_keep(&monitor->history, ids[i]);
    }
    free(ids);
    vec_free(&batch.events);
    vec_free(&batch.homes);
}

static void plan_all(struct monitor *monitor)
{
    for (size_t i = 0; i < watch_count(monitor); i++) {
        if (needs_counters(watch_at(monitor, i)))
            plan(monitor, i);
    }
}

void monitor_apply(struct monitor *monitor)
{
    if (!monitor->counting)
        return;
    plan_all(monitor);
    if (monitor->started)
        count_commit(monitor->counting);
}

static void take_outcome(const struct monitor *monitor, struct watch *watch)
{
    for (size_t i = 0; i < watch->value_input_count && watch->state == STATE_AVAILABLE; i++) {
        struct error reason;
        const enum state state = count_outcome(monitor->counting, watch->counters[i], &reason);
        if (state != STATE_AVAILABLE)
            watch_refuse_input(watch, i, state, reason.text);
    }
}

bool monitor_start(struct monitor *monitor, enum count_pace pace, struct error *err)
{
    if (!monitor->counting)
        return true;
    plan_all(monitor);
    monitor->started = count_start(monitor->counting, pace, err);
    for (size_t i = 0; monitor->started && pace == COUNT_IN_CALLER && i < watch_count(monitor); i++)
        take_outcome(monitor, watch_at(monitor, i));
    return monitor->started;
}

static bool is_in_use(const struct monitor *monitor, uint32_t counter)
{
    for (size_t i = 0; i < watch_count(monitor); i++) {
        const struct watch *watch = watch_at(monitor, i);
        for (size_t input = 0; watch->counters && input < watch->inputs.count; input++) {
            if (watch->counters[input] == counter)
                return true;
        }
    }
    return false;
}

static void release(struct monitor *monitor, struct watch *watch)
{
    uint32_t *counters = watch->counters;
    watch->counters = NULL;
    for (size_t i = 0; monitor->counting && counters && i < watch->inputs.count; i++) {
        if (!counters[i])
            continue;
        count_remove(monitor->counting, &counters[i], 1);
        if (!is_in_use(monitor, counters[i]))
            history_forget(&monitor->history, counters[i]);
    }
    free(counters);
}

void monitor_remove(struct monitor *monitor, size_t index)
{
    release(monitor, monitor->selection.watches.items[index]);
    selection_remove(&monitor->selection, index);
}

bool monitor_load_set(struct monitor *monitor, const struct set *set, struct error *err)
{
    struct selection old = monitor->selection;
    struct selection fresh = {.catalogs = old.catalogs,
                              .context = old.context,
                              .counting = old.counting,
                              .recorded = old.recorded};
    if (!selection_add_set(&fresh, set, err)) {
        selection_clear(&fresh);
        return false;
    }
    monitor->selection = fresh;
    if (monitor->counting)
        plan_all(monitor);
    vec_each(watch, &old.watches)
        release(monitor, *watch);
    selection_clear(&old);
    monitor_apply(monitor);
    return true;
}

void monitor_invite(struct monitor *monitor, struct watch *view_watch)
{
    selection_judge(&monitor->selection, view_watch);
    *vec_add(&monitor->view_watches) = view_watch;
}

void monitor_dismiss(struct monitor *monitor, struct watch *view_watch)
{
    size_t index = 0;
    while (monitor->view_watches.items[index] != view_watch)
        index++;
    vec_remove(&monitor->view_watches, index);
    release(monitor, view_watch);
    watch_free(view_watch);
}

void monitor_set_interval(struct monitor *monitor, uint32_t interval_ms)
{
    monitor->interval_ms = interval_ms;
    if (monitor->counting)
        count_set_interval(monitor->counting, interval_ms);
}

void monitor_set_attribution(struct monitor *monitor, bool on)
{
    monitor->attributing = on;
    if (!monitor->counting)
        return;
    task_totals_free(&monitor->per_task);
    task_totals_free(&monitor->paused_tasks);
    count_set_attribution(monitor->counting, on);
    monitor_apply(monitor);
}

/* True when a CPU has told its position, as one does on first coming online. */
static bool follow_places(struct monitor *monitor, const struct frame *frame)
{
    bool moved = false;
    for (size_t i = 0; i < frame->aggr_count; i++) {
        const struct aggr_id *old = &monitor->history.aggr_ids[i], *new = &frame->aggr_ids[i];
        moved |= old->socket != new->socket || old->core != new->core || old->node != new->node;
        for (size_t w = 0; old->id != new->id &&w < watch_count(monitor); w++)
            baseline_clear_aggr(watch_at(monitor, w), &monitor->history, i);
    }
    return moved;
}

/* The groups of processes are named after those on show. */
static void relabel(struct monitor *monitor)
{
    const struct history *history = monitor_shown_history(monitor);
    for (size_t i = 0; i < history->aggr_count && history->aggr_ids[i].kind == AGGR_PROCESS; i++)
        group_set_aggr_id(&monitor->groupings[BY_AGGR_ID].items[i], &history->aggr_ids[i]);
}

void monitor_feed(struct monitor *monitor, const struct frame *frame)
{
    const bool moved = follow_places(monitor, frame);
    history_add(&monitor->history, frame);
    if (moved)
        regroup(monitor);
    relabel(monitor);
    task_totals_add(&monitor->per_task, frame);
    for (size_t i = 0; i < watch_count(monitor); i++) {
        baseline_align(watch_at(monitor, i), &monitor->history);
        if (monitor->frozen)
            baseline_align(watch_at(monitor, i), &monitor->paused);
    }
    monitor->ended |= frame->is_last;
}

void monitor_restart_tasks(struct monitor *monitor, const size_t *aggr_ids, size_t aggr_count)
{
    task_totals_restart(&monitor->per_task, aggr_ids, aggr_count);
    task_totals_free(&monitor->paused_tasks);
}

void monitor_zero(struct monitor *monitor)
{
    history_zero(&monitor->history);
    if (monitor->frozen)
        history_zero(&monitor->paused);
    monitor_restart_tasks(monitor, monitor->per_task.aggr_ids.items,
                          monitor->per_task.aggr_ids.count);
    drop_baselines(monitor);
}

void monitor_freeze(struct monitor *monitor, bool frozen)
{
    if (frozen == monitor->frozen)
        return;
    monitor->paused_frame = monitor_shown_frame(monitor);
    monitor->frozen = frozen;
    if (frozen) {
        history_copy(&monitor->paused, &monitor->history);
        task_totals_copy(&monitor->paused_tasks, &monitor->per_task);
        for (size_t i = 0; i < watch_count(monitor); i++) {
            struct watch *watch = watch_at(monitor, i);
            baseline_copy(&watch->paused_baseline, &watch->baseline, watch->inputs.count,
                          &monitor->history);
        }
    } else {
        history_free(&monitor->paused);
        task_totals_free(&monitor->paused_tasks);
    }
    relabel(monitor);
}

bool monitor_step(struct monitor *monitor, int64_t frames)
{
    if (!monitor_shown_history(monitor)->frame_count)
        return false;
    monitor_freeze(monitor, true);
    const int64_t oldest = (int64_t)history_oldest(&monitor->paused);
    const int64_t newest = (int64_t)monitor->paused.frame_count - 1;
    const int64_t before = (int64_t)monitor->paused_frame, wanted = before + frames;
    monitor->paused_frame = (uint64_t)(wanted < oldest   ? oldest
                                       : wanted > newest ? newest
                                                         : wanted);
    return (int64_t)monitor->paused_frame != before;
}

const struct history *monitor_shown_history(const struct monitor *monitor)
{
    return monitor->frozen ? &monitor->paused : &monitor->history;
}

struct task_totals *monitor_shown_tasks(struct monitor *monitor)
{
    return monitor->frozen ? &monitor->paused_tasks : &monitor->per_task;
}

uint64_t monitor_shown_frame(const struct monitor *monitor)
{
    return monitor->frozen ? monitor->paused_frame : monitor->history.frame_count - 1;
}

const struct grouping *monitor_rows(const struct monitor *monitor, const struct watch *watch,
                                    enum group_by by)
{
    const enum group_by finest = watch_finest_rows(watch);
    if (by == BY_AGGR_ID)
        by = finest;
    else if (by != BY_ALL && (finest == BY_SOCKET ||
                              (by == BY_NODE && finest == BY_AGGR_ID && watch_is_uncore(watch))))
        by = BY_SOCKET;
    return &monitor->groupings[monitor->groupings[by].count ? by : BY_AGGR_ID];
}

void monitor_bind(const struct monitor *monitor, struct evaluator *evaluator,
                  const struct watch *watch)
{
    evaluator_bind(evaluator, monitor_shown_history(monitor), watch);
    bool is_of_view = false;
    vec_each(view_watch, &monitor->view_watches)
        is_of_view |= *view_watch == watch;
    evaluator->level_one = level_one_find(
        watch, is_of_view ? monitor->view_watches.items : monitor->selection.watches.items,
        is_of_view ? monitor->view_watches.count : monitor->selection.watches.count,
        monitor->machine);
}

const struct aggr_group *monitor_all(const struct monitor *monitor)
{
    return monitor->groupings[BY_ALL].items;
}
