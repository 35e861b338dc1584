#include "count/interval.h"

#include "base/clock.h"
#include "count/attribution/attribution.h"
#include "count/event_class.h"
#include "count/group/group_set.h"
#include "count/target/coverage.h"
#include "count/target/user.h"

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
static bool seems_stuck(const struct engine *engine, const struct counter *counter,
                        const struct reading *reading)
{
    if (reading->count > 0 || reading->running_ns < STUCK_AFTER_MS * NS_PER_MS)
        return false;
    const struct encoding *encoding = &counter->event.parts.items[0].encoding;
    if (encoding->exclude_host || encoding->exclude_idle)
        return false;
    if (counter->mode == MODE_ALL)
        return true;
    return engine->scope.kind != TARGET_CPUS && !counter->has_counted &&
           counter->silent_ns >= USER_STUCK_AFTER_MS * NS_PER_MS;
}

static void flag_stuck(const struct engine *engine, struct counter *counter, struct column *column)
{
    const size_t count = engine->scope.aggr_ids.count;
    for (size_t i = 0; i < count; i++) {
        counter->has_counted = counter->has_counted || column->readings[i].count > 0;
        counter->silent_ns += column->readings[i].running_ns;
    }
    for (size_t i = 0; i < count; i++) {
        struct reading *reading = &column->readings[i];
        if (state_has_value(reading->state) && seems_stuck(engine, counter, reading)) {
            reading->state = STATE_SUSPECT;
            column->reason = stuck;
        }
    }
}

/* On CPUs each of the counter's descriptors at the place should have been enabled all the time.
 * What tasks or a cgroup would have run, nothing tells. */
static float counted_share(const struct engine *engine, const struct counter *counter, size_t aggr,
                           uint64_t span_ns)
{
    if (engine->scope.kind != TARGET_CPUS)
        return 0;
    uint64_t expected_ns = 0;
    vec_each(group, &engine->groups) {
        vec_each(instance, &(*group)->instances) {
            if (instance->site.aggr != aggr || instance->status == INSTANCE_WAITING)
                continue;
            vec_each(slot, &instance->slots)
                expected_ns += slot->part && slot->part->counter == counter ? span_ns : 0;
        }
    }
    const uint64_t enabled_ns = counter->tallies[aggr].enabled_ns;
    return enabled_ns < expected_ns ? (float)enabled_ns / (float)expected_ns : 0;
}

static struct reading reading_of(const struct engine *engine, const struct counter *counter,
                                 size_t aggr, uint64_t span_ns)
{
    const struct tally *tally = &counter->tallies[aggr];
    if (!tally->counted)
        return (struct reading){.state = tally->trouble};
    struct reading reading = {.count = tally->count,
                              .enabled_ns = tally->enabled_ns,
                              .running_ns = tally->running_ns,
                              .state = STATE_EXACT};
    if (tally->trouble != STATE_ABSENT) {
        reading.state = STATE_PARTIAL;
        reading.counted_share = counted_share(engine, counter, aggr, span_ns);
    } else if (tally->handover_ns > span_ns / HANDOVER_ONE_IN &&
               tally->handover_ns > tally->enabled_ns / HANDOVER_ONE_IN &&
               (tally->count > 0 || tally->running_ns > 0)) {
        reading.state = STATE_ESTIMATED;
    }
    return reading;
}

static void fill_column(const struct engine *engine, struct counter *counter, struct column *column)
{
    const uint64_t since_ns =
        counter->since_ns > engine->cut_ns ? counter->since_ns : engine->cut_ns;
    column->counter = counter->id;
    column->span_ns = engine->pass_ns - since_ns;
    column->mode = counter->mode;
    column->reason = counter->refusal ? counter->refusal->reason : counter->reason;
    for (size_t i = 0; i < engine->scope.aggr_ids.count; i++) {
        const struct aggr_id *aggr = &engine->scope.aggr_ids.items[i];
        struct reading *reading = &column->readings[i];
        *reading = reading_of(engine, counter, i, column->span_ns);
        if (counter->refusal && (aggr->kind != AGGR_PROCESS || aggr->id != 0)) {
            reading->state = counter->refusal->state;
        } else if (reading->state == STATE_ABSENT && aggr->kind == AGGR_ANYWHERE &&
                   !engine->scope.split) {
            reading->state = STATE_NOT_COUNTED;
            column->reason = ended;
        } else if (reading->running_ns == 0 && reading->enabled_ns > 0 && !column->reason) {
            column->reason = starved;
        }
    }
    if (counter->event.is_clock && counter->event.mode != MODE_ALL && !column->reason)
        column->reason = both_modes;
    if (traits_is_cycles(engine->machine, &counter->event))
        flag_stuck(engine, counter, column);
}

/* A counter that was opened just before the interval ended may still wait for its first turn. It
 * begins with the next interval, and is not called starved. */
static bool has_column(const struct engine *engine, const struct counter *counter)
{
    const bool is_new = counter->since_ns > engine->cut_ns;
    for (size_t i = 0; is_new && i < engine->scope.aggr_ids.count; i++) {
        const struct tally *tally = &counter->tallies[i];
        if (tally->running_ns == 0 && tally->enabled_ns > 0 &&
            tally->enabled_ns < FIRST_TURN_WITHIN_MS * NS_PER_MS)
            return false;
    }
    return counter->published;
}

static void fill_columns(struct engine *engine, struct frame_store *store)
{
    const size_t aggr_ids = engine->scope.aggr_ids.count;
    vec_reserve(&store->columns, engine->counters.count + 1);
    vec_reserve(&store->readings, engine->counters.count * aggr_ids + 1);
    store->columns.count = 0;
    vec_each(counter, &engine->counters) {
        if (!has_column(engine, *counter))
            continue;
        struct reading *readings = &store->readings.items[store->columns.count * aggr_ids];
        struct column *column = vec_add(&store->columns);
        column->readings = readings;
        fill_column(engine, *counter, column);
    }
}

/* Until the texts stop moving, an owner's cgroup only tells whether it has one. */
static void add_owner(struct frame_store *store, struct frame_task owner, const char *cgroup)
{
    owner.cgroup = cgroup ? "" : NULL;
    if (cgroup)
        strbuf_add_bytes(&store->cgroups, cgroup, strlen(cgroup) + 1);
    vec_push(&store->owners, owner);
}

static void list_owners(struct engine *engine, struct frame_store *store)
{
    store->owners.count = 0;
    strbuf_truncate(&store->cgroups, 0);
    if (engine->attribution) {
        struct accounts *accounts = &engine->attribution->accounts;
        accounts_rename(accounts, &engine->tasks);
        vec_each(row, &accounts->rows)
            add_owner(store, row->owner, cgroup_names_find(&accounts->cgroups, row->cgroup));
    }
    vec_each(row, &engine->thread_rows.rows) {
        struct frame_task owner = *row;
        const struct aggr_id *aggr = &engine->scope.aggr_ids.items[owner.aggr];
        if (owner.kind == TASK_THREAD)
            memcpy(owner.process_comm, aggr->comm, COMM_SIZE);
        if (owner.tid == owner.pid || owner.comm[0] == '\0')
            memcpy(owner.comm, owner.process_comm, COMM_SIZE);
        add_owner(store, owner, users_cgroup(engine->users, owner.aggr));
    }
    const char *text = store->cgroups.text;
    vec_each(owner, &store->owners) {
        if (owner->cgroup) {
            owner->cgroup = text;
            text += strlen(text) + 1;
        }
    }
}

/* From switch to switch a task takes a little longer than its own clock says. */
static uint64_t fit_to_total(const struct counter *counter, size_t aggr, uint64_t count)
{
    const struct tally *tally = &counter->tallies[aggr];
    if (tally->attributed <= tally->count)
        return count;
    return (uint64_t)((double)count * (double)tally->count / (double)tally->attributed);
}

/* What no task and no idle time accounts for is unattributed. */
static void share_out(const struct frame_store *store, const struct counter *counter,
                      struct column *column)
{
    uint64_t *counts = column->task_counts;
    memset(counts, 0, store->owners.count * sizeof counts[0]);
    for (size_t row = store->aggr_ids.count; row < counter->task_counts.count; row++) {
        const size_t aggr = store->owners.items[row].aggr;
        if (state_has_value(column->readings[aggr].state))
            counts[row] = fit_to_total(counter, aggr, counter->task_counts.items[row]);
        counts[accounts_unattributed_row(aggr)] += counts[row];
    }
    for (size_t aggr = 0; aggr < store->aggr_ids.count; aggr++) {
        struct reading *reading = &column->readings[aggr];
        uint64_t *rest = &counts[accounts_unattributed_row(aggr)];
        /* Samples can get further than a read that failed. */
        if (*rest > reading->count)
            reading->count = *rest;
        *rest = reading->count - *rest;
        reading->lost_attribution = counter->tallies[aggr].lost_attribution && *rest > 0;
        if (reading->lost_attribution && !column->reason)
            column->reason = counter->lost_reason;
    }
}

static void share_by_thread(const struct frame_store *store, const struct counter *counter,
                            struct column *column)
{
    for (size_t row = 0; row < store->owners.count; row++) {
        const struct reading *reading = &column->readings[store->owners.items[row].aggr];
        uint64_t count = row < counter->task_counts.count ? counter->task_counts.items[row] : 0;
        if (reading->running_ns > 0 && reading->running_ns < reading->enabled_ns)
            count = (uint64_t)((double)count * (double)reading->enabled_ns /
                               (double)reading->running_ns);
        column->task_counts[row] = count;
    }
}

static void fill_owners(struct engine *engine, struct frame_store *store)
{
    list_owners(engine, store);
    vec_reserve(&store->task_counts, store->columns.count * store->owners.count + 1);
    size_t at = 0;
    vec_each(entry, &engine->counters) {
        const struct counter *counter = *entry;
        if (!has_column(engine, counter))
            continue;
        struct column *column = &store->columns.items[at];
        column->task_counts = &store->task_counts.items[at++ * store->owners.count];
        if (engine->users && !counter->refusal) {
            share_by_thread(store, counter, column);
        } else if (counter->owned) {
            share_out(store, counter, column);
        } else {
            column->task_counts = NULL;
            column->unattributed_reason = counter->unattributed_reason;
        }
    }
    store->frame.has_tasks = true;
    store->frame.tasks = store->owners.items;
    store->frame.task_count = store->owners.count;
}

static void begin_interval(struct engine *engine)
{
    engine->cut_ns = engine->pass_ns;
    engine->longest_skew_ns = engine->skew_ns;
    engine->owners_began_late = false;
    engine->reference_is_whole =
        engine->reference && engine->reference->in_service && !engine->reference->gap;
    vec_each(entry, &engine->counters) {
        struct counter *counter = *entry;
        for (size_t i = 0; i < engine->scope.aggr_ids.count; i++)
            counter->tallies[i] = (struct tally){.ahead = counter->tallies[i].ahead};
        counter->reason = counter->lost_reason = NULL;
        counter->task_counts.count = 0;
        counter->owned_throughout = counter->owned;
    }
    vec_each(group, &engine->groups)
        (*group)->task_ns = (*group)->faults = 0;
    if (engine->attribution) {
        accounts_reset(&engine->attribution->accounts);
        engine->attribution->target_ns = 0;
    }
    tasks_tidy(&engine->tasks);
    if (engine->users) {
        thread_rows_clear(&engine->thread_rows);
        users_vacate(engine);
    }
}

bool cut_frame(struct engine *engine, struct frame_store *store, bool is_last)
{
    coverage_read_accounts(engine);
    engine_lock(engine);
    collect_check_cgroup(engine);
    collect_all(engine);
    coverage_finish_interval(engine);
    store->aggr_ids.count = engine->scope.aggr_ids.count;
    vec_reserve(&store->aggr_ids, store->aggr_ids.count);
    memcpy(store->aggr_ids.items, engine->scope.aggr_ids.items,
           store->aggr_ids.count * sizeof(struct aggr_id));
    fill_columns(engine, store);
    store->frame = (struct frame){
        .time_ns = engine->pass_ns - engine->start_ns,
        .duration_ns = engine->pass_ns - engine->cut_ns,
        .aggr_ids = store->aggr_ids.items,
        .aggr_count = store->aggr_ids.count,
        .columns = store->columns.items,
        .column_count = store->columns.count,
        .is_last = is_last,
    };
    if (engine->wants_owners && !engine->owners_began_late)
        fill_owners(engine, store);
    begin_interval(engine);
    const bool needs_care =
        engine->needs_care || engine->users || coverage_standby(engine) != engine->standby;
    engine_unlock(engine);
    return needs_care;
}
