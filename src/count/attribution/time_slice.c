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

/* Who gets the counts of a time slice. The row is looked up with the first count that is not 0. */
struct recipient {
    struct slicer *slicer;
    size_t aggr;
    struct task *task;
    uint64_t cgroup;
    bool is_idle, has_row;
    size_t row;
};

static struct recipient recipient_for(struct slicer *slicer, const struct open_group *open,
                                      const struct task_id *id, uint64_t time_ns)
{
    struct recipient recipient = {.slicer = slicer, .aggr = open->where.aggr};
    if (!id)
        return recipient;
    if (id->pid == REAPED || id->tid == REAPED) {
        id = &open->switches->last_exit;
        if (id->tid == 0)
            return recipient;
    }
    recipient.is_idle = id->tid == 0;
    if (recipient.is_idle)
        return recipient;
    struct tasks *tasks = slicer->tasks;
    struct task *task = slicer->tasks->only_descendants
                            ? tasks_find(tasks, (pid_t)id->tid)
                            : tasks_get(tasks, (pid_t)id->pid, (pid_t)id->tid);
    if (task)
        task->seen = true;
    recipient.task = tasks_holder_at(tasks, task, time_ns);
    recipient.cgroup = recipient.task ? recipient.task->cgroup : 0;
    return recipient;
}

static void attribute(struct recipient *recipient, struct event_fd *event_fd, uint64_t value)
{
    if (value <= event_fd->flushed)
        return;
    const uint64_t increase = value - event_fd->flushed;
    event_fd->flushed = value;
    if (!event_fd->member || (!recipient->task && !recipient->is_idle))
        return;
    struct counter *counter = event_fd->member->counter;
    struct slicer *slicer = recipient->slicer;
    if (slicer->tasks->only_descendants) {
        if (!counter->is_attributed || !recipient->task)
            return;
        struct delta *delta = &counter->deltas[recipient->aggr];
        *(counter->from_switches ? &delta->count : &delta->attributed) += increase;
        if (!slicer->keeps_rows)
            return;
    }
    struct task_deltas *task_deltas = &slicer->task_deltas;
    if (!recipient->has_row)
        recipient->row = recipient->task ? task_deltas_task_row(task_deltas, recipient->task,
                                                                recipient->cgroup, recipient->aggr)
                                         : task_deltas_idle_row(task_deltas, recipient->aggr);
    recipient->has_row = true;
    if (recipient->task && recipient->row == task_deltas_unattributed_row(recipient->aggr)) {
        counter->deltas[recipient->aggr].lost_attribution = true;
        counter->lost_reason = too_many_tasks;
    }
    counter_add_to_row(counter, recipient->row, increase);
}

/* What a CPU has counted since its counts were last given out. */
struct time_slice {
    struct recipient runner;
    struct recipient before; /* the task that left without a sample */
    uint64_t unsampled;      /* how many did */
    uint64_t own_ns;         /* how long `runner` has run since */
    uint64_t before_ns;      /* how long those ran; UINT64_MAX when not known */
    bool matters;            /* the tasks may be counted ones */
    bool has_unnamed;        /* several left without a sample, and they have rows */
};

/* The leader counts the switches, so `switch_count` tells of missing samples before the kernel
 * does. They were lost if the ring was full. Otherwise this is a kernel that writes none for some
 * tasks.
 */
static struct time_slice begin_slice(struct slicer *slicer, struct open_group *open,
                                     const struct task_id *runner, uint64_t switch_count,
                                     uint64_t end_ns)
{
    struct switch_ring *switches = open->switches;
    const uint64_t flushed = open->fds.items[0].flushed;
    struct time_slice slice = {.unsampled = switch_count > flushed ? switch_count - flushed : 0};
    slicer->switches_read += slice.unsampled;
    if (slice.unsampled > 0 && switches->overflowed) {
        slice.unsampled = 0;
        runner = NULL;
        switches->knows_current = false;
        switch_ring_sample(open);
        vec_each(event_fd, &open->fds)
            event_fd_note_unattributed(event_fd, open->where.aggr, &overrun);
    }
    switches->overflowed = false;
    /* Looking one task up can move another, so the one that might be new goes first. */
    const struct task_id *before = slice.unsampled == 1 && runner ? &switches->previous : NULL;
    recipient_for(slicer, open, before, end_ns);
    slice.runner = recipient_for(slicer, open, runner, end_ns);
    slice.before = recipient_for(slicer, open, before, end_ns);
    slice.own_ns = end_ns > switches->entered_ns ? end_ns - switches->entered_ns : 0;
    const bool knows_entry = switches->saw_entry && switches->entered_ns >= switches->flushed_ns;
    slice.before_ns = knows_entry ? switches->entered_ns - switches->flushed_ns : UINT64_MAX;
    const bool before_matters = !slicer->tasks->only_descendants ||
                                tasks_find(slicer->tasks, (pid_t)switches->previous.tid);
    slice.matters = before_matters || slice.runner.task;
    slice.has_unnamed = before_matters && slice.unsampled > 1;
    const uint64_t from_ns = knows_entry ? switches->entered_ns : switches->flushed_ns;
    if (slice.runner.task && end_ns > from_ns)
        slicer->target_ns += end_ns - from_ns;
    switches->flushed_ns = end_ns;
    return slice;
}

static bool is_software_event(const struct pmu_event *member, enum perf_sw_ids id)
{
    return member->counter->event.class == PMU_SOFTWARE && member->encoding.config == id;
}

/* How many of the counts the tasks that left without a sample can have caused, at most. */
static uint64_t most_before(const struct time_slice *slice, const struct pmu_event *member)
{
    const bool is_fault = is_software_event(member, PERF_COUNT_SW_PAGE_FAULTS) ||
                          is_software_event(member, PERF_COUNT_SW_PAGE_FAULTS_MIN) ||
                          is_software_event(member, PERF_COUNT_SW_PAGE_FAULTS_MAJ);
    const enum pmu_class class = member->counter->event.class;
    if (is_fault && slice->before.is_idle)
        return 0;
    if (class != PMU_SOFTWARE && class != PMU_TRACEPOINT)
        return UINT64_MAX;
    return 1 + slice->before_ns / (is_fault ? SHORTEST_FAULT_NS : SHORTEST_EVENT_NS);
}

/* Without a sample between two tasks, only time and switches can be told apart. Of any other event,
 * as much as the first can have caused goes to nobody. */
static void attribute_before(struct time_slice *slice, struct event_fd *event_fd, uint64_t increase)
{
    const bool is_clock = event_fd->member->counter->event.is_clock;
    const bool can_tell =
        is_clock || is_software_event(event_fd->member, PERF_COUNT_SW_CONTEXT_SWITCHES);
    uint64_t share = can_tell ? slice->unsampled : most_before(slice, event_fd->member);
    if (is_clock)
        share = slice->own_ns < increase ? increase - slice->own_ns : 0;
    share = share < increase ? share : increase;
    if (can_tell) {
        attribute(&slice->before, event_fd, event_fd->flushed + share);
        if (share > 0 && slice->has_unnamed)
            event_fd_note_unattributed(event_fd, slice->before.aggr, &unsampled);
        return;
    }
    event_fd->flushed += share;
    if (share > 0 && slice->matters)
        event_fd_note_unattributed(event_fd, slice->before.aggr, &unsampled);
}

static void attribute_slice(struct time_slice *slice, struct event_fd *event_fd, uint64_t value)
{
    if (slice->unsampled > 0 && event_fd->member && value > event_fd->flushed)
        attribute_before(slice, event_fd, value - event_fd->flushed);
    attribute(&slice->runner, event_fd, value);
}

/* A time slice counts in the cgroup in which it ended. The rings are read one after another, so an
 * older sample of the task may come after a newer one. */
static void take_cgroup(struct recipient *runner, const struct sample_record *sample)
{
    if (!runner->task || !record_sample_cgroup(sample, &runner->cgroup) ||
        sample->time_ns < runner->task->cgroup_ns)
        return;
    runner->task->cgroup = runner->cgroup;
    runner->task->cgroup_ns = sample->time_ns;
}

static void take_switch(struct slicer *slicer, struct open_group *open,
                        const struct sample_record *sample)
{
    struct time_slice slice =
        begin_slice(slicer, open, &sample->task, sample->members[0].value - 1, sample->time_ns);
    slicer->switches_read++;
    take_cgroup(&slice.runner, sample);
    size_t next = 0;
    vec_each(event_fd, &open->fds) {
        if (event_fd->fd < 0)
            continue;
        while (next < sample->count && sample->members[next].id != event_fd->id)
            next++;
        if (next < sample->count)
            attribute_slice(&slice, event_fd, sample->members[next++].value);
    }
    open->switches->knows_current = false;
}

static void set_current(struct switch_ring *switches, struct task_id task)
{
    switches->current = task;
    switches->knows_current = true;
}

/* From a sample that does not end the time slice. */
static void take_running(struct slicer *slicer, struct open_group *open,
                         const struct sample_record *sample)
{
    struct recipient runner = recipient_for(slicer, open, &sample->task, sample->time_ns);
    take_cgroup(&runner, sample);
    set_current(open->switches, sample->task);
}

/* Returns false for a switch that came after the read, when flushing: it is left for later. */
static bool take_sample(struct slicer *slicer, struct open_group *open,
                        const struct sample_record *sample, bool flushing)
{
    if (!sample)
        return true;
    const struct event_fd *leader = &open->fds.items[0];
    open->switches->awaits_sample = false;
    if (sample->members[0].id != leader->id) {
        take_running(slicer, open, sample);
    } else if (flushing && sample->members[0].value > leader->value) {
        if (sample->members[0].value == leader->value + 1)
            take_running(slicer, open, sample);
        return false;
    } else {
        take_switch(slicer, open, sample);
    }
    return true;
}

static void take_other(struct switch_ring *switches, const struct perf_event_header *record)
{
    if (record->type == PERF_RECORD_LOST) {
        switches->overflowed = true;
    } else if (record->type == PERF_RECORD_EXIT && record->size >= sizeof(struct fork_record)) {
        const struct fork_record *exit = (const void *)record;
        switches->last_exit = (struct task_id){exit->pid, exit->tid};
    } else if (record->type == PERF_RECORD_SWITCH_CPU_WIDE &&
               record->size >= sizeof(struct switch_record)) {
        const struct switch_record *change = (const void *)record;
        const bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
        set_current(switches, leaves ? change->other : change->trailer.task);
        switches->previous = leaves ? change->trailer.task : change->other;
        switches->saw_entry = !leaves;
        switches->entered_ns = change->trailer.time_ns;
    }
}

/* What was counted since the last switch belongs to the task that is still running. */
static void flush_remainder(struct slicer *slicer, struct open_group *open)
{
    struct switch_ring *switches = open->switches;
    struct time_slice slice =
        begin_slice(slicer, open, switches->knows_current ? &switches->current : NULL,
                    open->fds.items[0].value, clock_now_ns());
    vec_each(event_fd, &open->fds) {
        if (event_fd->fd < 0)
            continue;
        attribute_slice(&slice, event_fd, event_fd->value);
        if (event_fd->member && event_fd->member->counter->from_switches)
            event_fd->member->counter->deltas[open->where.aggr].counted |=
                open->status == OPEN_GROUP_LIVE;
    }
}

void slicer_read(struct slicer *slicer, struct open_group *open, bool flushing)
{
    struct switch_ring *switches = open->switches;
    for (;;) {
        const struct perf_event_header *record =
            ring_record(&switches->ring, switches->ring.position, switches->limit, slicer->scratch);
        if (!record)
            break;
        if (record->type != PERF_RECORD_SAMPLE)
            take_other(switches, record);
        else if (!take_sample(slicer, open, record_sample(record), flushing))
            break;
        switches->ring.position += record->size;
    }
    switches->overflowed = ring_release(&switches->ring, LARGEST_SAMPLE) || switches->overflowed;
    if (flushing)
        flush_remainder(slicer, open);
}
