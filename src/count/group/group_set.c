#include "count/group/group_set.h"

#include <errno.h>

#include "base/clock.h"

enum {
    FROZEN_AFTER_MS = 5,

    /* A pass was held up if it took this much longer than twice the one before it. */
    HELD_UP_NS = 500000,
    MOST_PASSES = 3,

    /* Rotation takes a kernel tick for each group, which is 10 ms at most. */
    STARVED_AFTER_MS = 40,
    STARVED_AFTER_MS_PER_GROUP = 20,

    /* A task that runs in short bursts can miss its turn for long, with nothing wrong. */
    BURSTS_PATIENCE_FACTOR = 10,
};

static const struct failure unreadable = {
    STATE_NOT_COUNTED, "the kernel could not read the counter at the end of an interval, as "
                       "happens while the target forks rapidly; those counts come in the next one"};
static const struct failure no_reading = {
    STATE_NOT_COUNTED, "the sensor had no valid reading; it is read again in the next interval"};
static const struct failure evicted = {
    STATE_NOT_COUNTED, "another program or the NMI watchdog took the counter; pmtop tries again"};
static const struct failure unmeasured = {
    STATE_NOT_COUNTED, "there are too few file descriptors to tell multiplexing from time on "
                       "other CPUs; raise the hard limit (ulimit -n)"};

/* One read of an open group, and where its counts go. */
struct group_read {
    size_t aggr;
    uint64_t enabled_ns, running_ns;
    enum credit credit;
    bool has_row; /* TARGET_USER has a row for each thread */
    size_t row;
};

static void credit_event_fd(struct event_fd *event_fd, uint64_t value,
                            const struct group_read *read_result)
{
    const uint64_t increase = value >= event_fd->value ? value - event_fd->value : 0;
    event_fd->value = value;
    if (!event_fd->member || read_result->credit == CREDIT_NONE)
        return;
    struct counter *counter = event_fd->member->counter;
    if (counter->from_switches)
        return;
    struct delta *delta = &counter->deltas[read_result->aggr];
    if (counter->event.is_level && value == UINT64_MAX) {
        event_fd_note_gap(event_fd, read_result->aggr, &no_reading);
        return;
    }
    delta->counted = true;
    if (counter->event.is_level) {
        delta->count += value;
        return;
    }
    const unsigned shift = read_result->credit == CREDIT_HALF;
    delta->count += increase >> shift;
    delta->enabled_ns += read_result->enabled_ns >> shift;
    delta->running_ns += read_result->running_ns >> shift;
    /* A clock runs evenly, so half is right for it. */
    if (read_result->credit == CREDIT_HALF && increase > 0 && !counter->event.is_clock)
        delta->handover_ns += read_result->enabled_ns;
    if (read_result->has_row)
        counter_add_to_row(counter, read_result->row, increase);
}

/* Returns whether an open member was missing. Members come in the order of the descriptors, with
 * those that are being added or closed among them. */
static bool credit_members(struct open_group *open, const struct read_format *read,
                           const struct group_read *read_result, size_t *first_missing)
{
    size_t next = 0;
    for (size_t i = 0; i < open->fds.count; i++) {
        struct event_fd *event_fd = &open->fds.items[i];
        if (event_fd->fd < 0) {
            if (event_fd->failure)
                event_fd_note_gap(event_fd, read_result->aggr, event_fd->failure);
            continue;
        }
        while (next < read->count && read->members[next].id != event_fd->id)
            next++;
        if (next == read->count) {
            *first_missing = i;
            return true;
        }
        credit_event_fd(event_fd, read->members[next++].value, read_result);
    }
    return false;
}

/* The members of a dissolved group still hold what they counted until their CPU went. */
static void salvage(struct group_set *set, struct open_group *open, size_t first,
                    const struct group_read *read_result)
{
    const struct read_format *read = (const struct read_format *)set->buffer;
    for (size_t i = first; i < open->fds.count; i++) {
        struct event_fd *event_fd = &open->fds.items[i];
        if (event_fd->fd >= 0 && read_group(set->opener->kernel, event_fd->fd, set->buffer) == 0 &&
            read->count == 1 && read->members[0].id == event_fd->id)
            credit_event_fd(event_fd, read->members[0].value, read_result);
    }
}

static void take_down(struct group_set *set, struct open_group *open, const struct failure *why)
{
    open->status = OPEN_GROUP_DOWN;
    open_group_note_gap(open, why);
    set->needs_maintenance = true;
}

/* Counters that are counted `from_switches` need no turn meanwhile. */
static bool needs_turns(const struct event_group *group)
{
    return vec_any(member, &group->members, !(*member)->counter->from_switches);
}

static void watch_starvation(struct group_set *set, struct event_group *group, uint64_t *starved_ns,
                             uint64_t enabled_ns, uint64_t running_ns)
{
    *starved_ns = running_ns > 0 || !needs_turns(group) ? 0 : *starved_ns + enabled_ns;
    group->has_run = group->has_run || running_ns > 0;
    uint64_t patience_ms = STARVED_AFTER_MS + STARVED_AFTER_MS_PER_GROUP * set->groups.count;
    if (group->has_run && set->scope->on_threads)
        patience_ms *= BURSTS_PATIENCE_FACTOR;
    if (*starved_ns < patience_ms * NS_PER_MS)
        return;
    *starved_ns = 0;
    group->starved = true;
    set->needs_maintenance = true;
}

static struct group_read take_times(struct group_set *set, struct event_group *group,
                                    struct open_group *open, const struct read_format *read)
{
    struct group_read read_result = {.aggr = open->where.aggr};
    if (read->enabled_ns > open->enabled_ns)
        read_result.enabled_ns = read->enabled_ns - open->enabled_ns;
    if (read->running_ns > open->running_ns)
        read_result.running_ns = read->running_ns - open->running_ns;
    if (read_result.enabled_ns > 0)
        open->active_pass = set->pass_count;
    /* A task's event is enabled while the task runs on any CPU, so one of its CPUs will do. */
    if (open->where.tid > 0 &&
        (open->where.cpu < 0 || open->where.cpu == cpuset_next(&set->scope->cpus, -1)))
        group->task_ns += read_result.enabled_ns;
    if (group->kind == GROUP_REFERENCE && read->count > 0)
        group->faults += read->members[0].value - open->fds.items[0].value;
    open->enabled_ns = read->enabled_ns;
    open->running_ns = read->running_ns;
    if (group->ran_ns)
        group->ran_ns[read_result.aggr] += read_result.running_ns;
    if (group->kind != GROUP_HARDWARE || group->pmu_time ||
        read_result.running_ns > read_result.enabled_ns)
        read_result.enabled_ns = read_result.running_ns;
    else
        watch_starvation(set, group, &open->starved_ns, read_result.enabled_ns,
                         read_result.running_ns);
    return read_result;
}

struct read_pass {
    enum credit credit;
    bool time_has_passed; /* so a CPU whose enabled time stands still has been offline */
    bool is_last_try;
};

static void note_failed_read(struct group_set *set, struct event_group *group,
                             struct open_group *open, int error)
{
    if (error == ENODATA && group->on_cpus) {
        group->starved = group->pinned;
        take_down(set, open, &evicted);
    } else {
        open_group_note_gap(open, error == ENODATA ? &evicted : &unreadable);
        open->late = true;
        group->gap = &unreadable;
    }
}

static void read_open_group(struct group_set *set, struct event_group *group,
                            struct open_group *open, const struct read_pass *pass)
{
    const struct read_format *read = (const struct read_format *)set->buffer;
    const int error = -read_group(set->opener->kernel, open->leader_fd, set->buffer);
    if (error != 0) {
        open->is_due = error == EAGAIN && !pass->is_last_try;
        if (!open->is_due)
            note_failed_read(set, group, open, error);
        return;
    }
    const bool on_cpus = group->on_cpus;
    if (pass->time_has_passed && on_cpus && !set->scope->cgroups.count &&
        read->enabled_ns == open->enabled_ns) {
        take_down(set, open, &failure_offline);
        return;
    }
    struct group_read read_result = take_times(set, group, open, read);
    read_result.credit = pass->credit;
    if (set->scope->on_threads && group->kind == GROUP_ATTRIBUTION)
        read_result.credit = CREDIT_NONE;
    read_result.has_row = set->row_of != NULL;
    if (read_result.has_row)
        read_result.row = set->row_of(set->rows, open);
    if (open->late) {
        open_group_note_gap(open, &unreadable);
        group->gap = &unreadable;
    }
    open->late = false;
    size_t first_missing = 0;
    if (credit_members(open, read, &read_result, &first_missing)) {
        salvage(set, open, first_missing, &read_result);
        take_down(set, open, on_cpus ? &failure_offline : &unreadable);
    }
}

static void visit(struct group_set *set, struct event_group *group, struct open_group *open,
                  const struct read_pass *pass)
{
    open->is_due = false;
    if (open->status == OPEN_GROUP_WAITING)
        return;
    const struct scope_cgroup *cgroup = scope_cgroup_at(set->scope, open->where.aggr);
    if (cgroup && cgroup->is_removed) {
        open_group_note_gap(open, &failure_cgroup_removed);
        set->needs_maintenance = true;
    } else if (open->status == OPEN_GROUP_DOWN) {
        /* No task runs on a CPU that is offline, so a target's tasks miss nothing there. */
        const bool follows_tasks = set->scope->on_threads ? group->kind == GROUP_ATTRIBUTION
                                                          : cgroup && !set->scope->by_cpu;
        if (!group->on_cpus)
            open_group_note_gap(open, &unreadable);
        else if (!follows_tasks)
            open_group_note_gap(open, &failure_offline);
        set->needs_maintenance = true;
    } else if (open->leader_fd >= 0) {
        read_open_group(set, group, open, pass);
    } else {
        vec_each(event_fd, &open->fds) {
            if (event_fd->failure)
                event_fd_note_gap(event_fd, open->where.aggr, event_fd->failure);
        }
        if ((group->kind == GROUP_PMU_TIME || group->kind == GROUP_REFERENCE) &&
            open->fds.count > 0)
            group->gap = &unmeasured;
    }
}

void group_set_read_one(struct group_set *set, struct event_group *group, struct open_group *open,
                        enum credit credit)
{
    visit(set, group, open, &(struct read_pass){.credit = credit, .is_last_try = group->on_cpus});
    group->has_due = group->has_due || open->is_due;
}

/* Adds the time for which tasks were on the PMU's CPUs and the group was not. A group is read
 * after its `pmu_time`, so it can be behind only by missing turns. What it is ahead by, the tasks
 * ran between the two reads, and `pmu_time` has that in the next pass. A hundredth is allowed
 * for, since the two are not switched on at the same instant. */
static void add_time_missed(struct group_set *set, struct event_group *group)
{
    const struct event_group *pmu_time = group->pmu_time;
    uint64_t on_pmu_ns = 0;
    uint64_t ran_ns = 0;
    for (size_t aggr = 0; aggr < set->scope->aggr_ids.count; aggr++) {
        const uint64_t there = pmu_time->ran_ns[aggr];
        const uint64_t ran = group->ran_ns[aggr];
        const bool comparable = group->in_service && !group->gap && !pmu_time->gap;
        group->ran_ns[aggr] = comparable && ran > there ? ran - there : 0;
        on_pmu_ns += there;
        ran_ns += ran;
        if (!group->in_service || there <= ran + ran / 100)
            continue;
        vec_each(member, &group->members) {
            if (!(*member)->counter->from_switches)
                (*member)->counter->deltas[aggr].enabled_ns += there - ran;
        }
    }
    if (!group->in_service)
        return;
    watch_starvation(set, group, &group->starved_ns, on_pmu_ns, ran_ns);
    if (pmu_time->gap) {
        vec_each(open, &group->open_groups)
            open_group_note_gap(open, pmu_time->gap);
    }
}

/* Reads on for as long as the next open groups are of that thread, or with 0 to their end. */
static void read_on(struct group_set *set, struct event_group *group, pid_t tid,
                    const struct read_pass *pass)
{
    while (group->next_read < group->open_groups.count) {
        struct open_group *open = &group->open_groups.items[group->next_read];
        if (tid != 0 && open->where.tid != tid)
            return;
        group->next_read++;
        /* If it were read before its time on the PMU, it would seem to have missed a turn. */
        if (open->is_due && !(group->pmu_time && group->pmu_time->has_due))
            visit(set, group, open, pass);
        group->has_due = group->has_due || open->is_due;
    }
}

/* Thread by thread, so that little time lies between reading the time on a PMU and the groups that
 * it is for. */
static void read_pmu_time(struct group_set *set, struct event_group *pmu_time,
                          const struct read_pass *pass)
{
    while (pmu_time->next_read < pmu_time->open_groups.count) {
        const pid_t tid = pmu_time->open_groups.items[pmu_time->next_read].where.tid;
        read_on(set, pmu_time, tid, pass);
        vec_each(group, &set->groups) {
            if ((*group)->pmu_time == pmu_time)
                read_on(set, *group, tid, pass);
        }
    }
}

static void prepare_counters(struct group_set *set)
{
    vec_each(counter, set->counters)
        mem_prefetch(*counter, sizeof **counter);
    vec_each(counter, set->counters) {
        mem_prefetch((*counter)->pmu_events, sizeof(struct pmu_event));
        mem_prefetch((*counter)->deltas, 2 * sizeof(struct delta));
        /* A level is what the latest read gives. */
        for (size_t i = 0; (*counter)->event.is_level && i < set->scope->aggr_ids.count; i++)
            (*counter)->deltas[i].count = 0;
    }
}

static void read_due_groups(struct group_set *set, const struct read_pass *pass)
{
    vec_each(group, &set->groups) {
        (*group)->next_read = 0;
        (*group)->has_due = false;
    }
    vec_each(group, &set->groups) {
        if ((*group)->kind == GROUP_PMU_TIME)
            read_pmu_time(set, *group, pass);
    }
    vec_each(group, &set->groups)
        read_on(set, *group, 0, pass);
}

static bool has_due(const struct group_set *set)
{
    return vec_any(group, &set->groups, (*group)->has_due);
}

void group_set_read_due(struct group_set *set)
{
    for (int waits = 1; has_due(set); waits++) {
        group_set_unlock(set);
        wait_for_fork();
        group_set_lock(set);
        read_due_groups(
            set, &(struct read_pass){.credit = CREDIT_ALL, .is_last_try = waits == FORK_WAITS});
    }
}

static void compare_with_pmu_times(struct group_set *set)
{
    vec_each(group, &set->groups) {
        if ((*group)->pmu_time)
            add_time_missed(set, *group);
    }
    vec_each(group, &set->groups) {
        if ((*group)->kind == GROUP_PMU_TIME)
            memset((*group)->ran_ns, 0, set->scope->aggr_ids.count * sizeof(uint64_t));
    }
}

/* Returns how long it took, by the kernel's clock. */
static uint64_t make_pass(struct group_set *set)
{
    const uint64_t began_ns = set->opener->kernel->now_ns();
    const uint64_t now = clock_now_ns();
    const bool time_has_passed =
        set->pass_ns != 0 && now - set->pass_ns > set->skew_ns + FROZEN_AFTER_MS * NS_PER_MS;
    set->pass_ns = now;
    set->pass_count++;
    prepare_counters(set);
    vec_each(group, &set->groups) {
        (*group)->gap = NULL;
        vec_each(open, &(*group)->open_groups) {
            open->is_due = true;
            if (open->enables_due > 0 && !open->replaced) {
                open->enables_due--;
                set->opener->kernel->ioctl(open->leader_fd, PERF_EVENT_IOC_ENABLE, 0);
            }
        }
    }
    read_due_groups(set,
                    &(struct read_pass){.credit = CREDIT_ALL, .time_has_passed = time_has_passed});
    set->skew_ns = clock_now_ns() - now; /* for a pass of the other thread's, while this sleeps */
    group_set_read_due(set);
    set->skew_ns = clock_now_ns() - now;
    if (set->skew_ns > set->longest_skew_ns)
        set->longest_skew_ns = set->skew_ns;
    compare_with_pmu_times(set);
    if (set->reference && set->reference->gap)
        set->reference_is_whole = false;
    return set->opener->kernel->now_ns() - began_ns;
}

/* If pmtop loses its CPU in the middle of a pass, the groups that it reads late cover more time
 * than the others, and their rates and ratios are off. Another pass brings them level. */
void group_set_read(struct group_set *set)
{
    const uint64_t longest_ns = 2 * set->skew_ns + HELD_UP_NS;
    int passes = 1;
    while (make_pass(set) > longest_ns && passes < MOST_PASSES)
        passes++;
}

void group_set_publish(struct group_set *set)
{
    struct event_group *reference = set->reference;
    if (reference && !reference->in_service)
        reference->task_ns = reference->faults = 0;
    vec_each(group, &set->groups) {
        if (reference && !(*group)->in_service)
            (*group)->task_ns = reference->task_ns;
        (*group)->in_service = true;
    }
    vec_each(counter, set->counters) {
        if (!(*counter)->published)
            counter_publish(*counter, set->scope->aggr_ids.count, set->pass_ns);
    }
}

void group_set_begin_interval(struct group_set *set)
{
    set->longest_skew_ns = set->skew_ns;
    set->reference_is_whole = set->reference && set->reference->in_service && !set->reference->gap;
    vec_each(counter, set->counters)
        counter_begin_interval(*counter, set->scope->aggr_ids.count);
    vec_each(group, &set->groups)
        (*group)->task_ns = (*group)->faults = 0;
}
