#include "count/attribution/attribution.h"

#include "count/attribution/time_slice.h"
#include "count/event_class.h"
#include "count/group/group_set.h"
#include "count/target/attach.h"
#include "count/target/sideband.h"

const char *attribution_obstacle(const struct scope *scope)
{
    if (!scope_follows_tasks(scope))
        return NULL;
    if (scope->kind == TARGET_USER)
        return "each process has counters of its own";
    if (!scope->machine->permission.cpu_wide)
        return "telling a target's processes apart needs the right to count whole CPUs; run pmtop "
               "with sudo";
    if (!cpuset_equal(&scope->cpus, &scope->machine->topology.present))
        return "a target's processes can be told apart only on all CPUs; leave out -C";
    return NULL;
}

/* A task's name is taken now, since it may be gone by the time that it is first asked for. */
static void enlist_target(struct engine *engine)
{
    struct sites threads = {0};
    attach_list_threads(engine, &threads);
    engine_lock(engine);
    vec_each(thread, &threads)
        tasks_get(&engine->tasks, thread->process, thread->tid);
    engine_unlock(engine);
    vec_free(&threads);
}

void attribution_start(struct engine *engine)
{
    struct attribution *attribution = mem_alloc(sizeof *attribution);
    attribution->accounts.aggr_count = engine->scope.aggr_ids.count;
    /* In another pid namespace, tasks outside it look just like the idle task. */
    attribution->accounts.has_idle = engine->scope.kind == TARGET_CPUS && proc_sees_all_tasks();
    accounts_reset(&attribution->accounts);
    struct tasks all = {0};
    if (!scope_follows_tasks(&engine->scope))
        tasks_snapshot(&all);
    engine_lock(engine);
    if (!scope_follows_tasks(&engine->scope))
        engine->tasks = all;
    engine->attribution = attribution;
    engine_unlock(engine);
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

static void mark_owned(struct engine *engine, const char *obstacle)
{
    vec_each(entry, &engine->counters) {
        struct counter *counter = *entry;
        counter->owned = false;
        counter->unattributed_reason = counter->refusal ? counter->refusal->reason
                                       : obstacle       ? obstacle
                                                        : counter->left_out;
    }
    vec_each(group, &engine->groups) {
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
static uint64_t collect_timed(struct engine *engine)
{
    const uint64_t began_ns = engine->kernel->now_ns();
    collect_all(engine);
    return engine->kernel->now_ns() - began_ns;
}

static void set_muted(const struct engine *engine, struct counter *counter, bool muted,
                      uint64_t took_ns)
{
    for (size_t i = 0; muted != counter->muted && i < engine->scope.aggr_ids.count; i++)
        counter->tallies[i].handover_ns += took_ns;
    counter->muted = muted;
}

void attribution_give_back_hardware(struct engine *engine)
{
    if (!engine->attribution || !scope_follows_tasks(&engine->scope))
        return;
    engine_lock(engine);
    const uint64_t took_ns = collect_timed(engine);
    vec_each(counter, &engine->counters) {
        if (!(*counter)->muted)
            continue;
        (*counter)->owned = (*counter)->owned_throughout = false;
        set_muted(engine, *counter, false, took_ns);
    }
    engine_unlock(engine);
}

void attribution_adopt(struct engine *engine, bool runs, bool wanted)
{
    struct attribution *ended = runs ? NULL : engine->attribution;
    const bool on_tasks = runs && scope_follows_tasks(&engine->scope);
    if (on_tasks && wanted)
        enlist_target(engine);
    engine_lock(engine);
    const uint64_t took_ns = on_tasks ? collect_timed(engine) : 0;
    if (ended)
        engine->attribution = NULL;
    if (ended && !engine->sideband)
        tasks_clear(&engine->tasks);
    mark_owned(engine, attribution_obstacle(&engine->scope));
    vec_each(entry, &engine->counters) {
        struct counter *counter = *entry;
        engine->owners_began_late |= wanted && !engine->wants_owners && counter->published;
        set_muted(engine, counter,
                  on_tasks && counter->owned && !traits_is_software(&counter->event), took_ns);
        counter->owned_throughout = counter->owned_throughout && counter->owned;
        if (!counter->owned && !engine->users)
            counter->task_counts.count = 0;
    }
    engine->wants_owners = wanted;
    engine_unlock(engine);
    attribution_destroy(ended);
}

void attribution_destroy(struct attribution *attribution)
{
    if (!attribution)
        return;
    accounts_free(&attribution->accounts);
    free(attribution);
}

/* The side band has the same records, and more. */
static void take_names(struct engine *engine, struct switch_stream *stream)
{
    const uint64_t head = ring_head(&stream->ring);
    if (engine->sideband && !sideband_is_blind(engine->sideband))
        stream->scanned = head;
    for (;;) {
        const struct perf_event_header *record =
            ring_record(&stream->ring, stream->scanned, head, engine->attribution->scratch);
        if (!record)
            break;
        tasks_note(&engine->tasks, record);
        stream->scanned += record->size;
    }
}

enum step {
    STEP_MARK,
    STEP_NAME,
    STEP_DRAIN,
    STEP_SETTLE
};

static void step_instance(struct engine *engine, struct instance *instance, enum step step)
{
    if (!instance->stream || instance->status == INSTANCE_WAITING)
        return;
    if (step == STEP_MARK)
        instance->stream->limit = ring_head(&instance->stream->ring);
    else if (step == STEP_NAME)
        take_names(engine, instance->stream);
    else
        payout_ring(engine, instance, step == STEP_SETTLE);
}

static void step_all(struct engine *engine, enum step step)
{
    vec_each(group, &engine->groups) {
        if ((*group)->kind != GROUP_OWNERS)
            continue;
        vec_each(instance, &(*group)->instances)
            step_instance(engine, instance, step);
    }
}

static void update_tasks(struct engine *engine)
{
    if (engine->sideband)
        sideband_read(engine->sideband, &engine->tasks);
    else
        tasks_apply_notes(&engine->tasks);
}

/* Where the counts end is marked in every ring before the records of tasks are read, to the very
 * end. Otherwise a task's first sample could be met on one CPU before its fork on another. */
static void read_rings(struct engine *engine, enum step last)
{
    if (tasks_are_crowded(&engine->tasks)) {
        if (engine->attribution)
            accounts_rename(&engine->attribution->accounts, &engine->tasks);
        tasks_tidy(&engine->tasks);
    }
    step_all(engine, STEP_MARK);
    step_all(engine, STEP_NAME);
    update_tasks(engine);
    step_all(engine, last);
}

void attribution_drain(struct engine *engine)
{
    read_rings(engine, STEP_DRAIN);
}

void attribution_settle(struct engine *engine)
{
    read_rings(engine, STEP_SETTLE);
}

void attribution_settle_instance(struct engine *engine, struct instance *instance)
{
    if (!engine->attribution || !instance->stream)
        return;
    step_instance(engine, instance, STEP_MARK);
    step_instance(engine, instance, STEP_NAME);
    update_tasks(engine);
    step_instance(engine, instance, STEP_SETTLE);
}
