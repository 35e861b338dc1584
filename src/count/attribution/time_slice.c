#include "count/attribution/time_slice.h"

#include "base/clock.h"

#define REAPED UINT32_MAX
#define LARGEST_SAMPLE (READ_WORDS * sizeof(uint64_t))

/* No CPU takes a page fault, or passes any other software event, in less time. */
enum {
    SHORTEST_FAULT_NS = 100,
    SHORTEST_EVENT_NS = 10,
};

static const struct failure overrun = {
    STATE_NOT_COUNTED, "tasks switched faster than the records could be read, or pmtop was "
                       "stopped, so some counts have no owner"};
static const struct failure unsampled = {
    STATE_NOT_COUNTED, "this kernel writes no sample when certain tasks leave a CPU, so some "
                       "counts have no owner"};
static const char *const too_many_tasks =
    "more tasks ran in one interval than can have a row; shorten it with -I";

/* Who gets a stretch of counts. The row is looked up with the first count that is not 0. */
struct payee {
    struct slicer *slicer;
    size_t aggr;
    const struct task *task;
    bool is_idle, has_row;
    size_t row;
};

static struct payee payee_for(struct slicer *slicer, const struct instance *instance,
                              const struct task_id *id)
{
    struct payee payee = {.slicer = slicer, .aggr = instance->site.aggr};
    if (!id)
        return payee;
    if (id->pid == REAPED || id->tid == REAPED) {
        id = &instance->stream->last_exit;
        if (id->tid == 0)
            return payee;
    }
    payee.is_idle = id->tid == 0;
    if (payee.is_idle)
        return payee;
    struct tasks *tasks = slicer->tasks;
    struct task *task = slicer->tasks->only_descendants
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
    struct slicer *slicer = payee->slicer;
    if (slicer->tasks->only_descendants) {
        if (!counter->owned || !payee->task)
            return;
        struct tally *tally = &counter->tallies[payee->aggr];
        *(counter->muted ? &tally->count : &tally->attributed) += delta;
        if (!slicer->keeps_rows)
            return;
    }
    struct accounts *accounts = &slicer->accounts;
    if (!payee->has_row)
        payee->row = payee->task ? accounts_task_row(accounts, payee->task, payee->aggr)
                                 : accounts_idle_row(accounts, payee->aggr);
    payee->has_row = true;
    if (payee->task && payee->row == accounts_unattributed_row(payee->aggr)) {
        counter->tallies[payee->aggr].lost_attribution = true;
        counter->lost_reason = too_many_tasks;
    }
    counter_add_to_row(counter, payee->row, delta);
}

/* What a CPU has counted since its counts were last given out. */
struct stretch {
    struct payee owner;
    struct payee before; /* the task that left without a sample */
    uint64_t unsampled;  /* how many did */
    uint64_t own_ns;     /* how long the owner has run since */
    uint64_t before_ns;  /* how long those ran; UINT64_MAX when not known */
    bool matters;        /* the tasks may be counted ones */
};

/* The leader counts the switches, so `switches` tells of missing samples before the kernel does.
 * They were lost if the ring was full. Otherwise this is a kernel that writes none for some tasks.
 */
static struct stretch begin_stretch(struct slicer *slicer, struct instance *instance,
                                    const struct task_id *owner, uint64_t switches, uint64_t end_ns)
{
    struct switch_stream *stream = instance->stream;
    const uint64_t settled = instance->slots.items[0].settled;
    struct stretch stretch = {.unsampled = switches > settled ? switches - settled : 0};
    slicer->switches_read += stretch.unsampled;
    if (stretch.unsampled > 0 && stream->overflowed) {
        stretch.unsampled = 0;
        owner = NULL;
        stream->knows_current = false;
        switches_start(instance);
        vec_each(slot, &instance->slots)
            slot_note_unattributed(slot, instance->site.aggr, &overrun);
    }
    stream->overflowed = false;
    /* Looking one task up can move another, so the one that might be new goes first. */
    const struct task_id *before = stretch.unsampled == 1 && owner ? &stream->previous : NULL;
    payee_for(slicer, instance, before);
    stretch.owner = payee_for(slicer, instance, owner);
    stretch.before = payee_for(slicer, instance, before);
    stretch.own_ns = end_ns > stream->entered_ns ? end_ns - stream->entered_ns : 0;
    const bool knows_entry = stream->saw_entry && stream->entered_ns >= stream->settled_ns;
    stretch.before_ns = knows_entry ? stream->entered_ns - stream->settled_ns : UINT64_MAX;
    stretch.matters = !slicer->tasks->only_descendants || stretch.owner.task ||
                      tasks_find(slicer->tasks, (pid_t)stream->previous.tid);
    const uint64_t from_ns = knows_entry ? stream->entered_ns : stream->settled_ns;
    if (stretch.owner.task && end_ns > from_ns)
        slicer->target_ns += end_ns - from_ns;
    stream->settled_ns = end_ns;
    return stretch;
}

static bool is_software_event(const struct part *part, enum perf_sw_ids id)
{
    return part->counter->event.class == PMU_SOFTWARE && part->encoding.config == id;
}

/* How many of the counts the tasks that left without a sample can have caused, at most. */
static uint64_t most_before(const struct stretch *stretch, const struct part *part)
{
    const bool is_fault = is_software_event(part, PERF_COUNT_SW_PAGE_FAULTS) ||
                          is_software_event(part, PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
                          is_software_event(part, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    const enum pmu_class class = part->counter->event.class;
    if (is_fault && stretch->before.is_idle)
        return 0;
    if (class != PMU_SOFTWARE && class != PMU_TRACEPOINT)
        return UINT64_MAX;
    return 1 + stretch->before_ns / (is_fault ? SHORTEST_FAULT_NS : SHORTEST_EVENT_NS);
}

/* Without a sample between two tasks, only time and switches can be told apart. Of any other event,
 * as much as the first can have caused goes to nobody. */
static void pay_before(struct stretch *stretch, struct slot *slot, uint64_t delta)
{
    const bool is_clock = slot->part->counter->event.is_clock;
    const bool can_tell = is_clock || is_software_event(slot->part, PERF_COUNT_SW_CONTEXT_SWITCHES);
    uint64_t share = can_tell ? stretch->unsampled : most_before(stretch, slot->part);
    if (is_clock)
        share = stretch->own_ns < delta ? delta - stretch->own_ns : 0;
    share = share < delta ? share : delta;
    if (can_tell) {
        pay(&stretch->before, slot, slot->settled + share);
        return;
    }
    slot->settled += share;
    if (share > 0 && stretch->matters)
        slot_note_unattributed(slot, stretch->before.aggr, &unsampled);
}

static void pay_stretch(struct stretch *stretch, struct slot *slot, uint64_t value)
{
    if (stretch->unsampled > 0 && slot->part && value > slot->settled)
        pay_before(stretch, slot, value - slot->settled);
    pay(&stretch->owner, slot, value);
}

static void note_cgroup(struct slicer *slicer, const struct sample_record *sample)
{
    struct task *task = tasks_find(slicer->tasks, (pid_t)sample->task.tid);
    if (task)
        record_sample_cgroup(sample, &task->cgroup);
}

static void take_switch(struct slicer *slicer, struct instance *instance,
                        const struct sample_record *sample)
{
    struct stretch stretch = begin_stretch(slicer, instance, &sample->task,
                                           sample->members[0].value - 1, sample->time_ns);
    slicer->switches_read++;
    note_cgroup(slicer, sample);
    size_t next = 0;
    vec_each(slot, &instance->slots) {
        if (slot->fd < 0)
            continue;
        while (next < sample->count && sample->members[next].id != slot->id)
            next++;
        if (next < sample->count)
            pay_stretch(&stretch, slot, sample->members[next++].value);
    }
    instance->stream->knows_current = false;
}

static void set_current(struct switch_stream *stream, struct task_id task)
{
    stream->current = task;
    stream->knows_current = true;
}

/* Returns false for a switch that came after the read, when settling: it is left for later. */
static bool take_sample(struct slicer *slicer, struct instance *instance,
                        const struct sample_record *sample, bool settling)
{
    if (!sample)
        return true;
    const struct slot *leader = &instance->slots.items[0];
    if (sample->members[0].id != leader->id) {
        set_current(instance->stream, sample->task);
        payee_for(slicer, instance, &sample->task);
        note_cgroup(slicer, sample);
    } else if (settling && sample->members[0].value > leader->value) {
        if (sample->members[0].value == leader->value + 1)
            set_current(instance->stream, sample->task);
        return false;
    } else {
        take_switch(slicer, instance, sample);
    }
    return true;
}

static void take_other(struct switch_stream *stream, const struct perf_event_header *record)
{
    if (record->type == PERF_RECORD_LOST) {
        stream->overflowed = true;
    } else if (record->type == PERF_RECORD_EXIT && record->size >= sizeof(struct fork_record)) {
        const struct fork_record *exit = (const void *)record;
        stream->last_exit = (struct task_id){exit->pid, exit->tid};
    } else if (record->type == PERF_RECORD_SWITCH_CPU_WIDE &&
               record->size >= sizeof(struct switch_record)) {
        const struct switch_record *change = (const void *)record;
        const bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
        set_current(stream, leaves ? change->other : change->trailer.task);
        stream->previous = leaves ? change->trailer.task : change->other;
        stream->saw_entry = !leaves;
        stream->entered_ns = change->trailer.time_ns;
    }
}

/* What was counted since the last switch belongs to the task that is still running. */
static void settle_remainder(struct slicer *slicer, struct instance *instance)
{
    struct switch_stream *stream = instance->stream;
    struct stretch stretch =
        begin_stretch(slicer, instance, stream->knows_current ? &stream->current : NULL,
                      instance->slots.items[0].value, clock_now_ns());
    vec_each(slot, &instance->slots) {
        if (slot->fd < 0)
            continue;
        pay_stretch(&stretch, slot, slot->value);
        if (slot->part && slot->part->counter->muted)
            slot->part->counter->tallies[instance->site.aggr].counted |=
                instance->status == INSTANCE_LIVE;
    }
}

void slicer_read(struct slicer *slicer, struct instance *instance, bool settling)
{
    struct switch_stream *stream = instance->stream;
    for (;;) {
        const struct perf_event_header *record =
            ring_record(&stream->ring, stream->ring.position, stream->limit, slicer->scratch);
        if (!record)
            break;
        if (record->type != PERF_RECORD_SAMPLE)
            take_other(stream, record);
        else if (!take_sample(slicer, instance, record_sample(record), settling))
            break;
        stream->ring.position += record->size;
    }
    stream->overflowed = ring_release(&stream->ring, LARGEST_SAMPLE) || stream->overflowed;
    if (settling)
        settle_remainder(slicer, instance);
}
