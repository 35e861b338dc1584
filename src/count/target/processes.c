/* The targets that are named processes, or a command, with all that they start. Groups are opened
 * on their threads and inherited from there. The side band tells which tasks descend from them. */
#include <errno.h>
#include <sys/epoll.h>

#include "count/group/hotplug.h"
#include "count/target/attach.h"
#include "count/target/audit.h"
#include "count/target/coverage.h"
#include "count/target/family.h"
#include "count/target/live.h"

/* Only an open tells: the rules cover users, groups, capabilities and dumpability. */
static bool check_access(const struct scope *scope, pid_t pid, struct error *err)
{
    const int error = kernel_try_open(scope->machine->kernel, &encoding_dummy, pid, -1, 0);
    if (error != EACCES && error != EPERM)
        return true;
    return error_set(err,
                     "you may not count process %d: it belongs to another user or is protected "
                     "from tracing; run pmtop with sudo",
                     (int)pid);
}

static bool watch_running(struct family *family, const struct scope *scope, pid_t named,
                          struct error *err)
{
    const pid_t pid = proc_process_of(named);
    if (pid <= 0)
        return error_set(err, "there is no process %d; ps lists the running ones", (int)named);
    if (family_watches(family, pid))
        return true;
    if (proc_has_ended(pid))
        return error_set(err, "process %d has already ended", (int)pid);
    if (!check_access(scope, pid, err))
        return false;
    family_watch(family, pid);
    proc_children(pid, &family->strangers);
    return true;
}

static const char *why_no_attribution(const struct scope *scope)
{
    if (scope->no_inherit)
        return "a target's tasks are told apart only with all that they start; leave out -i";
    if (!scope->machine->permission.cpu_wide)
        return "telling a target's processes apart needs the right to count whole CPUs; run pmtop "
               "with sudo";
    if (!cpuset_equal(&scope->cpus, &scope->machine->topology.present))
        return "a target's processes can be told apart only on all CPUs; leave out -C";
    return NULL;
}

static void wake_at_exits(struct live_target *live, const struct family *family)
{
    struct opener *opener = live->set->opener;
    opener->descriptors.spare += family->watched.count;
    vec_each(watched, &family->watched) {
        struct epoll_event exit = {.events = EPOLLIN | EPOLLET};
        if (watched->fd >= 0)
            epoll_ctl(opener->activity_fd, EPOLL_CTL_ADD, watched->fd, &exit);
        else
            live->must_poll_for_end = true;
    }
}

static bool init(struct live_target *live, const struct target *target, struct error *err)
{
    struct scope *scope = live->set->scope;
    struct family *family = live->state = mem_alloc(sizeof *family);
    const bool is_command = live->ops->starts_at_exec;
    if (!scope_init_on_threads(scope, target, target->by_cpu, err))
        return false;
    if (!scope->by_cpu)
        scope_add_aggr_ids(scope, AGGR_ANYWHERE, 1);
    vec_each(pid, &target->pids) {
        if (is_command)
            family_watch(family, *pid);
        else if (!watch_running(family, scope, *pid, err))
            return false;
    }
    if (family->watched.count == 0)
        return error_usage(err, "no process was named");
    scope->no_inherit = target->no_inherit;
    for (size_t i = 0; scope->no_inherit && i < family->watched.count; i++)
        proc_threads(family->watched.items[i].pid, &family->first_threads);
    wake_at_exits(live, family);
    live->no_attribution = why_no_attribution(scope);
    live->tasks.only_descendants = true;
    live->audit = audit_create(scope->machine, family, is_command);
    if (live->audit && scope->no_inherit)
        audit_leave_out_descendants(live->audit);
    return true;
}

static void free_processes(struct live_target *live)
{
    sideband_close(live->sideband);
    audit_destroy(live->audit);
    family_free(live->state);
    free(live->state);
}

static void list_first_threads(const struct family *family, struct cpu_threads *threads)
{
    vec_each(watched, &family->watched)
        scope_list_threads(watched->pid, 0, threads);
    vec_keep(thread, threads, pids_have(&family->first_threads, thread->tid));
}

/* Orphans too, which only the side band knows of. */
static void list_threads(struct live_target *live, struct cpu_threads *threads)
{
    const struct family *family = live->state;
    if (live->set->opener->awaits_exec) {
        const pid_t command = family->watched.items[0].pid;
        vec_push(threads, (struct cpu_thread){.tid = command, .cpu = -1, .process = command});
        return;
    }
    if (live->set->scope->no_inherit) {
        list_first_threads(family, threads);
        return;
    }
    struct pids processes = {0};
    group_set_lock(live->set);
    tasks_list_processes(&live->tasks, &processes);
    group_set_unlock(live->set);
    family_processes(family, &processes);
    vec_each(pid, &processes)
        scope_list_threads(*pid, 0, threads);
    vec_free(&processes);
}

/* Before the first groups, which include the reference group. */
static void open_sideband(struct live_target *live, bool per_task)
{
    (void)per_task;
    struct group_set *set = live->set;
    if (!live->audit || set->reference)
        return;
    struct cpu_threads threads = {0};
    if (!set->scope->machine->permission.cpu_wide)
        list_threads(live, &threads);
    struct sideband *sideband =
        sideband_open(set->scope->machine, threads.count ? threads.count : 1,
                      &set->opener->descriptors, set->opener->activity_fd);
    vec_free(&threads);
    group_set_lock(set);
    live->sideband = sideband;
    group_set_unlock(set);
}

/* The side band's event on a CPU that has been offline is dead, too. */
static void maintain(struct live_target *live, bool per_task)
{
    (void)per_task;
    if (hotplug_revive(live->set) && live->sideband)
        sideband_mark_blind(live->sideband);
}

/* A task's name is taken now, since it may be gone by the time that it is first asked for. */
static void name_threads(struct live_target *live)
{
    if (live->no_attribution)
        return;
    struct cpu_threads threads = {0};
    list_threads(live, &threads);
    group_set_lock(live->set);
    vec_each(thread, &threads)
        tasks_get(&live->tasks, thread->process, thread->tid);
    group_set_unlock(live->set);
    vec_free(&threads);
    tasks_read_names(&live->tasks, &live->set->lock);
}

static bool has_ended(struct live_target *live)
{
    return family_has_ended(live->state);
}

static void finish_interval(struct live_target *live, const struct attributed *attributed)
{
    coverage_finish_interval(live, attributed, coverage_find_gap(live), coverage_mark_all);
}

#define SHARED_OPS                                                                        \
    .init = init, .free = free_processes, .prepare = open_sideband, .maintain = maintain, \
    .name_threads = name_threads, .list_threads = list_threads, .attach = attach_groups,  \
    .has_ended = has_ended, .before_read = coverage_read_accounts,                        \
    .finish_interval = finish_interval

const struct target_ops processes_target = {SHARED_OPS};
const struct target_ops command_target = {SHARED_OPS, .starts_at_exec = true};
