#include "count/group/open_group.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <time.h>

#include "count/group/closing.h"
#include "count/group/switch_ring.h"

enum {
    FORK_RACE_ATTEMPTS = 5,
    FORK_WAIT_NS = 100000,
};

void wait_for_fork(void)
{
    nanosleep(&(struct timespec){.tv_nsec = FORK_WAIT_NS}, NULL);
}

void group_destroy(struct opener *opener, struct group *group)
{
    instances_close(opener, &group->instances);
    vec_free(&group->parts);
    free(group->ran_ns);
    free(group);
}

static struct opening opening_in(const struct group *group, const struct instance *instance)
{
    return (struct opening){.site = instance->site,
                            .group_fd = instance->leader_fd,
                            .pinned = group->pinned,
                            .sampled = group->kind == GROUP_OWNERS};
}

static int open_slot(struct opener *opener, const struct group *group,
                     const struct instance *instance, struct slot *slot)
{
    const struct opening opening = opening_in(group, instance);
    int fd = -1;
    if (slot->role == SLOT_PART)
        fd = open_part(opener, slot->part, &opening);
    else if (slot->role == SLOT_SLOTS)
        fd = open_slots(opener, group->parts.items[0], &opening);
    else if (slot->role == SLOT_FAULTS)
        fd = open_faults(opener, &opening);
    else if (slot->role == SLOT_SWITCHES)
        fd = switches_open_leader(opener, &opening);
    else
        fd = open_dummy(opener, &opening);
    if (fd < 0)
        return fd;
    const int result = opener->kernel->ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&slot->id);
    if (result < 0) {
        open_close(opener, fd);
        return result;
    }
    slot->fd = fd;
    if (slot->part) {
        slot->part->counter->opened = true;
        slot->tracepoint =
            slot->part->encoding.type == PERF_TYPE_TRACEPOINT ? slot->part->encoding.config : 0;
    }
    return 0;
}

static void fail_slot(struct opener *opener, struct slot *slot, int error)
{
    if (!slot->part)
        return;
    struct counter *counter = slot->part->counter;
    const struct refused_open open = {&counter->event, &slot->part->encoding, &opener->descriptors,
                                      error};
    struct error reason;
    const enum state state = failure_explain(opener->scope, &open, &reason);
    slot->failure = counter->failure = failures_keep(&opener->failures, state, reason.text);
}

/* A member that the kernel takes only on its own is noted for a group of its own. */
static bool note_misfit(struct opener *opener, const struct group *group,
                        const struct instance *instance, struct part *part, int error)
{
    if (!part || instance->leader_fd < 0 || (error != EINVAL && error != E2BIG))
        return false;
    if (part->misfit || part->member_limit == 1)
        return part->misfit;
    struct opening alone = opening_in(group, instance);
    alone.group_fd = -1;
    struct slot probe = slot_for(SLOT_PART, part);
    probe.fd = open_part(opener, part, &alone);
    if (probe.fd < 0)
        return false;
    probe.tracepoint = part->encoding.type == PERF_TYPE_TRACEPOINT ? part->encoding.config : 0;
    closing_release(opener, &probe);
    part->misfit = true;
    return true;
}

static bool is_wrong_core_type(const struct opener *opener, const struct instance *instance,
                               const struct slot *slot, int error)
{
    const struct pmu *pmu = slot->part ? slot->part->pmu : NULL;
    return error == ENOENT && opener->scope->machine->core_pmu_count > 1 && pmu &&
           pmu->class == PMU_CORE && instance->site.cpu >= 0 &&
           !cpuset_has(&pmu->cpus, instance->site.cpu);
}

static void release_slots(struct opener *opener, struct instance *instance)
{
    switches_close(opener, instance);
    if (instance->leader_fd >= 0 && instance->status != INSTANCE_WAITING)
        opener->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    /* The leader goes last, or its members would start to count on their own. */
    for (size_t i = instance->slots.count; i-- > 0;) {
        closing_release(opener, &instance->slots.items[i]);
        instance->slots.items[i].failure = NULL;
    }
    instance->leader_fd = -1;
}

static void fail_all(struct opener *opener, struct instance *instance, int error)
{
    release_slots(opener, instance);
    vec_each(slot, &instance->slots)
        fail_slot(opener, slot, error);
}

/* Returns the errno of the last slot that failed, or 0. */
static int open_slots_in_turn(struct opener *opener, const struct group *group,
                              struct instance *instance, bool final)
{
    int last_error = 0;
    vec_each(slot, &instance->slots) {
        if (opener->quitting)
            return 0;
        if (slot->role == SLOT_DUMMY && slot != instance->slots.items && instance->leader_fd < 0)
            continue;
        const int error = -open_slot(opener, group, instance, slot);
        if (error == 0 && instance->leader_fd < 0)
            instance->leader_fd = slot->fd;
        if (error == 0 || is_wrong_core_type(opener, instance, slot, error))
            continue;
        last_error = error;
        if (error == ESRCH || (slot->role != SLOT_PART && slot == instance->slots.items)) {
            fail_all(opener, instance, error);
            break;
        }
        if (!final || !note_misfit(opener, group, instance, slot->part, error))
            fail_slot(opener, slot, error);
    }
    return last_error;
}

/* Whether an inherited copy lacks members for good, so that the group can never be read. */
static bool has_mismatched_copy(const struct opener *opener, const struct instance *instance)
{
    uint64_t buffer[READ_WORDS];
    if (instance->slots.count < 2 || instance->leader_fd < 0)
        return false;
    for (int left = FORK_WAITS; read_group(opener->kernel, instance->leader_fd, buffer) == -EAGAIN;
         left--) {
        if (left == 0)
            return true;
        wait_for_fork();
    }
    return false;
}

/* A thread that forks while its group is half open leaves a child whose copy never matches, or
 * swaps contexts with it, so that members are refused. */
static void open_on_thread(struct opener *opener, const struct group *group,
                           struct instance *instance)
{
    for (int left = opener->awaits_exec ? 0 : FORK_RACE_ATTEMPTS;; left--) {
        const int error = open_slots_in_turn(opener, group, instance, left == 0);
        if (error == ESRCH || (error == ENODEV && proc_process_of(instance->site.tid) == 0)) {
            release_slots(opener, instance);
            instance->slots.count = 0;
            return;
        }
        if (left == 0 || (error != EINVAL && !has_mismatched_copy(opener, instance)))
            return;
        release_slots(opener, instance);
    }
}

void instance_open(struct opener *opener, const struct group *group, struct instance *instance)
{
    if (!group->on_cpus) {
        open_on_thread(opener, group, instance);
        return;
    }
    const int error = open_slots_in_turn(opener, group, instance, true);
    if (error != 0 && error != EMFILE && open_finds_cpu_offline(opener, instance->site.cpu)) {
        release_slots(opener, instance);
        instance->offline = true;
        vec_each(part, &group->parts)
            (*part)->counter->opened = true; /* it will, when the CPU returns */
    } else if (group->kind == GROUP_OWNERS && instance->leader_fd >= 0) {
        switches_open(opener, instance, group->is_standby);
    }
}

void instance_switch_on(struct opener *opener, struct instance *instance)
{
    instance->status = instance->offline ? INSTANCE_DOWN : INSTANCE_LIVE;
    if (instance->leader_fd < 0 || (opener->awaits_exec && instance->site.tid > 0))
        return;
    /* One that stayed off would read as a true zero. */
    if (opener->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
        instance->status = INSTANCE_DOWN;
    switches_start(instance);
}

/* A member of another PMU stays at 0 until its running group is scheduled anew. Adding one of the
 * leader's own kind does that with interrupts off, so unlike a stop and a start it loses nothing.
 */
static void reschedule(struct opener *opener, const struct group *group,
                       const struct instance *instance)
{
    const struct opening opening = opening_in(group, instance);
    const int fd = open_dummy(opener, &opening);
    if (fd >= 0) {
        open_close(opener, fd);
    } else {
        opener->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
        opener->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_ENABLE, 0);
    }
}

static void extend_instance(struct opener *opener, const struct group *group,
                            struct instance *instance, const struct parts *parts,
                            pthread_mutex_t *lock)
{
    vec_each(part, parts) {
        if (opener->quitting || !part_counts_at(opener->scope, *part, instance->site))
            continue;
        struct slot slot = slot_for(SLOT_PART, *part);
        int error = EMFILE; /* why else a dummy leader would be missing on a CPU that is online */
        if (instance->offline)
            error = 0;
        else if (instance->leader_fd >= 0)
            error = -open_slot(opener, group, instance, &slot);
        if (error != 0 && !note_misfit(opener, group, instance, *part, error))
            fail_slot(opener, &slot, error);
        pthread_mutex_lock(lock);
        vec_push(&instance->slots, slot);
        pthread_mutex_unlock(lock);
    }
    if (instance->leader_fd >= 0)
        reschedule(opener, group, instance);
}

void group_extend(struct opener *opener, struct group *group, const struct parts *parts,
                  pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    vec_each(part, parts)
        group_add_part(group, *part);
    pthread_mutex_unlock(lock);
    vec_each(instance, &group->instances)
        extend_instance(opener, group, instance, parts, lock);
}

static void shed_instance(struct opener *opener, struct instance *instance, pthread_mutex_t *lock)
{
    for (size_t i = instance->slots.count; i-- > 0;) {
        const struct slot *live = &instance->slots.items[i];
        if (live->role != SLOT_PART || live->part ||
            (live->fd >= 0 && live->fd == instance->leader_fd))
            continue;
        pthread_mutex_lock(lock);
        struct slot slot = *live;
        vec_remove(&instance->slots, i);
        pthread_mutex_unlock(lock);
        closing_release(opener, &slot);
    }
}

/* A task's group must keep the shape of its inherited copies, or it cannot be read. */
static void silence_orphans(const struct opener *opener, const struct instance *instance)
{
    vec_each(slot, &instance->slots) {
        if (slot->role == SLOT_PART && !slot->part && slot->fd >= 0 &&
            slot->fd != instance->leader_fd)
            opener->kernel->ioctl(slot->fd, PERF_EVENT_IOC_DISABLE, 0);
    }
}

void group_shed(struct opener *opener, struct group *group, pthread_mutex_t *lock)
{
    vec_each(instance, &group->instances) {
        if (group->on_cpus)
            shed_instance(opener, instance, lock);
        else
            silence_orphans(opener, instance);
    }
}

void instance_close(struct opener *opener, struct instance *instance)
{
    release_slots(opener, instance);
    vec_free(&instance->slots);
}

void instances_close(struct opener *opener, struct instances *instances)
{
    vec_each(instance, instances)
        instance_close(opener, instance);
    vec_free(instances);
}
