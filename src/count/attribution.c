#include "count/attribution.h"

#include <sys/stat.h>

#include "count/collect.h"
#include "count/payout.h"

#define FIRST_PID_NAMESPACE 0xEFFFFFFCU /* the inode number that the kernel fixes for it */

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

/* In any other, tasks outside the namespace look just like the idle task. */
static bool sees_all_tasks(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) != 0 || status.st_ino == FIRST_PID_NAMESPACE;
}

static void enlist_target(struct engine *engine)
{
    struct pids processes = {0};
    struct sites threads = {0};
    scope_processes(&engine->scope, &processes);
    vec_each(pid, &processes)
        scope_thread_sites(*pid, 0, &threads);
    engine_lock(engine);
    vec_each(thread, &threads)
        tasks_get(&engine->attribution->tasks, thread->process, thread->tid)->in_target = true;
    engine_unlock(engine);
    vec_free(&processes);
    vec_free(&threads);
}

void attribution_start(struct engine *engine)
{
    struct attribution *attribution = mem_alloc(sizeof *attribution);
    attribution->accounts.place_count = engine->scope.places.count;
    attribution->accounts.has_idle = engine->scope.kind == TARGET_CPUS && sees_all_tasks();
    accounts_reset(&attribution->accounts);
    if (!engine->awaits_exec)
        tasks_snapshot(&attribution->tasks);
    engine_lock(engine);
    vec_each(counter, &engine->counters)
        attribution->began_late = attribution->began_late || (*counter)->published;
    engine->attribution = attribution;
    engine_unlock(engine);
    enlist_target(engine);
}

/* NULL when the group works on every CPU that is online. */
static const char *why_no_records(const struct group *owners)
{
    vec_each(instance, &owners->instances) {
        if (!instance->ring && !instance->offline)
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
        counter->unowned_reason = counter->refusal ? counter->refusal->reason
                                  : obstacle       ? obstacle
                                                   : counter->left_out;
    }
    vec_each(group, &engine->groups) {
        if ((*group)->kind != GROUP_OWNERS)
            continue;
        const char *reason = why_no_records(*group);
        vec_each(part, &(*group)->parts) {
            (*part)->counter->owned = !reason;
            (*part)->counter->unowned_reason = reason;
        }
    }
}

void attribution_adopt(struct engine *engine, bool wanted)
{
    struct attribution *ended = wanted ? NULL : engine->attribution;
    const bool on_tasks = engine->attribution && scope_follows_tasks(&engine->scope);
    if (on_tasks && wanted)
        enlist_target(engine);
    engine_lock(engine);
    if (on_tasks)
        collect_all(engine); /* the totals change hands here */
    engine->wants_owners = wanted;
    if (ended)
        engine->attribution = NULL;
    mark_owned(engine, attribution_obstacle(&engine->scope));
    vec_each(counter, &engine->counters) {
        if (!(*counter)->owned)
            (*counter)->owner_counts.count = 0;
    }
    engine_unlock(engine);
    attribution_destroy(ended);
}

void attribution_destroy(struct attribution *attribution)
{
    if (!attribution)
        return;
    tasks_free(&attribution->tasks);
    accounts_free(&attribution->accounts);
    free(attribution);
}

static void take_names(struct attribution *attribution, struct ring *ring)
{
    const uint64_t head = ring_head(ring);
    for (;;) {
        const struct perf_event_header *record =
            ring_record(ring, ring->scanned, head, attribution->scratch);
        if (!record)
            break;
        tasks_note(&attribution->tasks, record);
        ring->scanned += record->size;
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
    if (!instance->ring || instance->status == INSTANCE_WAITING)
        return;
    if (step == STEP_MARK)
        instance->ring->limit = ring_head(instance->ring);
    else if (step == STEP_NAME)
        take_names(engine->attribution, instance->ring);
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

/* Names are read further than counts, so a task's fork is known by its first sample on any CPU. */
static void read_rings(struct engine *engine, enum step last)
{
    struct attribution *attribution = engine->attribution;
    if (attribution->tasks.known.count >= TASK_LIMIT) {
        accounts_rename(&attribution->accounts, &attribution->tasks);
        tasks_tidy(&attribution->tasks);
    }
    step_all(engine, STEP_MARK);
    step_all(engine, STEP_NAME);
    tasks_apply_notes(&attribution->tasks);
    step_all(engine, last);
}

void attribution_drain(struct engine *engine)
{
    if (engine->attribution)
        read_rings(engine, STEP_DRAIN);
}

void attribution_settle(struct engine *engine)
{
    read_rings(engine, STEP_SETTLE);
}

void attribution_settle_instance(struct engine *engine, struct instance *instance)
{
    if (!engine->attribution || !instance->ring)
        return;
    step_instance(engine, instance, STEP_MARK);
    step_instance(engine, instance, STEP_NAME);
    tasks_apply_notes(&engine->attribution->tasks);
    step_instance(engine, instance, STEP_SETTLE);
}
