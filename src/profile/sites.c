#include "profile/sites.h"

#include <unistd.h>

#include "proc/cgroup.h"

static void list_processes(const struct target *target, struct pids *processes)
{
    if (target->kind == TARGET_USER) {
        struct pids all = {0};
        proc_processes(&all);
        vec_each(pid, &all) {
            if (*pid != getpid() && proc_belongs_to(*pid, geteuid()))
                vec_push(processes, *pid);
        }
        vec_free(&all);
        return;
    }
    vec_each(pid, &target->pids) {
        const pid_t process = proc_process_of(*pid);
        if (process > 0 && !pids_have(processes, process))
            vec_push(processes, process);
    }
    for (size_t i = 0; target->kind == TARGET_COMMAND && i < processes->count; i++)
        proc_children(processes->items[i], processes);
}

static bool add_cgroup(struct sites *sites, const char *name, struct error *err)
{
    const int fd = cgroup_open(name, err);
    if (fd >= 0)
        vec_push(&sites->cgroup_fds, fd);
    return fd >= 0;
}

bool sites_find(struct sites *sites, const struct target *target, struct error *err)
{
    if (target->kind == TARGET_CGROUP)
        return add_cgroup(sites, target->cgroup, err);
    if (target->kind == TARGET_CGROUPS) {
        vec_each(path, target->cgroups) {
            if (!add_cgroup(sites, *path, err))
                return false;
        }
        return cgroup_check_apart(target->cgroups, err);
    }
    sites->has_tasks = target->kind != TARGET_CPUS;
    sites->only_named_threads = target->kind == TARGET_THREADS;
    if (sites->only_named_threads) {
        vec_each(tid, &target->pids) {
            if (!pids_have(&sites->threads, *tid))
                vec_push(&sites->threads, *tid);
        }
        return true;
    }
    struct pids processes = {0};
    if (sites->has_tasks)
        list_processes(target, &processes);
    vec_each(process, &processes)
        proc_threads(*process, &sites->threads);
    vec_free(&processes);
    return true;
}

size_t sites_per_cpu(const struct sites *sites)
{
    if (sites->cgroup_fds.count)
        return sites->cgroup_fds.count;
    return sites->has_tasks ? sites->threads.count : 1;
}

int sites_open(const struct sites *sites, const union perf_attr *attr, size_t site, int cpu)
{
    const struct kernel *kernel = sites->kernel;
    if (sites->cgroup_fds.count)
        return kernel->open(attr, sites->cgroup_fds.items[site], cpu, -1, PERF_FLAG_PID_CGROUP);
    return kernel->open(attr, sites->has_tasks ? sites->threads.items[site] : -1, cpu, -1, 0);
}

void sites_free(struct sites *sites)
{
    vec_each(fd, &sites->cgroup_fds)
        close(*fd);
    vec_free(&sites->cgroup_fds);
    vec_free(&sites->threads);
}
