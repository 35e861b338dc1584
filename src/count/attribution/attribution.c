#include "count/attribution/attribution.h"

#include "count/event_class.h"

void attribution_init(struct attribution *attribution, struct live_target *target)
{
    attribution->target = target;
    attribution->set = target->set;
    attribution->slicer.tasks = &target->tasks;
}

void attribution_free(struct attribution *attribution)
{
    accounts_free(&attribution->slicer.accounts);
}

static enum attribute level_due(const struct attribution *attribution)
{
    return standby_level_due(&attribution->standby, attribution->target,
                             attribution->slicer.switches_read);
}

bool attribution_standby_is_due(const struct attribution *attribution)
{
    return level_due(attribution) != attribution->standby.level;
}

bool attribution_update_standby(struct attribution *attribution)
{
    group_set_lock(attribution->set);
    const enum attribute before = attribution->standby.level;
    attribution->standby.level = level_due(attribution);
    group_set_unlock(attribution->set);
    return attribution->standby.level != before && !attribution->wanted;
}

enum attribute attribution_level(const struct attribution *attribution, bool wanted)
{
    if (attribution->target->no_attribution)
        return ATTRIBUTE_NOTHING;
    return wanted ? ATTRIBUTE_ALL : attribution->standby.level;
}

void attribution_start(struct attribution *attribution)
{
    const struct scope *scope = attribution->set->scope;
    struct accounts accounts = {.aggr_count = scope->aggr_ids.count};
    /* In another pid namespace, tasks outside it look just like the idle task. */
    accounts.has_idle = scope->whole_cpus && proc_sees_all_tasks();
    accounts_reset(&accounts);
    struct tasks all = {0};
    if (!scope->on_threads)
        tasks_snapshot(&all);
    group_set_lock(attribution->set);
    if (!scope->on_threads)
        attribution->target->tasks = all;
    attribution->slicer.accounts = accounts;
    attribution->slicer.target_ns = 0;
    attribution->runs = true;
    group_set_unlock(attribution->set);
}

/* NULL when the group works on every CPU that is online. */
static const char *why_no_records(const struct group *owners)
{
    vec_each(instance, &owners->instances) {
        if (!instance->stream && !instance->offline)
            return "there is no buffer for the records of context switches; raise "
                   "kernel.perf_event_mlock_kb, or the limit on open files";
    }
    return NULL;
}

static void mark_owned(struct attribution *attribution, const char *obstacle)
{
    vec_each(entry, attribution->set->counters) {
        struct counter *counter = *entry;
        counter->owned = false;
        counter->unattributed_reason = counter->refusal ? counter->refusal->reason
                                       : obstacle       ? obstacle
                                                        : counter->left_out;
    }
    vec_each(group, &attribution->set->groups) {
        if ((*group)->kind != GROUP_OWNERS)
            continue;
        const char *reason = why_no_records(*group);
        vec_each(part, &(*group)->parts) {
            (*part)->counter->owned = !reason;
            (*part)->counter->unattributed_reason = reason;
        }
    }
}

/* Returns how long the pass took. A total changes hands between two of its reads. */
static uint64_t collect_timed(struct attribution *attribution)
{
    const uint64_t began_ns = attribution->set->opener->kernel->now_ns();
    attribution_read_groups(attribution);
    return attribution->set->opener->kernel->now_ns() - began_ns;
}

static void set_muted(const struct attribution *attribution, struct counter *counter, bool muted,
                      uint64_t took_ns)
{
    for (size_t i = 0; muted != counter->muted && i < attribution->set->scope->aggr_ids.count; i++)
        counter->tallies[i].handover_ns += took_ns;
    counter->muted = muted;
}

void attribution_give_back_hardware(struct attribution *attribution)
{
    if (!attribution->runs || !attribution->set->scope->on_threads)
        return;
    group_set_lock(attribution->set);
    const uint64_t took_ns = collect_timed(attribution);
    vec_each(counter, attribution->set->counters) {
        if (!(*counter)->muted)
            continue;
        (*counter)->owned = (*counter)->owned_throughout = false;
        set_muted(attribution, *counter, false, took_ns);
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
    const uint64_t took_ns = on_tasks ? collect_timed(attribution) : 0;
    if (attribution->runs && !runs) {
        attribution->runs = false;
        accounts_free(&attribution->slicer.accounts);
        if (!target->sideband)
            tasks_clear(&target->tasks);
    }
    mark_owned(attribution, target->no_attribution);
    vec_each(entry, attribution->set->counters) {
        struct counter *counter = *entry;
        attribution->began_late |= wanted && !attribution->wanted && counter->published;
        set_muted(attribution, counter,
                  on_tasks && counter->owned && !traits_is_software(&counter->event), took_ns);
        counter->owned_throughout = counter->owned_throughout && counter->owned;
        if (!counter->owned && !target->ops->list_tasks)
            counter->task_counts.count = 0;
    }
    attribution->wanted = attribution->slicer.keeps_rows = wanted;
    group_set_unlock(attribution->set);
}

/* The side band has the same records, and more. */
static void take_names(struct attribution *attribution, struct switch_stream *stream)
{
    const uint64_t head = ring_head(&stream->ring);
    if (attribution->target->sideband && !sideband_is_blind(attribution->target->sideband))
        stream->scanned = head;
    for (;;) {
        const struct perf_event_header *record =
            ring_record(&stream->ring, stream->scanned, head, attribution->slicer.scratch);
        if (!record)
            break;
        tasks_note(&attribution->target->tasks, record);
        stream->scanned += record->size;
    }
}

enum step {
    STEP_MARK,
    STEP_NAME,
    STEP_DRAIN,
    STEP_SETTLE
};

static void step_instance(struct attribution *attribution, struct instance *instance,
                          enum step step)
{
    if (!instance->stream || instance->status == INSTANCE_WAITING)
        return;
    if (step == STEP_MARK)
        instance->stream->limit = ring_head(&instance->stream->ring);
    else if (step == STEP_NAME)
        take_names(attribution, instance->stream);
    else
        slicer_read(&attribution->slicer, instance, step == STEP_SETTLE);
}

static void step_all(struct attribution *attribution, enum step step)
{
    vec_each(group, &attribution->set->groups) {
        if ((*group)->kind != GROUP_OWNERS)
            continue;
        vec_each(instance, &(*group)->instances)
            step_instance(attribution, instance, step);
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
            accounts_rename(&attribution->slicer.accounts, &attribution->target->tasks);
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

void attribution_read_groups(struct attribution *attribution)
{
    group_set_read(attribution->set);
    if (attribution->runs)
        read_rings(attribution, STEP_SETTLE);
}

void attribution_settle_instance(struct attribution *attribution, struct instance *instance)
{
    if (!attribution->runs || !instance->stream)
        return;
    step_instance(attribution, instance, STEP_MARK);
    step_instance(attribution, instance, STEP_NAME);
    update_tasks(attribution);
    step_instance(attribution, instance, STEP_SETTLE);
}

/* From switch to switch a task takes a little longer than its own clock says. */
static uint64_t fit_to_total(const struct counter *counter, size_t aggr, uint64_t count)
{
    const struct tally *tally = &counter->tallies[aggr];
    if (tally->attributed <= tally->count)
        return count;
    return (uint64_t)((double)count * (double)tally->count / (double)tally->attributed);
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
        counts[accounts_unattributed_row(aggr)] += counts[row];
    }
    for (size_t aggr = 0; aggr < frame->aggr_count; aggr++) {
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

void attribution_begin_interval(struct attribution *attribution)
{
    attribution->began_late = false;
    attribution->slicer.target_ns = 0;
    if (attribution->runs)
        accounts_reset(&attribution->slicer.accounts);
    tasks_tidy(&attribution->target->tasks);
}
