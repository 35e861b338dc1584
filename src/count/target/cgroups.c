/* One cgroup, with an aggregation id for each CPU; or several, with one for each cgroup. */
#include <errno.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"
#include "count/group/hotplug.h"
#include "count/target/live.h"
#include "proc/cgroup.h"

/* How soon a cgroup that returns is noticed. */
enum {
    CGROUP_CHECK_MS = 50
};

/* The kernel brings the controller to cgroups below the root only once any has been enabled. */
static bool check_cgroup(const struct scope *scope, const struct scope_cgroup *cgroup,
                         struct error *err)
{
    const int cpu = cpuset_next(&scope->machine->topology.online, -1);
    const int error = kernel_try_open(scope->machine->kernel, &encoding_dummy, cgroup->fd, cpu,
                                      PERF_FLAG_PID_CGROUP);
    if (error == EINVAL)
        return error_set(err, "this kernel cannot count by cgroup; it needs CONFIG_CGROUP_PERF=y");
    return error != ENOENT || error_set(err,
                                        "the perf_event controller is not active in the cgroup "
                                        "'%s'; enabling any controller at the root starts it: echo "
                                        "+pids >/sys/fs/cgroup/cgroup.subtree_control",
                                        cgroup->name);
}

static bool add_cgroup(struct live_target *live, const char *name, struct error *err)
{
    struct scope *scope = live->set->scope;
    struct scope_cgroup *cgroup = vec_add(&scope->cgroups);
    cgroup->name = mem_strdup(name);
    cgroup->fd = cgroup_open(name, err);
    live->set->opener->descriptors.spare++;
    return cgroup->fd >= 0 && check_cgroup(scope, cgroup, err);
}

static bool init(struct live_target *live, const struct target *target, struct error *err)
{
    struct scope *scope = live->state = live->set->scope;
    if (!scope_init_on_cpus(scope, target, "a cgroup", err))
        return false;
    if (target->kind == TARGET_CGROUP)
        return add_cgroup(live, target->cgroup, err);
    live->no_attribution = "the processes of several cgroups are not told apart; name one with -G";
    scope->by_cpu = false;
    scope->aggr_ids.count = 0;
    scope_add_aggr_ids(scope, AGGR_CGROUP, target->cgroups->count);
    for (size_t i = 0; i < target->cgroups->count; i++) {
        const char *path = target->cgroups->items[i];
        scope->aggr_ids.items[i].id = (int)i;
        text_copy(scope->aggr_ids.items[i].comm, COMM_SIZE, path[1] ? file_base_name(path) : path);
        if (!add_cgroup(live, path, err))
            return false;
    }
    return true;
}

static void free_cgroups(struct live_target *live)
{
    vec_each(cgroup, &live->set->scope->cgroups) {
        if (cgroup->fd >= 0)
            close(cgroup->fd);
        free(cgroup->name);
    }
    vec_free(&live->set->scope->cgroups);
}

/* A descriptor needs no lock: it is looked at only until its cgroup is removed, and the worker
 * replaces it only after that. */
static struct scope_cgroup *find_removed(struct live_target *live)
{
    return vec_find(cgroup, &live->set->scope->cgroups,
                    !cgroup->is_removed && cgroup_is_removed(cgroup->fd));
}

/* A cgroup of the same name is another one to the kernel, so its groups are opened anew. */
static void await_return(struct group_set *set, struct scope_cgroup *cgroup)
{
    struct error ignored;
    const int fd = cgroup_open(cgroup->name, &ignored);
    if (fd < 0)
        return;
    close(cgroup->fd);
    cgroup->fd = fd;
    group_set_lock(set);
    vec_each(group, &set->groups) {
        vec_each(open, &(*group)->open_groups) {
            if (scope_cgroup_at(set->scope, open->where.aggr) == cgroup)
                open->status = OPEN_GROUP_DOWN;
        }
    }
    group_set_unlock(set);
    hotplug_revive_cgroup(set, cgroup);
    group_set_lock(set);
    cgroup->is_removed = false;
    group_set_unlock(set);
}

static void maintain(struct live_target *live, bool per_task)
{
    (void)per_task;
    vec_each(cgroup, &live->set->scope->cgroups) {
        if (cgroup->is_removed)
            await_return(live->set, cgroup);
    }
    hotplug_revive(live->set);
}

const struct target_ops cgroups_target = {
    .inspect_ms = CGROUP_CHECK_MS,
    .inspect_tickless_ms = CGROUP_CHECK_MS,
    .init = init,
    .free = free_cgroups,
    .maintain = maintain,
    .find_removed = find_removed,
};
