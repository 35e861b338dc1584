/* The target that is all of this user's processes, each with an aggregation id. /proc is listed
 * after each tick. Until a child is found it counts, by inheritance, under its ancestor's id, so
 * one that lives for a moment is not missed. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "count/target/attach.h"
#include "count/target/audit.h"
#include "count/target/coverage.h"
#include "count/target/live.h"
#include "count/target/thread_rows.h"
#include "proc/cgroup.h"

enum {
    USER_AGGR_COUNT = 256,
    OVERFLOW_ID = -1,
    IDS_KEPT_FOR_NEWCOMERS = 64,
};

struct user_process {
    pid_t pid;
    size_t aggr;
    int comm_fd; /* also fails once the pid belongs to another process */
    bool gone;
    bool is_stranger; /* it is new, and had no counters to inherit */
    bool renew;       /* its groups are to be opened afresh */
    uint64_t threads; /* the sum of their ids, when that was last done */
};

struct user_processes {
    struct group_set *set;
    DIR *proc;
    uid_t uid;
    bool has_scanned;
    uint64_t listed_pass; /* the last pass of reads before /proc was last listed */
    VEC(struct user_process) processes;
    struct index by_pid;
    struct pids listed;
    struct cpu_threads threads;
    bool is_incomplete; /* the last renewal may have missed tasks, so it is to be done again */
    uint64_t named_pass;

    /* Under the lock. */
    bool has_gap, renews_all;
    struct thread_rows rows;
    bool leaving[USER_AGGR_COUNT];
    char *cgroups[USER_AGGR_COUNT];
    uint32_t births[USER_AGGR_COUNT], last_birth;
};

static const struct failure picked_up = {
    STATE_NOT_COUNTED,
    "a process that none of yours started is counted only from the end of its first interval"};

static const char *const started_meanwhile =
    "your processes started others faster than the counters could be opened, so one may have been "
    "missed; sudo pmtop counts all";

static size_t row_of(void *rows, const struct open_group *open)
{
    return thread_rows_find(rows, open->where, open->comm);
}

static bool init(struct live_target *live, const struct target *target, struct error *err)
{
    struct group_set *set = live->set;
    struct user_processes *users = live->state = mem_alloc(sizeof *users);
    if (!scope_init_on_threads(set->scope, target, false, err))
        return false;
    scope_add_aggr_ids(set->scope, AGGR_PROCESS, USER_AGGR_COUNT);
    users->set = set;
    users->proc = opendir("/proc");
    users->uid = geteuid();
    set->opener->descriptors.spare += USER_AGGR_COUNT;
    set->row_of = row_of;
    set->rows = &users->rows;
    live->no_attribution = "each process has counters of its own";
    live->audit = audit_create(set->scope->machine, NULL, false);
    return true;
}

static void free_users(struct live_target *live)
{
    struct user_processes *users = live->state;
    audit_destroy(live->audit);
    thread_rows_free(&users->rows);
    if (users->proc)
        closedir(users->proc);
    vec_each(process, &users->processes) {
        if (process->comm_fd >= 0)
            close(process->comm_fd);
    }
    for (size_t i = 0; i < USER_AGGR_COUNT; i++)
        free(users->cgroups[i]);
    vec_free(&users->processes);
    index_free(&users->by_pid);
    vec_free(&users->listed);
    vec_free(&users->threads);
    free(users);
}

static void list_all_threads(struct live_target *live, struct cpu_threads *threads)
{
    const struct user_processes *users = live->state;
    vec_each(process, &users->processes)
        scope_list_threads(process->pid, process->aggr, threads);
}

/* Takes into use the aggregation id of the processes that have none of their own. Needs the lock.
 */
static size_t aggr_for_the_rest(struct user_processes *users)
{
    struct aggr_id *aggr = &users->set->scope->aggr_ids.items[USER_REST_AGGR];
    aggr->id = OVERFLOW_ID;
    memcpy(aggr->comm, "others", sizeof "others");
    thread_rows_find(&users->rows, (struct cpu_thread){.aggr = USER_REST_AGGR}, "");
    return USER_REST_AGGR;
}

/* Frees the aggregation ids whose last counts the frame held, and asks to look for newcomers. */
static void begin_interval(struct live_target *live)
{
    struct user_processes *users = live->state;
    users->set->needs_maintenance = true;
    thread_rows_clear(&users->rows);
    for (size_t i = 0; i < USER_AGGR_COUNT; i++) {
        struct aggr_id *aggr = &users->set->scope->aggr_ids.items[i];
        if (!users->leaving[i])
            continue;
        users->leaving[i] = false;
        aggr->id = 0;
        memset(aggr->comm, 0, sizeof aggr->comm);
    }
}

/* The files of a process that may not be traced, or has exited, belong to root. */
static bool is_ours(const struct user_processes *users, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "%d/stat", (int)pid);
    struct stat status;
    return fstatat(dirfd(users->proc), path, &status, 0) == 0 && status.st_uid == users->uid;
}

/* One that has just ended keeps the cgroup that it had. */
static void read_cgroup(struct user_processes *users, const struct user_process *process)
{
    char *cgroup = process->aggr == USER_REST_AGGR ? NULL : cgroup_of_process(process->pid);
    if (!cgroup)
        return;
    group_set_lock(users->set);
    free(users->cgroups[process->aggr]);
    users->cgroups[process->aggr] = cgroup;
    group_set_unlock(users->set);
}

static void take_aggr_id(struct user_processes *users, struct user_process *process)
{
    char comm[COMM_SIZE] = "";
    proc_comm(process->pid, comm);
    const size_t end = USER_AGGR_COUNT - (users->has_scanned ? 0 : IDS_KEPT_FOR_NEWCOMERS);
    struct aggr_id *aggr_ids = users->set->scope->aggr_ids.items;
    group_set_lock(users->set);
    size_t at = USER_REST_AGGR + 1;
    while (at < end && aggr_ids[at].id != 0)
        at++;
    if (at < end) {
        process->aggr = at;
        aggr_ids[at].id = process->pid;
        memcpy(aggr_ids[at].comm, comm, COMM_SIZE);
        users->births[at] = ++users->last_birth;
        free(users->cgroups[at]);
        users->cgroups[at] = NULL;
    } else {
        process->aggr = aggr_for_the_rest(users);
    }
    group_set_unlock(users->set);
    read_cgroup(users, process);
}

static void admit(struct user_processes *users, pid_t pid)
{
    index_add(&users->by_pid, (uint64_t)pid, users->processes.count);
    struct user_process *process = vec_add(&users->processes);
    *process = (struct user_process){.pid = pid, .renew = true};
    process->is_stranger = users->has_scanned && !is_ours(users, proc_parent_of(pid));
    take_aggr_id(users, process);
    process->comm_fd = process->aggr == USER_REST_AGGR ? -1 : proc_open(pid, "comm");
}

/* Follows its name through exec. Returns whether it is still there. */
static bool refresh(struct user_processes *users, const struct user_process *process)
{
    char comm[COMM_SIZE];
    if (process->comm_fd >= 0) {
        if (!proc_read_comm(process->comm_fd, comm))
            return false;
        group_set_lock(users->set);
        memcpy(users->set->scope->aggr_ids.items[process->aggr].comm, comm, COMM_SIZE);
        group_set_unlock(users->set);
    }
    return is_ours(users, process->pid);
}

static struct user_process *process_of(const struct user_processes *users, pid_t pid)
{
    size_t at = 0;
    return index_find(&users->by_pid, (uint64_t)pid, &at) ? &users->processes.items[at] : NULL;
}

/* A newcomer may have inherited its counters, and would count twice with its own. Nothing tells
 * from whom, but that one has run since the last listing. Closing a group ends all copies of it. */
static void suspect_ancestors(struct user_processes *users, uint64_t since_pass)
{
    group_set_lock(users->set);
    group_set_read(users->set);
    vec_each(group, &users->set->groups) {
        vec_each(open, &(*group)->open_groups) {
            struct user_process *process = process_of(users, open->where.process);
            if (process && open->active_pass > since_pass)
                process->renew = !process->gone;
        }
    }
    group_set_unlock(users->set);
}

static void switch_over(struct user_processes *users, const struct user_process *process,
                        struct open_groups *old, struct open_groups *fresh)
{
    vec_each(open, old) {
        if (open->where.process != process->pid)
            continue;
        open->replaced = true;
        if (open->leader_fd >= 0)
            users->set->opener->kernel->ioctl(open->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    }
    vec_each(open, fresh) {
        if (open->where.process != process->pid)
            continue;
        open_group_enable(users->set->opener, open);
        open->active_pass = users->set->pass_count + 1;
        if (process->is_stranger)
            open_group_note_gap(open, &picked_up);
    }
}

static void take_out_replaced(struct open_groups *open_groups, struct open_groups *closing)
{
    size_t kept = 0;
    vec_each(open, open_groups) {
        if (open->replaced)
            vec_push(closing, *open);
        else
            open_groups->items[kept++] = *open;
    }
    open_groups->count = kept;
}

/* `opened` holds the new open groups of each group. */
static void exchange(struct user_processes *users, struct open_groups opened[])
{
    struct open_groups closing = {0};
    group_set_lock(users->set);
    const uint64_t began_ns = users->set->opener->kernel->now_ns();
    vec_each(process, &users->processes) {
        for (size_t i = 0; (process->gone || process->renew) && i < users->set->groups.count; i++)
            switch_over(users, process, &users->set->groups.items[i]->open_groups, &opened[i]);
        if (process->gone && process->aggr != USER_REST_AGGR)
            users->leaving[process->aggr] = true;
    }
    const uint64_t took_ns = users->set->opener->kernel->now_ns() - began_ns;
    users->has_gap = users->has_gap || users->is_incomplete;
    for (size_t i = 0; i < users->set->groups.count; i++) {
        vec_each(open, &opened[i]) {
            vec_push(&users->set->groups.items[i]->open_groups, *open);
            if (open->where.tid == open->where.process)
                open_group_note_handover(open, took_ns, false);
        }
        vec_free(&opened[i]);
    }
    group_set_read(users->set);
    vec_each(group, &users->set->groups)
        take_out_replaced(&(*group)->open_groups, &closing);
    group_set_unlock(users->set);
    open_groups_close(users->set->opener, &closing);
}

/* Adds the process's threads. Returns the sum of their ids, which tells whether they have changed.
 */
static uint64_t list_threads(const struct user_process *process, struct cpu_threads *threads)
{
    const size_t first = threads->count;
    scope_list_threads(process->pid, process->aggr, threads);
    uint64_t sum = 0;
    for (size_t i = first; i < threads->count; i++)
        sum += (uint64_t)threads->items[i].tid;
    return sum;
}

/* Returns whether they have changed since the last listing. */
static bool list_threads_to_renew(struct user_processes *users)
{
    bool have_changed = false;
    users->threads.count = 0;
    vec_each(process, &users->processes) {
        if (!process->renew)
            continue;
        const uint64_t before = process->threads;
        process->threads = list_threads(process, &users->threads);
        have_changed = have_changed || (process->threads != before && process->threads != 0);
    }
    return have_changed;
}

static bool is_newcomer(const struct user_processes *users, pid_t pid)
{
    return !process_of(users, pid) && is_ours(users, pid);
}

static bool finds_newcomers(struct user_processes *users)
{
    users->listed.count = 0;
    proc_list(users->proc, &users->listed);
    return vec_any(pid, &users->listed, is_newcomer(users, *pid));
}

static void admit_newcomers(struct user_processes *users, uint64_t since_pass)
{
    /* The youngest first: they are the likeliest to be busy, and so to deserve a row. */
    for (size_t i = users->listed.count; i-- > 0 && !users->set->opener->quitting;) {
        if (is_newcomer(users, users->listed.items[i]))
            admit(users, users->listed.items[i]);
    }
    suspect_ancestors(users, since_pass);
}

/* A task born during the opens may have missed them, and loses the old groups when those are
 * closed. So then the opens are done again. */
static void renew(struct user_processes *users, uint64_t since_pass)
{
    struct open_groups *opened = mem_array(users->set->groups.count + 1, sizeof *opened);
    list_threads_to_renew(users);
    for (int attempt = 1;; attempt++) {
        for (size_t i = 0; i < users->set->groups.count; i++) {
            open_groups_close(users->set->opener, &opened[i]);
            group_lay_out(users->set->scope, users->set->groups.items[i], &users->threads,
                          &opened[i]);
            vec_each(open, &opened[i])
                open_group_open(users->set->opener, users->set->groups.items[i], open);
        }
        const bool has_newcomers = finds_newcomers(users);
        if (has_newcomers && attempt < SCAN_ATTEMPTS)
            admit_newcomers(users, since_pass);
        users->is_incomplete = list_threads_to_renew(users) || has_newcomers;
        if (!users->is_incomplete || attempt == SCAN_ATTEMPTS)
            break;
    }
    exchange(users, opened);
    free(opened);
}

static void forget_gone(struct user_processes *users)
{
    size_t kept = 0;
    index_clear(&users->by_pid);
    vec_each(process, &users->processes) {
        process->renew = process->renew && users->is_incomplete;
        process->is_stranger = false;
        if (!process->gone) {
            index_add(&users->by_pid, (uint64_t)process->pid, kept);
            users->processes.items[kept++] = *process;
        } else if (process->comm_fd >= 0) {
            close(process->comm_fd);
        }
    }
    users->processes.count = kept;
}

/* Returns whether any follower has gone or is to be renewed. */
static bool check_processes(struct user_processes *users, bool by_thread, bool renews_all)
{
    bool has_changes = false;
    vec_each(process, &users->processes) {
        process->gone = !refresh(users, process);
        if (by_thread && !process->gone)
            read_cgroup(users, process);
        users->threads.count = 0;
        const bool has_new_threads =
            by_thread && list_threads(process, &users->threads) != process->threads;
        process->renew = !process->gone && (process->renew || renews_all || has_new_threads);
        has_changes = has_changes || process->gone || process->renew;
    }
    return has_changes;
}

/* Opens every group on processes that are new, and closes it on those that have gone. With
 * `by_thread`, new threads get groups of their own too. */
static void follow(struct user_processes *users, bool by_thread)
{
    if (!users->proc)
        return;
    const uint64_t since_pass = users->listed_pass;
    group_set_lock(users->set);
    users->listed_pass = users->set->pass_count;
    const bool renews_all = users->renews_all;
    users->renews_all = false;
    group_set_unlock(users->set);
    const bool has_changes = check_processes(users, by_thread, renews_all);
    const bool has_newcomers = finds_newcomers(users);
    if (has_newcomers)
        admit_newcomers(users, since_pass);
    if (has_newcomers || has_changes) {
        renew(users, since_pass);
        forget_gone(users);
    }
    users->has_scanned = true;
}

/* A thread often names itself after it has started, so those that have run are asked again. */
static void name_threads(struct live_target *live)
{
    struct user_processes *users = live->state;
    if (users->set->groups.count == 0)
        return;
    const uint64_t since_pass = users->named_pass;
    group_set_lock(users->set);
    users->named_pass = users->set->pass_count;
    group_set_unlock(users->set);
    vec_each(open, &users->set->groups.items[0]->open_groups) {
        group_set_lock(users->set);
        const bool is_due = open->comm[0] == '\0' || open->active_pass > since_pass;
        group_set_unlock(users->set);
        char comm[COMM_SIZE];
        if (!is_due || !proc_comm(open->where.tid, comm))
            continue;
        group_set_lock(users->set);
        memcpy(open->comm, comm, COMM_SIZE);
        group_set_unlock(users->set);
    }
}

static void prepare(struct live_target *live, bool per_task)
{
    if (live->set->groups.count == 0 || per_task)
        follow(live->state, per_task);
}

static void maintain(struct live_target *live, bool per_task)
{
    follow(live->state, per_task);
    if (per_task)
        name_threads(live);
}

static void mark_partial(struct live_target *live, struct counter *counter)
{
    struct delta *delta = &counter->deltas[aggr_for_the_rest(live->state)];
    delta->counted = true;
    delta->trouble = state_weakest(delta->trouble, STATE_NOT_COUNTED);
}

/* After a gap of unknown cause, all groups are opened anew. */
static void finish_interval(struct live_target *live, const struct attributed *attributed)
{
    struct user_processes *users = live->state;
    const char *gap = coverage_find_gap(live);
    users->renews_all = users->renews_all || audit_is_unexplained(gap);
    if (!gap && live->audit && users->has_gap)
        gap = started_meanwhile;
    users->has_gap = false;
    coverage_finish_interval(live, attributed, gap, mark_partial);
}

static const struct frame_task *list_tasks(struct live_target *live, size_t *count)
{
    struct user_processes *users = live->state;
    vec_each(task, &users->rows.rows) {
        if (task->kind == TASK_THREAD)
            memcpy(task->process_comm, live->set->scope->aggr_ids.items[task->aggr].comm,
                   COMM_SIZE);
        if (task->tid == task->pid || task->comm[0] == '\0')
            memcpy(task->comm, task->process_comm, COMM_SIZE);
        task->cgroup = users->cgroups[task->aggr];
        task->process_birth = users->births[task->aggr];
    }
    *count = users->rows.rows.count;
    return users->rows.rows.items;
}

const struct target_ops user_target = {
    .may_have_no_tasks = true,
    .init = init,
    .free = free_users,
    .prepare = prepare,
    .maintain = maintain,
    .name_threads = name_threads,
    .list_threads = list_all_threads,
    .attach = attach_groups,
    .before_read = coverage_read_accounts,
    .finish_interval = finish_interval,
    .list_tasks = list_tasks,
    .begin_interval = begin_interval,
};
