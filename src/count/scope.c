#include "count/scope.h"

#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/index.h"
#include "proc/cgroup.h"

static bool refuse(const struct machine *machine, const char *what, struct error *err)
{
    const struct permission *permission = &machine->permission;
    if (!permission->cause || !permission->fix)
        return error_set(err, "you may not count %s; run pmtop as root", what);
    return error_set(err, "you may not count %s (%s); to allow it: %s", what, permission->cause,
                     permission->fix);
}

static bool check_rights(const struct scope *scope, struct error *err)
{
    const struct machine *machine = scope->machine;
    if (!machine->kernel)
        return error_usage(err, "a described machine cannot count; leave out --machine");
    if (scope_follows_tasks(scope))
        return machine->permission.own_tasks || refuse(machine, "any process", err);
    return machine->permission.cpu_wide ||
           refuse(machine, scope->kind == TARGET_CPUS ? "whole CPUs" : "a cgroup", err);
}

static bool choose_cpus(struct scope *scope, const struct target *target, struct error *err)
{
    const struct cpuset *present = &scope->machine->topology.present;
    struct cpuset absent = target->cpus;
    cpuset_subtract(&absent, present);
    if (cpuset_count(&absent) > 0) {
        struct strbuf wrong = {0};
        struct strbuf right = {0};
        cpuset_format(&absent, &wrong);
        cpuset_format(present, &right);
        error_usage(err, "there is no CPU %s; this machine has CPUs %s", strbuf_text(&wrong),
                    strbuf_text(&right));
        strbuf_free(&wrong);
        strbuf_free(&right);
        return false;
    }
    const bool chosen = cpuset_count(&target->cpus) > 0;
    scope->cpus = chosen ? target->cpus : *present;
    scope->by_cpu = !scope_follows_tasks(scope) || (target->by_cpu && scope->kind != TARGET_USER);
    scope->split = scope_follows_tasks(scope) && (scope->by_cpu || chosen);
    return true;
}

static void lay_places(struct scope *scope)
{
    const struct aggr_id nowhere = {.socket = -1, .core = -1, .node = -1};
    if (!scope->by_cpu) {
        const bool processes = scope->kind == TARGET_USER;
        for (size_t i = 0; i < (processes ? USER_AGGR_COUNT : 1); i++) {
            vec_push(&scope->aggr_ids, nowhere);
            scope->aggr_ids.items[i].kind = processes ? AGGR_PROCESS : AGGR_ANYWHERE;
        }
        return;
    }
    vec_each(cpu, &scope->machine->topology.places) {
        if (cpuset_has(&scope->cpus, cpu->cpu))
            vec_push(&scope->aggr_ids, (struct aggr_id){.kind = AGGR_CPU,
                                                        .id = cpu->cpu,
                                                        .socket = cpu->socket,
                                                        .core = cpu->core,
                                                        .node = cpu->node});
    }
}

/* Returns the errno with which the kernel refuses the least demanding event, or 0. */
static int try_open(const struct scope *scope, pid_t pid, int cpu, unsigned long flags)
{
    union perf_attr attr;
    encoding_to_attr(&encoding_dummy, &attr);
    attr.fields.disabled = 1;
    const int fd = scope->machine->kernel->open(&attr, pid, cpu, -1, flags);
    if (fd < 0)
        return -fd;
    scope->machine->kernel->close(fd);
    return 0;
}

/* The kernel brings the controller to cgroups below the root only once any has been enabled. */
static bool check_cgroup(const struct scope *scope, const char *name, struct error *err)
{
    const int cpu = cpuset_next(&scope->machine->topology.online, -1);
    const int error = try_open(scope, scope->cgroup_fd, cpu, PERF_FLAG_PID_CGROUP);
    if (error == EINVAL)
        return error_set(err, "this kernel cannot count by cgroup; it needs CONFIG_CGROUP_PERF=y");
    return error != ENOENT || error_set(err,
                                        "the perf_event controller is not active in the cgroup "
                                        "'%s'; enabling any controller at the root starts it: echo "
                                        "+pids >/sys/fs/cgroup/cgroup.subtree_control",
                                        name);
}

/* Only an open tells: the rules cover users, groups, capabilities and dumpability. */
static bool check_access(const struct scope *scope, pid_t pid, struct error *err)
{
    const int error = try_open(scope, pid, -1, 0);
    if (error != EACCES && error != EPERM)
        return true;
    return error_set(err,
                     "you may not count process %d: it belongs to another user or is protected "
                     "from tracing; run pmtop with sudo",
                     (int)pid);
}

static bool watch(struct scope *scope, pid_t named, struct error *err)
{
    const pid_t pid = scope->kind == TARGET_COMMAND ? named : proc_process_of(named);
    if (pid <= 0)
        return error_set(err, "there is no process %d; ps lists the running ones", (int)named);
    vec_each(watched, &scope->watched) {
        if (watched->pid == pid)
            return true;
    }
    if (scope->kind == TARGET_PROCESSES) {
        if (proc_has_ended(pid))
            return error_set(err, "process %d has already ended", (int)pid);
        if (!check_access(scope, pid, err))
            return false;
    }
    vec_push(&scope->watched, (struct watched){pid, (int)syscall(SYS_pidfd_open, pid, 0), false});
    return true;
}

static bool is_watched(const struct scope *scope, pid_t pid)
{
    vec_each(watched, &scope->watched) {
        if (watched->pid == pid)
            return true;
    }
    return false;
}

static bool find_target(struct scope *scope, const struct target *target, struct error *err)
{
    if (scope->kind == TARGET_CGROUP) {
        scope->cgroup = mem_strdup(target->cgroup);
        scope->cgroup_fd = cgroup_open(target->cgroup, err);
        return scope->cgroup_fd >= 0 && check_cgroup(scope, target->cgroup, err);
    }
    if (scope->kind != TARGET_PROCESSES && scope->kind != TARGET_COMMAND)
        return true;
    vec_each(pid, &target->pids) {
        if (!watch(scope, *pid, err))
            return false;
    }
    if (scope->kind == TARGET_PROCESSES) {
        vec_each(watched, &scope->watched)
            proc_children(watched->pid, &scope->strangers);
    }
    return scope->watched.count > 0 || error_usage(err, "no process was named");
}

bool scope_init(struct scope *scope, const struct machine *machine, const struct target *target,
                struct error *err)
{
    *scope = (struct scope){.machine = machine, .kind = target->kind, .cgroup_fd = -1};
    scope->user_mode_only = scope_follows_tasks(scope) && !machine->permission.kernel_mode;
    if (!choose_cpus(scope, target, err) || !check_rights(scope, err) ||
        !find_target(scope, target, err)) {
        scope_free(scope);
        return false;
    }
    lay_places(scope);
    return true;
}

void scope_free(struct scope *scope)
{
    if (scope->cgroup_fd >= 0)
        close(scope->cgroup_fd);
    vec_each(watched, &scope->watched) {
        if (watched->fd >= 0)
            close(watched->fd);
    }
    free(scope->cgroup);
    vec_free(&scope->watched);
    vec_free(&scope->strangers);
    vec_free(&scope->aggr_ids);
}

static int compare_cpu_to_place(const void *cpu, const void *aggr)
{
    return *(const int *)cpu - ((const struct aggr_id *)aggr)->id;
}

bool scope_place_of_cpu(const struct scope *scope, int cpu, size_t *aggr)
{
    *aggr = 0;
    if (!scope->by_cpu)
        return cpuset_has(&scope->cpus, cpu);
    const struct aggr_id *found = bsearch(&cpu, scope->aggr_ids.items, scope->aggr_ids.count,
                                          sizeof *found, compare_cpu_to_place);
    if (found)
        *aggr = (size_t)(found - scope->aggr_ids.items);
    return found != NULL;
}

void scope_cpu_sites(const struct scope *scope, struct sites *sites)
{
    cpuset_each(cpu, &scope->cpus) {
        struct site site = {.tid = -1, .cpu = cpu};
        if (scope_place_of_cpu(scope, cpu, &site.aggr))
            vec_push(sites, site);
    }
}

static bool place_in_socket_of(const struct scope *scope, int cpu, size_t *aggr)
{
    const struct topology *topology = &scope->machine->topology;
    const struct cpu_place *unit = topology_find(topology, cpu);
    vec_each(other, &topology->places) {
        if (unit && other->socket == unit->socket && scope_place_of_cpu(scope, other->cpu, aggr))
            return true;
    }
    return false;
}

void scope_unit_sites(const struct scope *scope, const struct pmu *pmu, struct sites *sites)
{
    /* Where each core is a unit, the units of CPUs that were not chosen are not wanted. */
    const bool per_core = cpuset_count(&pmu->cpus) >= scope->machine->topology.core_count;
    cpuset_each(cpu, &pmu->cpus) {
        struct site site = {.tid = -1, .cpu = cpu};
        if (scope_place_of_cpu(scope, cpu, &site.aggr) ||
            (!per_core && place_in_socket_of(scope, cpu, &site.aggr)))
            vec_push(sites, site);
    }
}

void scope_processes(const struct scope *scope, struct pids *processes)
{
    vec_each(watched, &scope->watched)
        vec_push(processes, watched->pid);
    struct index seen = {0};
    size_t kept = 0;
    for (size_t i = 0, at = 0; i < processes->count; i++) {
        const pid_t pid = processes->items[i];
        if (index_find(&seen, (uint64_t)pid, &at) ||
            (pids_have(&scope->strangers, pid) && !is_watched(scope, pid)))
            continue;
        index_add(&seen, (uint64_t)pid, kept);
        processes->items[kept++] = pid;
        proc_children(pid, processes);
    }
    processes->count = kept;
    index_free(&seen);
}

void scope_thread_sites(pid_t process, size_t aggr, struct sites *sites)
{
    struct pids threads = {0};
    proc_threads(process, &threads);
    vec_each(tid, &threads)
        vec_push(sites, (struct site){.tid = *tid, .cpu = -1, .process = process, .aggr = aggr});
    vec_free(&threads);
}

bool scope_has_ended(struct scope *scope)
{
    vec_each(watched, &scope->watched) {
        struct pollfd exit = {.fd = watched->fd, .events = POLLIN};
        if (!watched->ended)
            watched->ended =
                watched->fd >= 0 ? poll(&exit, 1, 0) > 0 : proc_has_ended(watched->pid);
        if (!watched->ended)
            return false;
    }
    return scope->watched.count > 0;
}
