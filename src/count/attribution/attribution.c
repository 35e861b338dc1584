#include "count/attribution/attribution.h"

#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "count/event_class.h"

/* Reading a context switch takes about a microsecond. */
enum {
    STANDBY_SWITCHES = 20000,
    STANDBY_SWITCHES_PER_MS = 2,
    STANDBY_CPUS = 64,
    STANDBY_EVENTS = 16,
};

enum {
    SAMPLE_WAIT_NS = 150000,
    SAMPLE_WAITS = 10
};

static bool counts_hardware(const struct live_target *live)
{
    return vec_any(counter, live->set->counters,
                   (*counter)->pmu_event_count > 0 && (*counter)->event.class == PMU_CORE);
}

static bool is_cheap(const struct standby *standby, const struct live_target *live,
                     uint64_t switches_read)
{
    const size_t cpus = cpuset_count(&live->set->scope->cpus);
    size_t events = 0;
    vec_each(counter, live->set->counters)
        events += (*counter)->pmu_event_count > 0 && event_is_software(&(*counter)->event);
    if (events == 0 || events > STANDBY_EVENTS || cpus > STANDBY_CPUS ||
        cpus * STANDBY_EVENTS > live->set->opener->descriptors.limit / 4)
        return false;
    if (standby->start_ns == 0 || switches_read <= STANDBY_SWITCHES)
        return true;
    const uint64_t elapsed_ms = (clock_now_ns() - standby->start_ns) / NS_PER_MS;
    return standby->level == ATTRIBUTE_SOFTWARE &&
           switches_read <= STANDBY_SWITCHES + STANDBY_SWITCHES_PER_MS * elapsed_ms;
}

/* The level that the standby should have now. Needs the lock. */
static enum attribution_level level_due(const struct attribution *attribution)
{
    const struct standby *standby = &attribution->standby;
    const struct live_target *live = attribution->target;
    if (!live->sideband || live->no_attribution)
        return ATTRIBUTE_NOTHING;
    if (tasks_have_detached(&live->tasks))
        return standby->level == ATTRIBUTE_SOFTWARE && !counts_hardware(live) ? ATTRIBUTE_SOFTWARE
                                                                              : ATTRIBUTE_ALL;
    return !standby->is_off && is_cheap(standby, live, attribution->slicer.switches_read)
               ? ATTRIBUTE_SOFTWARE
               : ATTRIBUTE_NOTHING;
}

void attribution_init(struct attribution *attribution, struct live_target *target)
{
    attribution->target = target;
    attribution->set = target->set;
    attribution->slicer.tasks = &target->tasks;
}

void attribution_free(struct attribution *attribution)
{
    task_deltas_free(&attribution->slicer.task_deltas);
}

bool attribution_standby_is_due(const struct attribution *attribution)
{
    return level_due(attribution) != attribution->standby.level;
}

bool attribution_update_standby(struct attribution *attribution)
{
    group_set_lock(attribution->set);
    const enum attribution_level before = attribution->standby.level;
    attribution->standby.level = level_due(attribution);
    group_set_unlock(attribution->set);
    return attribution->standby.level != before && !attribution->wanted;
}

enum attribution_level attribution_level_for(const struct attribution *attribution, bool wanted)
{
    if (attribution->target->no_attribution)
        return ATTRIBUTE_NOTHING;
    return wanted ? ATTRIBUTE_ALL : attribution->standby.level;
}

void attribution_start(struct attribution *attribution)
{
    const struct scope *scope = attribution->set->scope;
    struct task_deltas task_deltas = {.aggr_count = scope->aggr_ids.count};
    /* In another pid namespace, tasks outside it look just like the idle task. */
    task_deltas.has_idle = scope->whole_cpus && proc_sees_all_tasks();
    task_deltas_reset(&task_deltas);
    struct tasks all = {0};
    if (!scope->on_threads)
        tasks_snapshot(&all);
    group_set_lock(attribution->set);
    if (!scope->on_threads)
        attribution->target->tasks = all;
    attribution->slicer.task_deltas = task_deltas;
    attribution->slicer.target_ns = 0;
    attribution->runs = true;
    group_set_unlock(attribution->set);
}

/* NULL when the group works on every CPU that is online. */
static const char *why_no_records(const struct event_group *owners)
{
    vec_each(open, &owners->open_groups) {
        if (!open->switches && !open->offline)
            return "there is no buffer for the records of context switches; raise "
                   "kernel.perf_event_mlock_kb, or the limit on open files";
    }
    return NULL;
}

static void mark_attributed(struct attribution *attribution, const char *obstacle)
{
    vec_each(entry, attribution->set->counters) {
        struct counter *counter = *entry;
        counter->is_attributed = false;
        counter->unattributed_reason = counter->refusal ? counter->refusal->reason
                                       : obstacle       ? obstacle
                                                        : counter->left_out;
    }
    vec_each(group, &attribution->set->groups) {
        if ((*group)->kind != GROUP_ATTRIBUTION)
            continue;
        const char *reason = why_no_records(*group);
        vec_each(member, &(*group)->members) {
            (*member)->counter->is_attributed = !reason;
            (*member)->counter->unattributed_reason = reason;
        }
    }
}

/* Returns how long the pass took. A total changes hands between two of its reads. */
static uint64_t read_timed(struct attribution *attribution)
{
    const uint64_t began_ns = attribution->set->opener->kernel->now_ns();
    attribution_read_groups(attribution);
    return attribution->set->opener->kernel->now_ns() - began_ns;
}

static void set_from_switches(const struct attribution *attribution, struct counter *counter,
                              bool from_switches, uint64_t took_ns)
{
    for (size_t i = 0;
         from_switches != counter->from_switches && i < attribution->set->scope->aggr_ids.count;
         i++)
        counter->deltas[i].handover_ns += took_ns;
    counter->from_switches = from_switches;
}

void attribution_give_back_hardware(struct attribution *attribution)
{
    if (!attribution->runs || !attribution->set->scope->on_threads)
        return;
    group_set_lock(attribution->set);
    const uint64_t took_ns = read_timed(attribution);
    vec_each(counter, attribution->set->counters) {
        if (!(*counter)->from_switches)
            continue;
        (*counter)->is_attributed = (*counter)->attributed_throughout = false;
        set_from_switches(attribution, *counter, false, took_ns);
    }
    group_set_unlock(attribution->set);
}

void attribution_adopt(struct attribution *attribution, bool runs, bool wanted)
{
    struct live_target *target = attribution->target;
    const bool on_tasks = runs && attribution->set->scope->on_threads;
    if (wanted && target->ops->name_threads)
        target->ops->name_threads(target);
    group_set_lock(attribution->set);
    const uint64_t took_ns = on_tasks ? read_timed(attribution) : 0;
    if (attribution->runs && !runs) {
        attribution->runs = false;
        task_deltas_free(&attribution->slicer.task_deltas);
        if (!target->sideband)
            tasks_clear(&target->tasks);
    }
    mark_attributed(attribution, target->no_attribution);
    vec_each(entry, attribution->set->counters) {
        struct counter *counter = *entry;
        attribution->began_late |= wanted && !attribution->wanted && counter->published;
        set_from_switches(attribution, counter,
                          on_tasks && counter->is_attributed && !event_is_software(&counter->event),
                          took_ns);
        counter->attributed_throughout = counter->attributed_throughout && counter->is_attributed;
        if (!counter->is_attributed && !target->ops->list_tasks)
            counter->task_counts.count = 0;
    }
    attribution->wanted = attribution->slicer.keeps_rows = wanted;
    group_set_unlock(attribution->set);
}

/* The side band has the same records, and more. */
static void take_names(struct attribution *attribution, struct switch_ring *switches)
{
    const uint64_t head = ring_head(&switches->ring);
    if (attribution->target->sideband && !sideband_is_blind(attribution->target->sideband))
        switches->scanned = head;
    for (;;) {
        const struct perf_event_header *record =
            ring_record(&switches->ring, switches->scanned, head, attribution->slicer.scratch);
        if (!record)
            break;
        tasks_note(&attribution->target->tasks, record);
        switches->scanned += record->size;
    }
}

enum step {
    STEP_MARK,
    STEP_NAME,
    STEP_DRAIN,
    STEP_FLUSH
};

static void step_one(struct attribution *attribution, struct open_group *open, enum step step)
{
    if (!open->switches || open->status == OPEN_GROUP_WAITING)
        return;
    if (step == STEP_MARK)
        open->switches->limit = ring_head(&open->switches->ring);
    else if (step == STEP_NAME)
        take_names(attribution, open->switches);
    else
        slicer_read(&attribution->slicer, open, step == STEP_FLUSH);
}

static void step_all(struct attribution *attribution, enum step step)
{
    vec_each(group, &attribution->set->groups) {
        if ((*group)->kind != GROUP_ATTRIBUTION)
            continue;
        vec_each(open, &(*group)->open_groups)
            step_one(attribution, open, step);
    }
}

static void update_tasks(struct attribution *attribution)
{
    if (attribution->target->sideband)
        sideband_read(attribution->target->sideband, &attribution->target->tasks);
    else
        tasks_apply_notes(&attribution->target->tasks);
}

/* Where the counts end is marked in every ring before the records of tasks are read, to the very
 * end. Otherwise a task's first sample could be met on one CPU before its fork on another. */
static void read_rings(struct attribution *attribution, enum step last)
{
    if (tasks_are_crowded(&attribution->target->tasks)) {
        if (attribution->runs)
            task_deltas_rename(&attribution->slicer.task_deltas, &attribution->target->tasks);
        tasks_tidy(&attribution->target->tasks);
    }
    step_all(attribution, STEP_MARK);
    step_all(attribution, STEP_NAME);
    update_tasks(attribution);
    step_all(attribution, last);
}

void attribution_drain(struct attribution *attribution)
{
    read_rings(attribution, STEP_DRAIN);
}

static bool runs_counted_task(const struct attribution *attribution,
                              const struct switch_ring *switches)
{
    const struct tasks *tasks = &attribution->target->tasks;
    const pid_t tid = (pid_t)switches->current.tid;
    return switches->knows_current && tid > 0 && tid != gettid() &&
           (!tasks->only_descendants || tasks_find(tasks, tid));
}

/* Returns how many CPUs have been asked for a sample, or without `asks` have still to give it. */
static size_t await_samples(struct attribution *attribution, bool asks)
{
    size_t count = 0;
    attribution_drain(attribution);
    vec_each(group, &attribution->set->groups) {
        if ((*group)->kind != GROUP_ATTRIBUTION)
            continue;
        vec_each(open, &(*group)->open_groups) {
            struct switch_ring *switches = open->switches;
            if (!switches || switches->awaits_sample == asks ||
                !runs_counted_task(attribution, switches))
                continue;
            if (asks)
                switch_ring_sample(open);
            switches->awaits_sample = true;
            count++;
        }
    }
    return count;
}

void attribution_sample_running(struct attribution *attribution)
{
    for (int waits = 0; waits < SAMPLE_WAITS && attribution->runs && attribution->wanted &&
                        await_samples(attribution, waits == 0) > 0;
         waits++) {
        group_set_unlock(attribution->set);
        nanosleep(&(struct timespec){.tv_nsec = SAMPLE_WAIT_NS}, NULL);
        group_set_lock(attribution->set);
    }
}

void attribution_read_groups(struct attribution *attribution)
{
    group_set_read(attribution->set);
    if (attribution->runs)
        read_rings(attribution, STEP_FLUSH);
}

void attribution_flush_one(struct attribution *attribution, struct open_group *open)
{
    if (!attribution->runs || !open->switches)
        return;
    step_one(attribution, open, STEP_MARK);
    step_one(attribution, open, STEP_NAME);
    update_tasks(attribution);
    step_one(attribution, open, STEP_FLUSH);
}

/* From switch to switch a task takes a little longer than its own clock says. */
static uint64_t fit_to_total(const struct counter *counter, size_t aggr, uint64_t count)
{
    const struct delta *delta = &counter->deltas[aggr];
    if (delta->attributed <= delta->count)
        return count;
    return (uint64_t)((double)count * (double)delta->count / (double)delta->attributed);
}

void attribution_share_out(const struct frame *frame, const struct counter *counter,
                           struct column *column)
{
    uint64_t *counts = column->task_counts;
    memset(counts, 0, frame->task_count * sizeof counts[0]);
    for (size_t row = frame->aggr_count; row < counter->task_counts.count; row++) {
        const size_t aggr = frame->tasks[row].aggr;
        if (state_has_value(column->readings[aggr].state))
            counts[row] = fit_to_total(counter, aggr, counter->task_counts.items[row]);
        counts[task_deltas_unattributed_row(aggr)] += counts[row];
    }
    for (size_t aggr = 0; aggr < frame->aggr_count; aggr++) {
        struct reading *reading = &column->readings[aggr];
        uint64_t *rest = &counts[task_deltas_unattributed_row(aggr)];
        /* Samples can get further than a read that failed. */
        if (*rest > reading->count)
            reading->count = *rest;
        *rest = reading->count - *rest;
        reading->lost_attribution = counter->deltas[aggr].lost_attribution && *rest > 0;
        if (reading->lost_attribution && !column->reason)
            column->reason = counter->lost_reason;
    }
}

void attribution_begin_interval(struct attribution *attribution)
{
    attribution->began_late = false;
    attribution->slicer.target_ns = 0;
    if (attribution->runs)
        task_deltas_reset(&attribution->slicer.task_deltas);
    tasks_tidy(&attribution->target->tasks);
}
