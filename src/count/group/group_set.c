#include "count/group/group_set.h"

#include <errno.h>

#include "base/clock.h"

enum {
    FROZEN_AFTER_MS = 5,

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

/* One read of an instance, and where its counts go. */
struct harvest {
    size_t aggr;
    uint64_t enabled_ns, running_ns;
    enum credit credit;
    bool has_row; /* TARGET_USER has a row of owners for each thread */
    size_t row;
};

static void credit_slot(struct slot *slot, uint64_t value, const struct harvest *harvest)
{
    const uint64_t delta = value >= slot->value ? value - slot->value : 0;
    slot->value = value;
    if (!slot->part || harvest->credit == CREDIT_NONE)
        return;
    struct counter *counter = slot->part->counter;
    if (counter->muted)
        return;
    struct tally *tally = &counter->tallies[harvest->aggr];
    if (counter->event.is_level && value == UINT64_MAX) {
        slot_note_gap(slot, harvest->aggr, &no_reading);
        return;
    }
    tally->counted = true;
    if (counter->event.is_level) {
        tally->count += value;
        return;
    }
    const unsigned shift = harvest->credit == CREDIT_HALF;
    tally->count += delta >> shift;
    tally->enabled_ns += harvest->enabled_ns >> shift;
    tally->running_ns += harvest->running_ns >> shift;
    /* A clock runs evenly, so half is right for it. */
    if (harvest->credit == CREDIT_HALF && delta > 0 && !counter->event.is_clock)
        tally->handover_ns += harvest->enabled_ns;
    if (harvest->has_row)
        counter_add_to_row(counter, harvest->row, delta);
}

/* Returns whether an open member was missing. Members come in the order of the slots, with those
 * that are being added or closed among them. */
static bool credit_members(struct instance *instance, const struct read_format *read,
                           const struct harvest *harvest, size_t *first_missing)
{
    size_t next = 0;
    for (size_t i = 0; i < instance->slots.count; i++) {
        struct slot *slot = &instance->slots.items[i];
        if (slot->fd < 0) {
            if (slot->failure)
                slot_note_gap(slot, harvest->aggr, slot->failure);
            continue;
        }
        while (next < read->count && read->members[next].id != slot->id)
            next++;
        if (next == read->count) {
            *first_missing = i;
            return true;
        }
        credit_slot(slot, read->members[next++].value, harvest);
    }
    return false;
}

/* The members of a dissolved group still hold what they counted until their CPU went. */
static void salvage(struct group_set *set, struct instance *instance, size_t first,
                    const struct harvest *harvest)
{
    const struct read_format *read = (const struct read_format *)set->buffer;
    for (size_t i = first; i < instance->slots.count; i++) {
        struct slot *slot = &instance->slots.items[i];
        if (slot->fd >= 0 && read_group(set->opener->kernel, slot->fd, set->buffer) == 0 &&
            read->count == 1 && read->members[0].id == slot->id)
            credit_slot(slot, read->members[0].value, harvest);
    }
}

static void take_down(struct group_set *set, struct instance *instance, const struct failure *why)
{
    instance->status = INSTANCE_DOWN;
    instance_note_gap(instance, why);
    set->needs_maintenance = true;
}

/* A target's muted counters get their counts from attribution, and need no turn meanwhile. */
static bool needs_turns(const struct group *group)
{
    vec_each(part, &group->parts) {
        if (!(*part)->counter->muted)
            return true;
    }
    return false;
}

static void watch_hunger(struct group_set *set, struct group *group, uint64_t *starved_ns,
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

static struct harvest take_times(struct group_set *set, struct group *group,
                                 struct instance *instance, const struct read_format *read)
{
    struct harvest harvest = {.aggr = instance->site.aggr};
    if (read->enabled_ns > instance->enabled_ns)
        harvest.enabled_ns = read->enabled_ns - instance->enabled_ns;
    if (read->running_ns > instance->running_ns)
        harvest.running_ns = read->running_ns - instance->running_ns;
    if (harvest.enabled_ns > 0)
        instance->active_pass = set->pass_count;
    /* A task's event is enabled while the task runs on any CPU, so one of its CPUs will do. */
    if (instance->site.tid > 0 &&
        (instance->site.cpu < 0 || instance->site.cpu == cpuset_next(&set->scope->cpus, -1)))
        group->task_ns += harvest.enabled_ns;
    if (group->kind == GROUP_REFERENCE && read->count > 0)
        group->faults += read->members[0].value - instance->slots.items[0].value;
    instance->enabled_ns = read->enabled_ns;
    instance->running_ns = read->running_ns;
    if (group->ran_ns)
        group->ran_ns[harvest.aggr] += harvest.running_ns;
    if (group->kind != GROUP_HARDWARE || group->residence ||
        harvest.running_ns > harvest.enabled_ns)
        harvest.enabled_ns = harvest.running_ns;
    else
        watch_hunger(set, group, &instance->starved_ns, harvest.enabled_ns, harvest.running_ns);
    return harvest;
}

struct pass {
    enum credit credit;
    bool time_has_passed; /* so a CPU whose enabled time stands still has been offline */
    bool is_last_try;
};

static void note_failed_read(struct group_set *set, struct group *group, struct instance *instance,
                             int error)
{
    if (error == ENODATA && group->on_cpus) {
        group->starved = group->pinned;
        take_down(set, instance, &evicted);
    } else {
        instance_note_gap(instance, error == ENODATA ? &evicted : &unreadable);
        instance->late = true;
        group->gap = &unreadable;
    }
}

static void read_instance(struct group_set *set, struct group *group, struct instance *instance,
                          const struct pass *pass)
{
    const struct read_format *read = (const struct read_format *)set->buffer;
    const int error = -read_group(set->opener->kernel, instance->leader_fd, set->buffer);
    if (error != 0) {
        instance->is_due = error == EAGAIN && !pass->is_last_try;
        if (!instance->is_due)
            note_failed_read(set, group, instance, error);
        return;
    }
    const bool on_cpus = group->on_cpus;
    if (pass->time_has_passed && on_cpus && set->scope->cgroup_fd < 0 &&
        read->enabled_ns == instance->enabled_ns) {
        take_down(set, instance, &failure_offline);
        return;
    }
    struct harvest harvest = take_times(set, group, instance, read);
    harvest.credit = pass->credit;
    if (set->scope->on_threads && group->kind == GROUP_OWNERS)
        harvest.credit = CREDIT_NONE;
    harvest.has_row = set->row_of != NULL;
    if (harvest.has_row)
        harvest.row = set->row_of(set->rows, instance);
    if (instance->late) {
        instance_note_gap(instance, &unreadable);
        group->gap = &unreadable;
    }
    instance->late = false;
    size_t first_missing = 0;
    if (credit_members(instance, read, &harvest, &first_missing)) {
        salvage(set, instance, first_missing, &harvest);
        take_down(set, instance, on_cpus ? &failure_offline : &unreadable);
    }
}

static void visit(struct group_set *set, struct group *group, struct instance *instance,
                  const struct pass *pass)
{
    instance->is_due = false;
    if (instance->status == INSTANCE_WAITING)
        return;
    if (set->outage) {
        instance_note_gap(instance, set->outage);
        set->needs_maintenance = true;
    } else if (instance->status == INSTANCE_DOWN) {
        /* No task runs on a CPU that is offline, so a target's tasks miss nothing there. */
        if (!group->on_cpus)
            instance_note_gap(instance, &unreadable);
        else if (!set->scope->on_threads)
            instance_note_gap(instance, &failure_offline);
        set->needs_maintenance = true;
    } else if (instance->leader_fd >= 0) {
        read_instance(set, group, instance, pass);
    } else {
        vec_each(slot, &instance->slots) {
            if (slot->failure)
                slot_note_gap(slot, instance->site.aggr, slot->failure);
        }
        if ((group->kind == GROUP_RESIDENCE || group->kind == GROUP_REFERENCE) &&
            instance->slots.count > 0)
            group->gap = &unmeasured;
    }
}

void group_set_read_one(struct group_set *set, struct group *group, struct instance *instance,
                        enum credit credit)
{
    visit(set, group, instance, &(struct pass){.credit = credit, .is_last_try = group->on_cpus});
    group->has_due = group->has_due || instance->is_due;
}

/* Adds the time for which tasks were on the PMU's CPUs and the group was not. A group is read
 * after its residence, so it can be behind only by missing turns. What it is ahead by, the tasks
 * ran between the two reads, and the residence has that in the next pass. A hundredth is allowed
 * for, since the two are not switched on at the same instant. */
static void add_time_missed(struct group_set *set, struct group *group)
{
    const struct group *residence = group->residence;
    uint64_t resident_ns = 0;
    uint64_t ran_ns = 0;
    for (size_t aggr = 0; aggr < set->scope->aggr_ids.count; aggr++) {
        const uint64_t there = residence->ran_ns[aggr];
        const uint64_t ran = group->ran_ns[aggr];
        const bool comparable = group->in_service && !group->gap && !residence->gap;
        group->ran_ns[aggr] = comparable && ran > there ? ran - there : 0;
        resident_ns += there;
        ran_ns += ran;
        if (!group->in_service || there <= ran + ran / 100)
            continue;
        vec_each(part, &group->parts) {
            if (!(*part)->counter->muted)
                (*part)->counter->tallies[aggr].enabled_ns += there - ran;
        }
    }
    if (!group->in_service)
        return;
    watch_hunger(set, group, &group->starved_ns, resident_ns, ran_ns);
    if (residence->gap) {
        vec_each(instance, &group->instances)
            instance_note_gap(instance, residence->gap);
    }
}

/* Reads on for as long as the group's instances are of that thread, or with 0 to their end. */
static void read_on(struct group_set *set, struct group *group, pid_t tid, const struct pass *pass)
{
    while (group->next_read < group->instances.count) {
        struct instance *instance = &group->instances.items[group->next_read];
        if (tid != 0 && instance->site.tid != tid)
            return;
        group->next_read++;
        /* If it were read before its time on the PMU, it would seem to have missed a turn. */
        if (instance->is_due && !(group->residence && group->residence->has_due))
            visit(set, group, instance, pass);
        group->has_due = group->has_due || instance->is_due;
    }
}

/* Thread by thread, so that little time lies between a residence and the groups that it is for. */
static void read_residence(struct group_set *set, struct group *residence, const struct pass *pass)
{
    while (residence->next_read < residence->instances.count) {
        const pid_t tid = residence->instances.items[residence->next_read].site.tid;
        read_on(set, residence, tid, pass);
        vec_each(group, &set->groups) {
            if ((*group)->residence == residence)
                read_on(set, *group, tid, pass);
        }
    }
}

static void forget_levels(struct group_set *set)
{
    vec_each(counter, set->counters) {
        for (size_t i = 0; (*counter)->event.is_level && i < set->scope->aggr_ids.count; i++)
            (*counter)->tallies[i].count = 0;
    }
}

static void read_due_groups(struct group_set *set, const struct pass *pass)
{
    vec_each(group, &set->groups) {
        (*group)->next_read = 0;
        (*group)->has_due = false;
    }
    vec_each(group, &set->groups) {
        if ((*group)->kind == GROUP_RESIDENCE)
            read_residence(set, *group, pass);
    }
    vec_each(group, &set->groups)
        read_on(set, *group, 0, pass);
}

static bool has_due(const struct group_set *set)
{
    vec_each(group, &set->groups) {
        if ((*group)->has_due)
            return true;
    }
    return false;
}

void group_set_read_due(struct group_set *set)
{
    for (int waits = 1; has_due(set); waits++) {
        group_set_unlock(set);
        wait_for_fork();
        group_set_lock(set);
        read_due_groups(set,
                        &(struct pass){.credit = CREDIT_ALL, .is_last_try = waits == FORK_WAITS});
    }
}

static void compare_with_residences(struct group_set *set)
{
    vec_each(group, &set->groups) {
        if ((*group)->residence)
            add_time_missed(set, *group);
    }
    vec_each(group, &set->groups) {
        if ((*group)->kind == GROUP_RESIDENCE)
            memset((*group)->ran_ns, 0, set->scope->aggr_ids.count * sizeof(uint64_t));
    }
}

void group_set_read(struct group_set *set)
{
    const uint64_t now = clock_now_ns();
    const bool time_has_passed =
        set->pass_ns != 0 && now - set->pass_ns > set->skew_ns + FROZEN_AFTER_MS * NS_PER_MS;
    set->pass_ns = now;
    set->pass_count++;
    forget_levels(set);
    vec_each(group, &set->groups) {
        (*group)->gap = NULL;
        vec_each(instance, &(*group)->instances)
            instance->is_due = true;
    }
    read_due_groups(set, &(struct pass){.credit = CREDIT_ALL, .time_has_passed = time_has_passed});
    set->skew_ns = clock_now_ns() - now; /* for a pass of the other thread's, while this sleeps */
    group_set_read_due(set);
    set->skew_ns = clock_now_ns() - now;
    if (set->skew_ns > set->longest_skew_ns)
        set->longest_skew_ns = set->skew_ns;
    compare_with_residences(set);
    if (set->reference && set->reference->gap)
        set->reference_is_whole = false;
}

void group_set_publish(struct group_set *set)
{
    struct group *reference = set->reference;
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
