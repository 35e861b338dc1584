#include "count/interval.h"

#include "base/clock.h"
#include "base/time_of_day.h"
#include "count/event_class.h"

enum {
    STUCK_AFTER_MS = 1,
    USER_STUCK_AFTER_MS = 200,
    FIRST_TURN_WITHIN_MS = 100, /* ten groups' turns at the kernel's slowest tick */

    /* A handover from one group to another may take this part of an exact interval. */
    HANDOVER_ONE_IN = 1000,
};

static const char *const stuck =
    "the cycle counter stays at 0 while the CPU is busy, as under some hypervisors; enable the "
    "virtual PMU for this machine, and check it with `pmtop selftest`";
static const char *const starved =
    "it got no turn on a counter in this interval; watch fewer hardware events, lengthen the "
    "interval, or free the NMI watchdog's counter: sysctl kernel.nmi_watchdog=0";
static const char *const both_modes =
    "the kernel's clocks run through user and kernel mode alike, so this counts both";
static const char *const ended = "the target had ended before the counter could be opened";

/* Even an idle CPU spends cycles on being read. In user mode alone a CPU may truly spend none, and
 * a task few, so only a task's long silence is telling. */
static bool seems_stuck(const struct group_set *set, const struct counter *counter,
                        const struct reading *reading)
{
    if (reading->count > 0 || reading->running_ns < STUCK_AFTER_MS * NS_PER_MS)
        return false;
    const struct encoding *encoding = &counter->event.parts.items[0].encoding;
    if (encoding->exclude_host || encoding->exclude_idle)
        return false;
    if (counter->mode == MODE_ALL)
        return true;
    return !set->scope->whole_cpus && !counter->has_counted &&
           counter->silent_ns >= USER_STUCK_AFTER_MS * NS_PER_MS;
}

static void flag_stuck(const struct group_set *set, struct counter *counter, struct column *column)
{
    const size_t count = set->scope->aggr_ids.count;
    for (size_t i = 0; i < count; i++) {
        counter->has_counted = counter->has_counted || column->readings[i].count > 0;
        counter->silent_ns += column->readings[i].running_ns;
    }
    for (size_t i = 0; i < count; i++) {
        struct reading *reading = &column->readings[i];
        if (state_has_value(reading->state) && seems_stuck(set, counter, reading)) {
            reading->state = STATE_SUSPECT;
            column->reason = stuck;
        }
    }
}

/* On CPUs each of the counter's descriptors under the aggregation id should have been enabled all
 * the time. What tasks or a cgroup would have run, nothing tells. */
static float counted_share(const struct group_set *set, const struct counter *counter, size_t aggr,
                           uint64_t span_ns)
{
    if (!set->scope->whole_cpus)
        return 0;
    uint64_t expected_ns = 0;
    vec_each(group, &set->groups) {
        vec_each(open, &(*group)->open_groups) {
            if (open->where.aggr != aggr || open->status == OPEN_GROUP_WAITING)
                continue;
            vec_each(event_fd, &open->fds)
                expected_ns +=
                    event_fd->member && event_fd->member->counter == counter ? span_ns : 0;
        }
    }
    const uint64_t enabled_ns = counter->deltas[aggr].enabled_ns;
    return enabled_ns < expected_ns ? (float)enabled_ns / (float)expected_ns : 0;
}

static struct reading reading_of(const struct group_set *set, const struct counter *counter,
                                 size_t aggr, uint64_t span_ns)
{
    const struct delta *delta = &counter->deltas[aggr];
    if (!delta->counted)
        return (struct reading){.state = delta->trouble};
    struct reading reading = {.count = delta->count,
                              .enabled_ns = delta->enabled_ns,
                              .running_ns = delta->running_ns,
                              .state = STATE_EXACT};
    if (delta->trouble != STATE_ABSENT) {
        reading.state = STATE_PARTIAL;
        reading.counted_share = counted_share(set, counter, aggr, span_ns);
    } else if (delta->handover_ns > span_ns / HANDOVER_ONE_IN &&
               delta->handover_ns > delta->enabled_ns / HANDOVER_ONE_IN &&
               (delta->count > 0 || delta->running_ns > 0)) {
        reading.state = STATE_ESTIMATED;
    }
    return reading;
}

static bool is_tool(const struct counter *counter)
{
    return counter->pmu_event_count == 0 && !counter->refusal;
}

static bool is_cpu_time(const struct counter *counter)
{
    return is_tool(counter) && event_tool(&counter->event) > TOOL_DURATION_TIME;
}

static void read_used_time(struct interval *interval, bool target_has_ended)
{
    struct group_set *set = interval->attribution->set;
    bool wanted = false;
    group_set_lock(set);
    vec_each(counter, set->counters)
        wanted = wanted || is_cpu_time(*counter);
    group_set_unlock(set);
    used_time_read(&interval->used_time, wanted, target_has_ended);
}

/* As in perf, duration_time stands at the first aggregation id alone, so that it has a sum. */
static void fill_tool_column(const struct interval *interval, const struct counter *counter,
                             struct column *column)
{
    const size_t count = interval->attribution->set->scope->aggr_ids.count;
    memset(column->readings, 0, count * sizeof(*column->readings));
    if (is_cpu_time(counter))
        used_time_fill(&interval->used_time, event_tool(&counter->event), column);
    else
        column->readings[0] = (struct reading){.count = column->span_ns,
                                               .enabled_ns = column->span_ns,
                                               .running_ns = column->span_ns,
                                               .state = STATE_EXACT};
}

static void fill_column(const struct interval *interval, struct counter *counter,
                        struct column *column)
{
    const struct group_set *set = interval->attribution->set;
    const uint64_t began_ns = interval->began_ns;
    const uint64_t since_ns = counter->since_ns > began_ns ? counter->since_ns : began_ns;
    column->counter = counter->id;
    column->span_ns = set->pass_ns - since_ns;
    column->mode = counter->mode;
    column->reason = counter->refusal ? counter->refusal->reason : counter->reason;
    if (is_tool(counter)) {
        fill_tool_column(interval, counter, column);
        return;
    }
    for (size_t i = 0; i < set->scope->aggr_ids.count; i++) {
        const struct aggr_id *aggr = &set->scope->aggr_ids.items[i];
        struct reading *reading = &column->readings[i];
        *reading = reading_of(set, counter, i, column->span_ns);
        if (counter->refusal && (aggr->kind != AGGR_PROCESS || aggr->id != 0)) {
            reading->state = counter->refusal->state;
        } else if (reading->state == STATE_ABSENT && aggr->kind == AGGR_ANYWHERE &&
                   !set->scope->split) {
            reading->state = STATE_NOT_COUNTED;
            column->reason = ended;
        } else if (reading->running_ns == 0 && reading->enabled_ns > 0 && !column->reason) {
            column->reason = starved;
        }
    }
    if (counter->event.is_clock && counter->event.mode != MODE_ALL && !column->reason)
        column->reason = both_modes;
    if (event_is_cycles(set->scope->machine, &counter->event))
        flag_stuck(set, counter, column);
}

/* A counter that was opened just before the interval ended may still wait for its first turn. It
 * begins with the next interval, and is not called starved. */
static bool has_column(const struct interval *interval, const struct counter *counter)
{
    const struct group_set *set = interval->attribution->set;
    const bool is_new = counter->since_ns > interval->began_ns;
    if (is_cpu_time(counter) && (is_new || interval->used_time.reads < 2))
        return false;
    for (size_t i = 0; is_new && i < set->scope->aggr_ids.count; i++) {
        const struct delta *delta = &counter->deltas[i];
        if (delta->running_ns == 0 && delta->enabled_ns > 0 &&
            delta->enabled_ns < FIRST_TURN_WITHIN_MS * NS_PER_MS)
            return false;
    }
    return counter->published;
}

static void fill_columns(const struct interval *interval, struct frame_store *store)
{
    const struct group_set *set = interval->attribution->set;
    const size_t aggr_ids = set->scope->aggr_ids.count;
    vec_reserve(&store->columns, set->counters->count + 1);
    vec_reserve(&store->readings, set->counters->count * aggr_ids + 1);
    store->columns.count = 0;
    vec_each(counter, set->counters) {
        if (!has_column(interval, *counter))
            continue;
        struct reading *readings = &store->readings.items[store->columns.count * aggr_ids];
        struct column *column = vec_add(&store->columns);
        column->readings = readings;
        fill_column(interval, *counter, column);
    }
}

static void share_by_thread(const struct frame_store *store, const struct counter *counter,
                            struct column *column)
{
    for (size_t row = 0; row < store->tasks.count; row++) {
        const struct reading *reading = &column->readings[store->tasks.items[row].aggr];
        uint64_t count = row < counter->task_counts.count ? counter->task_counts.items[row] : 0;
        if (reading->running_ns > 0 && reading->running_ns < reading->enabled_ns)
            count = (uint64_t)((double)count * (double)reading->enabled_ns /
                               (double)reading->running_ns);
        column->task_counts[row] = count;
    }
}

/* Until the texts stop moving, a task's cgroup only tells whether it has one. */
static void set_cgroup(struct frame_store *store, struct frame_task *task, const char *cgroup)
{
    task->cgroup = cgroup ? "" : NULL;
    if (cgroup)
        strbuf_add_bytes(&store->cgroups, cgroup, strlen(cgroup) + 1);
}

static void list_tasks(struct interval *interval, struct frame_store *store)
{
    struct live_target *target = interval->attribution->target;
    struct task_deltas *task_deltas = &interval->attribution->slicer.task_deltas;
    size_t count = 0;
    const struct frame_task *own =
        target->ops->list_tasks ? target->ops->list_tasks(target, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        vec_push(&store->tasks, own[i]);
        set_cgroup(store, &store->tasks.items[i], own[i].cgroup);
    }
    task_deltas_rename(task_deltas, &target->tasks);
    vec_each(row, &task_deltas->rows) {
        vec_push(&store->tasks, row->task);
        vec_push(&interval->cgroup_ids, row->cgroup);
    }
    store->frame.has_tasks = true;
    store->frame.tasks = store->tasks.items;
    store->frame.task_count = store->tasks.count;
}

static void fill_task_counts(const struct interval *interval, struct frame_store *store)
{
    const struct group_set *set = interval->attribution->set;
    vec_reserve(&store->task_counts, store->columns.count * store->tasks.count + 1);
    size_t at = 0;
    vec_each(entry, set->counters) {
        const struct counter *counter = *entry;
        if (!has_column(interval, counter))
            continue;
        struct column *column = &store->columns.items[at];
        column->task_counts = &store->task_counts.items[at++ * store->tasks.count];
        if (set->row_of && counter->pmu_event_count > 0 && counter->event.class != PMU_UNCORE) {
            share_by_thread(store, counter, column);
        } else if (counter->is_attributed) {
            attribution_share_out(&store->frame, counter, column);
        } else {
            column->task_counts = NULL;
            column->unattributed_reason = counter->unattributed_reason;
        }
    }
}

static void fill_frame(struct interval *interval, struct frame_store *store)
{
    const struct attribution *attribution = interval->attribution;
    const struct group_set *set = attribution->set;
    store->aggr_ids.count = set->scope->aggr_ids.count;
    vec_reserve(&store->aggr_ids, store->aggr_ids.count);
    memcpy(store->aggr_ids.items, set->scope->aggr_ids.items,
           store->aggr_ids.count * sizeof(struct aggr_id));
    fill_columns(interval, store);
    store->frame = (struct frame){
        .time_ns = set->pass_ns - interval->start_ns,
        .duration_ns = set->pass_ns - interval->began_ns,
        .wall_ns = time_of_day_now(),
        .aggr_ids = store->aggr_ids.items,
        .aggr_count = store->aggr_ids.count,
        .columns = store->columns.items,
        .column_count = store->columns.count,
    };
    store->tasks.count = interval->cgroup_ids.count = 0;
    strbuf_truncate(&store->cgroups, 0);
    if (attribution->wanted && !attribution->began_late) {
        list_tasks(interval, store);
        fill_task_counts(interval, store);
    }
}

/* For tasks that were first met in the interval's last records. */
static void add_late_names(struct live_target *target, struct frame_store *store)
{
    if (!tasks_read_names(&target->tasks, &target->set->lock))
        return;
    group_set_lock(target->set);
    vec_each(row, &store->tasks) {
        const struct task *task =
            row->kind == TASK_THREAD ? tasks_find(&target->tasks, row->tid) : NULL;
        if (task && row->comm[0] == '\0')
            memcpy(row->comm, task->comm, COMM_SIZE);
        if (task && row->process_comm[0] == '\0')
            memcpy(row->process_comm, task->process_comm, COMM_SIZE);
    }
    group_set_unlock(target->set);
}

/* This may walk through the hierarchy of cgroups. */
static void add_cgroups(struct interval *interval, struct frame_store *store)
{
    interval->cgroups.fresh = false;
    for (size_t i = 0; i < interval->cgroup_ids.count; i++)
        set_cgroup(store, &store->tasks.items[i],
                   cgroup_names_find(&interval->cgroups, interval->cgroup_ids.items[i]));
    const char *text = store->cgroups.text;
    vec_each(task, &store->tasks) {
        if (task->cgroup) {
            task->cgroup = text;
            text += strlen(text) + 1;
        }
    }
}

void interval_start(struct interval *interval, uint64_t start_ns)
{
    interval->start_ns = interval->began_ns = start_ns;
    read_used_time(interval, false);
    cpu_accounts_start(&interval->accounts);
}

void interval_look_for_removals(const struct interval *interval)
{
    struct live_target *target = interval->attribution->target;
    struct scope_cgroup *removed = NULL;
    while (target->ops->find_removed && (removed = target->ops->find_removed(target))) {
        group_set_lock(target->set);
        attribution_read_groups(interval->attribution);
        removed->is_removed = true;
        group_set_unlock(target->set);
    }
}

bool interval_end(struct interval *interval, struct frame_store *store, bool is_last)
{
    struct attribution *attribution = interval->attribution;
    struct live_target *target = attribution->target;
    struct group_set *set = target->set;
    if (target->ops->before_read)
        target->ops->before_read(target);
    interval_look_for_removals(interval);
    read_used_time(interval, is_last);

    group_set_lock(set);
    attribution_sample_running(attribution);
    attribution_read_groups(attribution);
    if (target->ops->finish_interval)
        target->ops->finish_interval(target,
                                     &(struct attributed){attribution->runs, attribution->wanted,
                                                          attribution->slicer.target_ns});
    fill_frame(interval, store);
    interval->began_ns = set->pass_ns;
    group_set_begin_interval(set);
    attribution_begin_interval(attribution);
    if (target->ops->begin_interval)
        target->ops->begin_interval(target);
    const bool needs_maintenance =
        set->needs_maintenance || attribution_standby_is_due(attribution);
    group_set_unlock(set);

    store->frame.is_last = is_last;
    cpu_accounts_finish_frame(&interval->accounts, store);
    add_late_names(target, store);
    add_cgroups(interval, store);
    return needs_maintenance;
}

void interval_free(struct interval *interval)
{
    vec_free(&interval->cgroup_ids);
    cgroup_names_free(&interval->cgroups);
    cpu_accounts_free(&interval->accounts);
    used_time_free(&interval->used_time);
}
