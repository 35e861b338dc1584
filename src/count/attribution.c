#include "count/attribution.h"

#include <sys/stat.h>

#include "count/collect.h"

#define REAPED UINT32_MAX
#define FIRST_PID_NAMESPACE 0xEFFFFFFCU /* the inode number that the kernel fixes for it */

static const struct failure overrun = {
    STATE_NOT_COUNTED, "tasks switched faster than the records could be read, so some were lost"};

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

/* Who gets a stretch of counts. The row is looked up with the first count that is not 0. */
struct payee {
    struct engine *engine;
    size_t place;
    const struct task *task;
    bool is_idle, has_row;
    size_t row;
};

static struct payee payee_for(struct engine *engine, const struct instance *instance,
                              const struct task_id *id)
{
    struct payee payee = {.engine = engine, .place = instance->site.place};
    if (!id)
        return payee;
    if (id->pid == REAPED || id->tid == REAPED) {
        id = &instance->ring->last_exit;
        if (id->tid == 0)
            return payee;
    }
    payee.is_idle = id->tid == 0;
    if (payee.is_idle)
        return payee;
    struct tasks *tasks = &engine->attribution->tasks;
    struct task *task = scope_follows_tasks(&engine->scope)
                            ? tasks_find(tasks, (pid_t)id->tid)
                            : tasks_get(tasks, (pid_t)id->pid, (pid_t)id->tid);
    if (task)
        task->seen = true;
    payee.task = task;
    return payee;
}

static void pay(struct payee *payee, struct slot *slot, uint64_t value)
{
    if (value <= slot->settled)
        return;
    const uint64_t delta = value - slot->settled;
    slot->settled = value;
    if (!slot->part || (!payee->task && !payee->is_idle))
        return;
    struct counter *counter = slot->part->counter;
    if (scope_follows_tasks(&payee->engine->scope)) {
        if (!counter->owned || !payee->task || !payee->task->in_target)
            return;
        counter->tallies[payee->place].count += delta;
    }
    struct accounts *accounts = &payee->engine->attribution->accounts;
    if (!payee->has_row)
        payee->row = payee->task ? accounts_task_row(accounts, payee->task, payee->place)
                                 : accounts_idle_row(accounts, payee->place);
    payee->has_row = true;
    while (counter->owner_counts.count <= payee->row)
        vec_push(&counter->owner_counts, 0);
    counter->owner_counts.items[payee->row] += delta;
}

static void note_overrun(struct engine *engine, struct instance *instance)
{
    instance->ring->knows_current = false;
    ring_start(engine, instance);
    if (scope_follows_tasks(&engine->scope))
        collect_note_gap(instance, &overrun);
}

static void note_cgroup(struct engine *engine, const struct sample_record *sample)
{
    const size_t offset = sizeof *sample + sample->count * sizeof sample->members[0];
    struct task *task = tasks_find(&engine->attribution->tasks, (pid_t)sample->task.tid);
    if (task && sample->header.size >= offset + sizeof task->cgroup)
        memcpy(&task->cgroup, (const char *)sample + offset, sizeof task->cgroup);
}

/* The leader counts the switches, so a jump in it shows lost samples before the kernel says so. */
static void take_switch(struct engine *engine, struct instance *instance,
                        const struct sample_record *sample)
{
    const bool follows_loss = sample->members[0].value > instance->slots.items[0].settled + 1;
    if (follows_loss)
        note_overrun(engine, instance);
    struct payee payee = payee_for(engine, instance, follows_loss ? NULL : &sample->task);
    note_cgroup(engine, sample);
    size_t next = 0;
    vec_each(slot, &instance->slots) {
        if (slot->fd < 0)
            continue;
        while (next < sample->count && sample->members[next].id != slot->id)
            next++;
        if (next < sample->count)
            pay(&payee, slot, sample->members[next++].value);
    }
    instance->ring->knows_current = false;
}

static void set_current(struct ring *ring, struct task_id task)
{
    ring->current = task;
    ring->knows_current = true;
}

/* Returns false for a switch that came after the read, when settling: it is left for later. */
static bool take_sample(struct engine *engine, struct instance *instance,
                        const struct sample_record *sample, bool settling)
{
    if (sample->header.size < sizeof *sample || sample->count == 0 ||
        sample->count > (sample->header.size - sizeof *sample) / sizeof sample->members[0])
        return true;
    const struct slot *leader = &instance->slots.items[0];
    if (sample->members[0].id != leader->id) {
        set_current(instance->ring, sample->task);
        payee_for(engine, instance, &sample->task);
        note_cgroup(engine, sample);
    } else if (settling && sample->members[0].value > leader->value) {
        if (sample->members[0].value == leader->value + 1)
            set_current(instance->ring, sample->task);
        return false;
    } else {
        take_switch(engine, instance, sample);
    }
    return true;
}

static void take_other(struct ring *ring, const struct perf_event_header *record)
{
    struct record_trailer trailer;
    if (record->size < sizeof(struct fork_record) + sizeof trailer.time_ns)
        return;
    if (record->type == PERF_RECORD_EXIT) {
        const struct fork_record *exit = (const void *)record;
        ring->last_exit = (struct task_id){exit->pid, exit->tid};
    } else if (record->type == PERF_RECORD_SWITCH_CPU_WIDE &&
               !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
        memcpy(&trailer, (const char *)record + record->size - sizeof trailer, sizeof trailer);
        set_current(ring, trailer.task);
    }
}

/* What was counted since the last switch belongs to the task that is still running. */
static void settle_remainder(struct engine *engine, struct instance *instance)
{
    struct ring *ring = instance->ring;
    if (instance->slots.items[0].value > instance->slots.items[0].settled)
        note_overrun(engine, instance);
    struct payee payee = payee_for(engine, instance, ring->knows_current ? &ring->current : NULL);
    vec_each(slot, &instance->slots) {
        if (slot->fd < 0)
            continue;
        pay(&payee, slot, slot->value);
        if (slot->part && slot->part->counter->owned)
            slot->part->counter->tallies[payee.place].counted |= instance->status == INSTANCE_LIVE;
    }
}

static void take_counts(struct engine *engine, struct instance *instance, bool settling)
{
    struct ring *ring = instance->ring;
    for (;;) {
        const struct perf_event_header *record =
            ring_record(ring, ring->consumed, ring->limit, engine->attribution->scratch);
        if (!record)
            break;
        if (record->type != PERF_RECORD_SAMPLE)
            take_other(ring, record);
        else if (!take_sample(engine, instance, (const void *)record, settling))
            break;
        ring->consumed += record->size;
    }
    ring_release(ring);
    if (settling)
        settle_remainder(engine, instance);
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
        take_counts(engine, instance, step == STEP_SETTLE);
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
