#include "count/payout.h"

#include "base/clock.h"
#include "count/attribution.h"
#include "count/collect.h"

#define REAPED UINT32_MAX
#define LARGEST_SAMPLE (READ_WORDS * sizeof(uint64_t))

static const struct failure overrun = {
    STATE_NOT_COUNTED, "tasks switched faster than the records could be read, so some were lost"};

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

/* What a CPU has counted since its counts were last given out. */
struct stretch {
    struct payee owner;
    struct payee before; /* the task that left without a sample */
    uint64_t unsampled;  /* how many did */
    uint64_t own_ns;     /* how long the owner has run since */
};

/* The leader counts the switches, so `switches` tells of missing samples before the kernel does.
 * They were lost if the ring was full. Otherwise this is a kernel that writes none for some tasks.
 */
static struct stretch begin_stretch(struct engine *engine, struct instance *instance,
                                    const struct task_id *owner, uint64_t switches, uint64_t end_ns)
{
    struct ring *ring = instance->ring;
    const uint64_t settled = instance->slots.items[0].settled;
    struct stretch stretch = {.unsampled = switches > settled ? switches - settled : 0};
    if (stretch.unsampled > 0 && ring->overflowed) {
        stretch.unsampled = 0;
        owner = NULL;
        ring->knows_current = false;
        ring_start(engine, instance);
        if (scope_follows_tasks(&engine->scope))
            collect_note_gap(instance, &overrun);
    }
    ring->overflowed = false;
    /* Looking one task up can move another, so the one that might be new goes first. */
    const struct task_id *before = stretch.unsampled == 1 && owner ? &ring->previous : NULL;
    payee_for(engine, instance, before);
    stretch.owner = payee_for(engine, instance, owner);
    stretch.before = payee_for(engine, instance, before);
    stretch.own_ns = end_ns > ring->entered_ns ? end_ns - ring->entered_ns : 0;
    return stretch;
}

/* Without a sample between two tasks, only time and switches can be told apart. Other software
 * events go to the second, since the first is mostly the idle task; hardware events go to nobody.
 */
static void pay_stretch(struct stretch *stretch, struct slot *slot, uint64_t value)
{
    if (stretch->unsampled > 0 && slot->part && value > slot->settled) {
        const struct event *event = &slot->part->counter->event;
        const uint64_t delta = value - slot->settled;
        if (event->is_clock)
            pay(&stretch->before, slot,
                value - (stretch->own_ns < delta ? stretch->own_ns : delta));
        else if (event->class == PMU_SOFTWARE &&
                 slot->part->encoding.config == PERF_COUNT_SW_CONTEXT_SWITCHES)
            pay(&stretch->before, slot,
                slot->settled + (stretch->unsampled < delta ? stretch->unsampled : delta));
        else if (event->class != PMU_SOFTWARE && event->class != PMU_TRACEPOINT)
            slot->settled = value;
    }
    pay(&stretch->owner, slot, value);
}

static void note_cgroup(struct engine *engine, const struct sample_record *sample)
{
    const size_t offset = sizeof *sample + sample->count * sizeof sample->members[0];
    struct task *task = tasks_find(&engine->attribution->tasks, (pid_t)sample->task.tid);
    if (task && sample->header.size >= offset + sizeof task->cgroup)
        memcpy(&task->cgroup, (const char *)sample + offset, sizeof task->cgroup);
}

static void take_switch(struct engine *engine, struct instance *instance,
                        const struct sample_record *sample)
{
    struct stretch stretch = begin_stretch(engine, instance, &sample->task,
                                           sample->members[0].value - 1, sample->time_ns);
    note_cgroup(engine, sample);
    size_t next = 0;
    vec_each(slot, &instance->slots) {
        if (slot->fd < 0)
            continue;
        while (next < sample->count && sample->members[next].id != slot->id)
            next++;
        if (next < sample->count)
            pay_stretch(&stretch, slot, sample->members[next++].value);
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
    if (record->type == PERF_RECORD_LOST) {
        ring->overflowed = true;
    } else if (record->type == PERF_RECORD_EXIT && record->size >= sizeof(struct fork_record)) {
        const struct fork_record *exit = (const void *)record;
        ring->last_exit = (struct task_id){exit->pid, exit->tid};
    } else if (record->type == PERF_RECORD_SWITCH_CPU_WIDE &&
               record->size >= sizeof(struct switch_record)) {
        const struct switch_record *change = (const void *)record;
        const bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
        set_current(ring, leaves ? change->other : change->trailer.task);
        ring->previous = leaves ? change->trailer.task : change->other;
        ring->entered_ns = change->trailer.time_ns;
    }
}

/* What was counted since the last switch belongs to the task that is still running. */
static void settle_remainder(struct engine *engine, struct instance *instance)
{
    struct ring *ring = instance->ring;
    struct stretch stretch =
        begin_stretch(engine, instance, ring->knows_current ? &ring->current : NULL,
                      instance->slots.items[0].value, clock_now_ns());
    vec_each(slot, &instance->slots) {
        if (slot->fd < 0)
            continue;
        pay_stretch(&stretch, slot, slot->value);
        if (slot->part && slot->part->counter->owned)
            slot->part->counter->tallies[instance->site.place].counted |=
                instance->status == INSTANCE_LIVE;
    }
}

void payout_ring(struct engine *engine, struct instance *instance, bool settling)
{
    struct ring *ring = instance->ring;
    const uint64_t tail = ring->consumed;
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
    /* The kernel tells of a loss only with the next record that fits. */
    ring->overflowed =
        ring->overflowed || ring_head(ring) - tail + LARGEST_SAMPLE > ring->data_size;
    ring_release(ring);
    if (settling)
        settle_remainder(engine, instance);
}
