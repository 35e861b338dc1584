#include "count/target/cpus.h"

#include <errno.h>
#include <unistd.h>

#include "count/group/hotplug.h"
#include "proc/cgroup.h"

/* How soon a cgroup that returns is noticed, and without ticks a CPU. */
enum {
    CGROUP_CHECK_MS = 50,
    CPU_CHECK_MS = 1000,
};

static bool init_cpus(struct live_target *live, const struct target *target, struct error *err)
{
    live->set->scope->whole_cpus = true;
    return scope_init_on_cpus(live->set->scope, target, "whole CPUs", err);
}

static void maintain_cpus(struct live_target *live, bool per_task)
{
    (void)per_task;
    hotplug_revive(live->set);
}

const struct target_ops cpus_target = {
    .inspect_tickless_ms = CPU_CHECK_MS,
    .init = init_cpus,
    .maintain = maintain_cpus,
};

static const struct failure cgroup_gone = {
    STATE_NOT_COUNTED, "the cgroup was removed, as when its service stops; it counts again when a "
                       "cgroup of that name returns"};

/* The kernel brings the controller to cgroups below the root only once any has been enabled. */
static bool check_cgroup(const struct scope *scope, const char *name, struct error *err)
{
    const int cpu = cpuset_next(&scope->machine->topology.online, -1);
    const int error = kernel_try_open(scope->machine->kernel, &encoding_dummy, scope->cgroup_fd,
                                      cpu, PERF_FLAG_PID_CGROUP);
    if (error == EINVAL)
        return error_set(err, "this kernel cannot count by cgroup; it needs CONFIG_CGROUP_PERF=y");
    return error != ENOENT || error_set(err,
                                        "the perf_event controller is not active in the cgroup "
                                        "'%s'; enabling any controller at the root starts it: echo "
                                        "+pids >/sys/fs/cgroup/cgroup.subtree_control",
                                        name);
}

/* Its state is its name, as the user wrote it. */
static bool init_cgroup(struct live_target *live, const struct target *target, struct error *err)
{
    struct scope *scope = live->set->scope;
    if (!scope_init_on_cpus(scope, target, "a cgroup", err))
        return false;
    live->state = mem_strdup(target->cgroup);
    scope->cgroup_fd = cgroup_open(target->cgroup, err);
    return scope->cgroup_fd >= 0 && check_cgroup(scope, target->cgroup, err);
}

static void free_cgroup(struct live_target *live)
{
    if (live->set->scope->cgroup_fd >= 0)
        close(live->set->scope->cgroup_fd);
    free(live->state);
}

/* The descriptor needs no lock: this is called only while there is no outage, and the worker
 * replaces it only during one. */
static const struct failure *find_removal(struct live_target *live)
{
    return cgroup_is_removed(live->set->scope->cgroup_fd) ? &cgroup_gone : NULL;
}

/* A cgroup of the same name is another one to the kernel, so every group is opened anew. */
static void await_return(struct live_target *live)
{
    struct group_set *set = live->set;
    struct error ignored;
    const int fd = cgroup_open(live->state, &ignored);
    if (fd < 0)
        return;
    close(set->scope->cgroup_fd);
    set->scope->cgroup_fd = fd;
    group_set_lock(set);
    vec_each(group, &set->groups) {
        vec_each(open, &(*group)->open_groups)
            open->status = OPEN_GROUP_DOWN;
    }
    group_set_unlock(set);
    hotplug_revive(set);
    group_set_lock(set);
    set->outage = NULL;
    group_set_unlock(set);
}

static void maintain_cgroup(struct live_target *live, bool per_task)
{
    if (live->set->outage)
        await_return(live);
    else
        maintain_cpus(live, per_task);
}

const struct target_ops cgroup_target = {
    .inspect_ms = CGROUP_CHECK_MS,
    .inspect_tickless_ms = CGROUP_CHECK_MS,
    .init = init_cgroup,
    .free = free_cgroup,
    .maintain = maintain_cgroup,
    .find_outage = find_removal,
};
