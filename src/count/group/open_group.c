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

void group_destroy(struct opener *opener, struct event_group *group)
{
    open_groups_close(opener, &group->open_groups);
    vec_free(&group->members);
    free(group->ran_ns);
    free(group);
}

static struct opening opening_in(const struct event_group *group, const struct open_group *open)
{
    return (struct opening){.where = open->where,
                            .group_fd = open->leader_fd,
                            .pinned = group->pinned,
                            .sampled = group->kind == GROUP_ATTRIBUTION};
}

/* A refusal gets an errno that no open gives, so that it is not taken for one of the group's. */
static int set_filter(const struct opener *opener, const struct event_fd *event_fd, int fd)
{
    const char *filter = event_fd->member ? event_fd->member->counter->event.filter : NULL;
    const bool is_set =
        !filter || opener->kernel->ioctl(fd, PERF_EVENT_IOC_SET_FILTER, (unsigned long)filter) == 0;
    return is_set ? 0 : -EBADMSG;
}

static int open_event_fd(struct opener *opener, const struct event_group *group,
                         const struct open_group *open, struct event_fd *event_fd)
{
    const struct opening opening = opening_in(group, open);
    int fd = -1;
    if (event_fd->role == FD_MEMBER)
        fd = open_pmu_event(opener, event_fd->member, &opening);
    else if (event_fd->role == FD_SLOTS)
        fd = open_slots(opener, group->members.items[0], &opening);
    else if (event_fd->role == FD_FAULTS)
        fd = open_faults(opener, &opening);
    else if (event_fd->role == FD_SWITCHES)
        fd = switch_ring_open_leader(opener, &opening);
    else
        fd = open_dummy(opener, &opening);
    if (fd < 0)
        return fd;
    int result = set_filter(opener, event_fd, fd);
    if (result == 0)
        result = opener->kernel->ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&event_fd->id);
    if (result < 0) {
        open_close(opener, fd);
        return result;
    }
    event_fd->fd = fd;
    if (event_fd->member) {
        event_fd->member->counter->opened = true;
        event_fd->tracepoint = event_fd->member->encoding.type == PERF_TYPE_TRACEPOINT
                                   ? event_fd->member->encoding.config
                                   : 0;
    }
    return 0;
}

static void fail_event_fd(struct opener *opener, struct event_fd *event_fd, int error)
{
    if (!event_fd->member)
        return;
    struct counter *counter = event_fd->member->counter;
    const struct refused_open refused = {&counter->event, &event_fd->member->encoding,
                                         &opener->descriptors, error};
    struct error reason;
    const enum state state = failure_explain(opener->scope, &refused, &reason);
    event_fd->failure = counter->failure = failures_keep(&opener->failures, state, reason.text);
}

/* A member that the kernel takes only on its own is noted for a group of its own. */
static bool note_ungroupable(struct opener *opener, const struct event_group *group,
                             const struct open_group *open, struct pmu_event *member, int error)
{
    if (!member || open->leader_fd < 0 || (error != EINVAL && error != E2BIG))
        return false;
    if (member->ungroupable || member->member_limit == 1)
        return member->ungroupable;
    struct opening alone = opening_in(group, open);
    alone.group_fd = -1;
    struct event_fd probe = event_fd_for(FD_MEMBER, member);
    probe.fd = open_pmu_event(opener, member, &alone);
    if (probe.fd < 0)
        return false;
    probe.tracepoint = member->encoding.type == PERF_TYPE_TRACEPOINT ? member->encoding.config : 0;
    closing_release(opener, &probe);
    member->ungroupable = true;
    return true;
}

static bool is_wrong_core_type(const struct opener *opener, const struct open_group *open,
                               const struct event_fd *event_fd, int error)
{
    const struct pmu *pmu = event_fd->member ? event_fd->member->pmu : NULL;
    return error == ENOENT && opener->scope->machine->core_pmu_count > 1 && pmu &&
           pmu->class == PMU_CORE && open->where.cpu >= 0 &&
           !cpuset_has(&pmu->cpus, open->where.cpu);
}

static void release_fds(struct opener *opener, struct open_group *open)
{
    switch_ring_close(opener, open);
    if (open->leader_fd >= 0 && open->status != OPEN_GROUP_WAITING)
        opener->kernel->ioctl(open->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    /* The leader goes last, or its members would start to count on their own. */
    for (size_t i = open->fds.count; i-- > 0;) {
        closing_release(opener, &open->fds.items[i]);
        open->fds.items[i].failure = NULL;
    }
    open->leader_fd = -1;
}

static void fail_all(struct opener *opener, struct open_group *open, int error)
{
    release_fds(opener, open);
    vec_each(event_fd, &open->fds)
        fail_event_fd(opener, event_fd, error);
}

/* Returns the errno of the last event that failed, or 0. */
static int open_fds_in_turn(struct opener *opener, const struct event_group *group,
                            struct open_group *open, bool final)
{
    int last_error = 0;
    vec_each(event_fd, &open->fds) {
        if (opener->quitting)
            return 0;
        if (event_fd->role == FD_DUMMY && event_fd != open->fds.items && open->leader_fd < 0)
            continue;
        const int error = -open_event_fd(opener, group, open, event_fd);
        if (error == 0 && open->leader_fd < 0)
            open->leader_fd = event_fd->fd;
        if (error == 0 || is_wrong_core_type(opener, open, event_fd, error))
            continue;
        last_error = error;
        if (error == ESRCH || (event_fd->role != FD_MEMBER && event_fd == open->fds.items)) {
            fail_all(opener, open, error);
            break;
        }
        if (!final || !note_ungroupable(opener, group, open, event_fd->member, error))
            fail_event_fd(opener, event_fd, error);
    }
    return last_error;
}

/* Whether an inherited copy lacks members for good, so that the group can never be read. */
static bool has_mismatched_copy(const struct opener *opener, const struct open_group *open)
{
    uint64_t buffer[READ_WORDS];
    if (open->fds.count < 2 || open->leader_fd < 0)
        return false;
    for (int left = FORK_WAITS; read_group(opener->kernel, open->leader_fd, buffer) == -EAGAIN;
         left--) {
        if (left == 0)
            return true;
        wait_for_fork();
    }
    return false;
}

/* A thread that forks while its group is half open leaves a child whose copy never matches, or
 * swaps contexts with it, so that members are refused. */
static void open_on_thread(struct opener *opener, const struct event_group *group,
                           struct open_group *open)
{
    for (int left = opener->awaits_exec ? 0 : FORK_RACE_ATTEMPTS;; left--) {
        const int error = open_fds_in_turn(opener, group, open, left == 0);
        if (error == ESRCH || (error == ENODEV && proc_process_of(open->where.tid) == 0)) {
            release_fds(opener, open);
            open->fds.count = 0;
            return;
        }
        if (left == 0 || (error != EINVAL && !has_mismatched_copy(opener, open)))
            return;
        release_fds(opener, open);
    }
}

void open_group_open(struct opener *opener, const struct event_group *group,
                     struct open_group *open)
{
    if (!group->on_cpus) {
        open_on_thread(opener, group, open);
        return;
    }
    const int error = open_fds_in_turn(opener, group, open, true);
    if (error != 0 && error != EMFILE && open_finds_cpu_offline(opener, open->where.cpu)) {
        release_fds(opener, open);
        open->offline = true;
        vec_each(member, &group->members)
            (*member)->counter->opened = true; /* it will, when the CPU returns */
    } else if (group->kind == GROUP_ATTRIBUTION && open->leader_fd >= 0) {
        switch_ring_open(opener, open, group->is_standby);
    }
}

void open_group_enable(struct opener *opener, struct open_group *open)
{
    open->status = open->offline ? OPEN_GROUP_DOWN : OPEN_GROUP_LIVE;
    if (open->leader_fd < 0 || (opener->awaits_exec && open->where.tid > 0))
        return;
    /* One that stayed off would read as a true zero. */
    if (opener->kernel->ioctl(open->leader_fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
        open->status = OPEN_GROUP_DOWN;
    /* A fork that is under way copies the state from before, and the child would never count. So
     * the group is switched on again before its first read, and for a slow fork before the next. */
    open->enables_due = open->where.tid > 0 && !opener->scope->no_inherit ? 2 : 0;
    switch_ring_sample(open);
}

/* A member of another PMU stays at 0 until its running group is scheduled anew. Adding one of the
 * leader's own kind does that with interrupts off, so unlike a stop and a start it loses nothing.
 */
static void reschedule(struct opener *opener, const struct event_group *group,
                       const struct open_group *open)
{
    const struct opening opening = opening_in(group, open);
    const int fd = open_dummy(opener, &opening);
    if (fd >= 0) {
        open_close(opener, fd);
    } else {
        opener->kernel->ioctl(open->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
        opener->kernel->ioctl(open->leader_fd, PERF_EVENT_IOC_ENABLE, 0);
    }
}

static void extend_one(struct opener *opener, const struct event_group *group,
                       struct open_group *open, const struct pmu_events *members,
                       pthread_mutex_t *lock)
{
    vec_each(member, members) {
        if (opener->quitting || !pmu_event_counts_at(opener->scope, *member, open->where))
            continue;
        struct event_fd event_fd = event_fd_for(FD_MEMBER, *member);
        int error = EMFILE; /* why else a dummy leader would be missing on a CPU that is online */
        if (open->offline)
            error = 0;
        else if (open->leader_fd >= 0)
            error = -open_event_fd(opener, group, open, &event_fd);
        if (error != 0 && !note_ungroupable(opener, group, open, *member, error))
            fail_event_fd(opener, &event_fd, error);
        pthread_mutex_lock(lock);
        vec_push(&open->fds, event_fd);
        pthread_mutex_unlock(lock);
    }
    if (open->leader_fd >= 0)
        reschedule(opener, group, open);
}

void group_extend(struct opener *opener, struct event_group *group,
                  const struct pmu_events *members, pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    vec_each(member, members)
        group_add_member(group, *member);
    pthread_mutex_unlock(lock);
    vec_each(open, &group->open_groups)
        extend_one(opener, group, open, members, lock);
}

static void shed_one(struct opener *opener, struct open_group *open, pthread_mutex_t *lock)
{
    for (size_t i = open->fds.count; i-- > 0;) {
        const struct event_fd *live = &open->fds.items[i];
        if (live->role != FD_MEMBER || live->member ||
            (live->fd >= 0 && live->fd == open->leader_fd))
            continue;
        pthread_mutex_lock(lock);
        struct event_fd event_fd = *live;
        vec_remove(&open->fds, i);
        pthread_mutex_unlock(lock);
        closing_release(opener, &event_fd);
    }
}

/* A task's group must keep the shape of its inherited copies, or it cannot be read. */
static void silence_orphans(const struct opener *opener, const struct open_group *open)
{
    vec_each(event_fd, &open->fds) {
        if (event_fd->role == FD_MEMBER && !event_fd->member && event_fd->fd >= 0 &&
            event_fd->fd != open->leader_fd)
            opener->kernel->ioctl(event_fd->fd, PERF_EVENT_IOC_DISABLE, 0);
    }
}

void group_shed(struct opener *opener, struct event_group *group, pthread_mutex_t *lock)
{
    vec_each(open, &group->open_groups) {
        if (group->on_cpus)
            shed_one(opener, open, lock);
        else
            silence_orphans(opener, open);
    }
}

void open_group_close(struct opener *opener, struct open_group *open)
{
    release_fds(opener, open);
    vec_free(&open->fds);
}

void open_groups_close(struct opener *opener, struct open_groups *open_groups)
{
    vec_each(open, open_groups)
        open_group_close(opener, open);
    vec_free(open_groups);
}
