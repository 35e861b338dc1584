#include "count/group/group_set.h"

#include <errno.h>
#include <time.h>

#include "base/clock.h"
#include "count/attribution/attribution.h"
#include "count/group/open_group.h"
#include "proc/cgroup.h"

enum {
    QUICK_RETRIES = 4,
    READ_ATTEMPTS = 24,
    RETRY_PAUSE_NS = 100000,
    FROZEN_AFTER_MS = 5,

    /* Rotation takes a kernel tick for each group, which is 10 ms at most. */
    STARVED_AFTER_MS = 40,
    STARVED_AFTER_MS_PER_GROUP = 20,

    /* A task that runs in short bursts can miss its turn for long, with nothing wrong. */
    BURSTS_PATIENCE_FACTOR = 10,
};

/* What PERF_FORMAT_GROUP gives with both times and ids. */
struct group_read {
    uint64_t count, enabled_ns, running_ns;
    struct {
        uint64_t value, id;
    } members[];
};

const struct failure failure_offline = {STATE_OFFLINE,
                                        "a CPU was offline; it counts again when it returns"};
const struct failure failure_cgroup_gone = {
    STATE_NOT_COUNTED, "the cgroup was removed, as when its service stops; it counts again when a "
                       "cgroup of that name returns"};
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

static bool is_whole(const struct group_read *read, ssize_t size)
{
    return size >= (ssize_t)sizeof *read &&
           read->count <= ((size_t)size - sizeof *read) / sizeof read->members[0];
}

static ssize_t read_group(const struct engine *engine, int fd, uint64_t buffer[static READ_WORDS])
{
    for (int attempt = 1;; attempt++) {
        const ssize_t size = engine->kernel->read(fd, buffer, READ_WORDS * sizeof buffer[0]);
        if ((size != -ECHILD && size != -EINTR) || attempt == READ_ATTEMPTS)
            return size;
        if (attempt > QUICK_RETRIES)
            nanosleep(&(struct timespec){.tv_nsec = RETRY_PAUSE_NS}, NULL);
    }
}

bool collect_finds_mismatch(const struct engine *engine, const struct instance *instance)
{
    uint64_t buffer[READ_WORDS];
    return instance->slots.count > 1 && instance->leader_fd >= 0 &&
           read_group(engine, instance->leader_fd, buffer) == -ECHILD;
}

static void note_trouble(const struct slot *slot, size_t aggr, const struct failure *why)
{
    if (!slot->part)
        return;
    struct counter *counter = slot->part->counter;
    struct tally *tally = &counter->tallies[aggr];
    if (slot->attributes_tasks && !counter->muted) {
        tally->lost_attribution = true;
        return;
    }
    tally->trouble = state_weakest(tally->trouble, why->state);
    if (!counter->reason || why != &failure_offline)
        counter->reason = why->reason;
}

void collect_note_gap(const struct instance *instance, const struct failure *why)
{
    vec_each(slot, &instance->slots)
        note_trouble(slot, instance->site.aggr, why);
}

void collect_note_lost_owners(const struct slot *slot, size_t aggr, const struct failure *why)
{
    if (!slot->part)
        return;
    struct counter *counter = slot->part->counter;
    counter->tallies[aggr].lost_attribution = true;
    counter->lost_reason = why->reason;
    if (counter->muted)
        note_trouble(slot, aggr, why);
}

void collect_note_handover(const struct instance *instance, uint64_t took_ns, bool has_detached)
{
    vec_each(slot, &instance->slots) {
        if (slot->part && slot->attributes_tasks == (slot->part->counter->muted || has_detached))
            slot->part->counter->tallies[instance->site.aggr].handover_ns += took_ns;
    }
}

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
        note_trouble(slot, harvest->aggr, &no_reading);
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
static bool credit_members(struct instance *instance, const struct group_read *read,
                           const struct harvest *harvest, size_t *first_missing)
{
    size_t next = 0;
    for (size_t i = 0; i < instance->slots.count; i++) {
        struct slot *slot = &instance->slots.items[i];
        if (slot->fd < 0) {
            if (slot->failure)
                note_trouble(slot, harvest->aggr, slot->failure);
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
static void salvage(struct engine *engine, struct instance *instance, size_t first,
                    const struct harvest *harvest)
{
    const struct group_read *read = (const struct group_read *)engine->buffer;
    for (size_t i = first; i < instance->slots.count; i++) {
        struct slot *slot = &instance->slots.items[i];
        if (slot->fd >= 0 && is_whole(read, read_group(engine, slot->fd, engine->buffer)) &&
            read->count == 1 && read->members[0].id == slot->id)
            credit_slot(slot, read->members[0].value, harvest);
    }
}

static void take_down(struct engine *engine, struct instance *instance, const struct failure *why)
{
    instance->status = INSTANCE_DOWN;
    collect_note_gap(instance, why);
    engine->needs_care = true;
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

static void watch_hunger(struct engine *engine, struct group *group, uint64_t *starved_ns,
                         uint64_t enabled_ns, uint64_t running_ns)
{
    *starved_ns = running_ns > 0 || !needs_turns(group) ? 0 : *starved_ns + enabled_ns;
    group->has_run = group->has_run || running_ns > 0;
    uint64_t patience_ms = STARVED_AFTER_MS + STARVED_AFTER_MS_PER_GROUP * engine->groups.count;
    if (group->has_run && scope_follows_tasks(&engine->scope))
        patience_ms *= BURSTS_PATIENCE_FACTOR;
    if (*starved_ns < patience_ms * NS_PER_MS)
        return;
    *starved_ns = 0;
    group->starved = true;
    engine->needs_care = true;
}

static struct harvest take_times(struct engine *engine, struct group *group,
                                 struct instance *instance, const struct group_read *read)
{
    struct harvest harvest = {.aggr = instance->site.aggr};
    if (read->enabled_ns > instance->enabled_ns)
        harvest.enabled_ns = read->enabled_ns - instance->enabled_ns;
    if (read->running_ns > instance->running_ns)
        harvest.running_ns = read->running_ns - instance->running_ns;
    if (harvest.enabled_ns > 0)
        instance->active_pass = engine->pass_count;
    /* A task's event is enabled while the task runs on any CPU, so one of its CPUs will do. */
    if (instance->site.tid > 0 &&
        (instance->site.cpu < 0 || instance->site.cpu == cpuset_next(&engine->scope.cpus, -1)))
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
        watch_hunger(engine, group, &instance->starved_ns, harvest.enabled_ns, harvest.running_ns);
    return harvest;
}

static void note_failed_read(struct engine *engine, struct group *group, struct instance *instance,
                             ssize_t size)
{
    if (size == 0 && group_is_on_cpus(engine, group)) {
        group->starved = group->pinned;
        take_down(engine, instance, &evicted);
    } else {
        collect_note_gap(instance, size == 0 ? &evicted : &unreadable);
        instance->late = true;
        group->gap = &unreadable;
    }
}

static void read_instance(struct engine *engine, struct group *group, struct instance *instance,
                          enum credit credit, bool time_has_passed)
{
    const struct group_read *read = (const struct group_read *)engine->buffer;
    const ssize_t size = read_group(engine, instance->leader_fd, engine->buffer);
    if (!is_whole(read, size)) {
        note_failed_read(engine, group, instance, size);
        return;
    }
    const bool on_cpus = group_is_on_cpus(engine, group);
    if (time_has_passed && on_cpus && engine->scope.kind != TARGET_CGROUP &&
        read->enabled_ns == instance->enabled_ns) {
        take_down(engine, instance, &failure_offline);
        return;
    }
    struct harvest harvest = take_times(engine, group, instance, read);
    harvest.credit = credit;
    if (scope_follows_tasks(&engine->scope) && group->kind == GROUP_OWNERS)
        harvest.credit = CREDIT_NONE;
    harvest.has_row = engine->users != NULL;
    if (harvest.has_row)
        harvest.row = thread_rows_find(&engine->thread_rows, instance->site, instance->comm);
    if (instance->late) {
        collect_note_gap(instance, &unreadable);
        group->gap = &unreadable;
    }
    instance->late = false;
    size_t first_missing = 0;
    if (credit_members(instance, read, &harvest, &first_missing)) {
        salvage(engine, instance, first_missing, &harvest);
        take_down(engine, instance, on_cpus ? &failure_offline : &unreadable);
    }
}

static void visit(struct engine *engine, struct group *group, struct instance *instance,
                  enum credit credit, bool time_has_passed)
{
    if (instance->status == INSTANCE_WAITING)
        return;
    if (engine->cgroup_gone) {
        collect_note_gap(instance, &failure_cgroup_gone);
        engine->needs_care = true;
    } else if (instance->status == INSTANCE_DOWN) {
        /* No task runs on a CPU that is offline, so a target's tasks miss nothing there. */
        if (!group_is_on_cpus(engine, group))
            collect_note_gap(instance, &unreadable);
        else if (!scope_follows_tasks(&engine->scope))
            collect_note_gap(instance, &failure_offline);
        engine->needs_care = true;
    } else if (instance->leader_fd >= 0) {
        read_instance(engine, group, instance, credit, time_has_passed);
    } else {
        vec_each(slot, &instance->slots) {
            if (slot->failure)
                note_trouble(slot, instance->site.aggr, slot->failure);
        }
        if ((group->kind == GROUP_RESIDENCE || group->kind == GROUP_REFERENCE) &&
            instance->slots.count > 0)
            group->gap = &unmeasured;
    }
}

void collect_instance(struct engine *engine, struct group *group, struct instance *instance,
                      enum credit credit)
{
    visit(engine, group, instance, credit, false);
}

/* Adds the time for which tasks were on the PMU's CPUs and the group was not. A group is read
 * after its residence, so it can be behind only by missing turns. What it is ahead by, the tasks
 * ran between the two reads, and the residence has that in the next pass. A hundredth is allowed
 * for, since the two are not switched on at the same instant. */
static void add_time_missed(struct engine *engine, struct group *group)
{
    const struct group *residence = group->residence;
    uint64_t resident_ns = 0;
    uint64_t ran_ns = 0;
    for (size_t aggr = 0; aggr < engine->scope.aggr_ids.count; aggr++) {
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
    watch_hunger(engine, group, &group->starved_ns, resident_ns, ran_ns);
    if (residence->gap) {
        vec_each(instance, &group->instances)
            collect_note_gap(instance, residence->gap);
    }
}

/* Reads on for as long as the group's instances are of that thread, or with 0 to their end. */
static void read_on(struct engine *engine, struct group *group, pid_t tid, bool time_has_passed)
{
    while (group->next_read < group->instances.count) {
        struct instance *instance = &group->instances.items[group->next_read];
        if (tid != 0 && instance->site.tid != tid)
            return;
        group->next_read++;
        visit(engine, group, instance, CREDIT_ALL, time_has_passed);
    }
}

/* Thread by thread, so that little time lies between a residence and the groups that it is for. */
static void read_residence(struct engine *engine, struct group *residence, bool time_has_passed)
{
    memset(residence->ran_ns, 0, engine->scope.aggr_ids.count * sizeof residence->ran_ns[0]);
    while (residence->next_read < residence->instances.count) {
        const pid_t tid = residence->instances.items[residence->next_read].site.tid;
        read_on(engine, residence, tid, time_has_passed);
        vec_each(group, &engine->groups) {
            if ((*group)->residence == residence)
                read_on(engine, *group, tid, time_has_passed);
        }
    }
}

static void forget_levels(struct engine *engine)
{
    vec_each(counter, &engine->counters) {
        for (size_t i = 0; (*counter)->event.is_level && i < engine->scope.aggr_ids.count; i++)
            (*counter)->tallies[i].count = 0;
    }
}

void collect_all(struct engine *engine)
{
    const uint64_t now = clock_now_ns();
    const bool time_has_passed =
        engine->pass_ns != 0 &&
        now - engine->pass_ns > engine->skew_ns + FROZEN_AFTER_MS * NS_PER_MS;
    engine->pass_count++;
    forget_levels(engine);
    vec_each(group, &engine->groups) {
        (*group)->gap = NULL;
        (*group)->next_read = 0;
    }
    vec_each(group, &engine->groups) {
        if ((*group)->kind == GROUP_RESIDENCE)
            read_residence(engine, *group, time_has_passed);
    }
    vec_each(group, &engine->groups)
        read_on(engine, *group, 0, time_has_passed);
    const uint64_t took_ns = clock_now_ns() - now;
    vec_each(group, &engine->groups) {
        if ((*group)->residence)
            add_time_missed(engine, *group);
    }
    engine->pass_ns = now;
    engine->skew_ns = took_ns;
    if (took_ns > engine->longest_skew_ns)
        engine->longest_skew_ns = took_ns;
    if (engine->reference && engine->reference->gap)
        engine->reference_is_whole = false;
    if (engine->attribution)
        attribution_settle(engine);
}

bool collect_check_cgroup(struct engine *engine)
{
    if (engine->scope.kind == TARGET_CGROUP && !engine->cgroup_gone &&
        cgroup_is_removed(engine->scope.cgroup_fd)) {
        collect_all(engine);
        engine->cgroup_gone = true;
    }
    return engine->cgroup_gone;
}
