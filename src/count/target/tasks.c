#include "count/target/tasks.h"

enum {
    FEW_TASKS = 1024
};

struct task *tasks_find(const struct tasks *tasks, pid_t tid)
{
    size_t at = 0;
    const bool found = index_find(&tasks->by_tid, (uint64_t)tid, &at);
    return found && tasks->known.items[at].tid == tid ? &tasks->known.items[at] : NULL;
}

struct task *tasks_add(struct tasks *tasks, pid_t pid, pid_t tid)
{
    struct task *task = tasks_find(tasks, tid);
    if (task)
        return task;
    index_add(&tasks->by_tid, (uint64_t)tid, tasks->known.count);
    task = vec_add(&tasks->known);
    task->pid = pid;
    task->tid = tid;
    return task;
}

struct task *tasks_get(struct tasks *tasks, pid_t pid, pid_t tid)
{
    struct task *task = tasks_add(tasks, pid, tid);
    if (!task->is_named && task->named_after == 0) {
        task->named_after = tid;
        tasks->lacks_names = true;
    }
    return task;
}

struct task *tasks_holder_at(const struct tasks *tasks, struct task *task, uint64_t time_ns)
{
    if (!task || time_ns >= task->born_ns)
        return task;
    struct task *holder = NULL;
    vec_each(old, &tasks->predecessors) {
        if (old->tid == task->tid && old->born_ns <= time_ns &&
            (!holder || old->born_ns > holder->born_ns))
            holder = old;
    }
    return holder ? holder : task;
}

/* Copies of the tasks that wait for a name. */
struct unnamed {
    VEC_OF(struct task);
};

static bool waits_for_name(const struct task *task)
{
    return !task->is_named && task->named_after != 0 && task->tid > 0;
}

static void read_name(struct task *task)
{
    task->exited = !proc_comm(task->named_after, task->comm) && task->named_ns == 0;
    if (task->pid == task->tid)
        memcpy(task->process_comm, task->comm, COMM_SIZE);
    else
        proc_comm(task->pid, task->process_comm);
}

/* A name that a record has brought meanwhile is the better one. */
static void take_names(struct tasks *tasks, const struct unnamed *copies)
{
    vec_each(copy, copies) {
        struct task *task = tasks_find(tasks, copy->tid);
        if (!task || task->is_named || task->born_ns != copy->born_ns)
            continue;
        task->is_named = true;
        task->exited = task->exited || (copy->exited && task->named_ns == 0);
        if (task->comm[0] == '\0')
            memcpy(task->comm, copy->comm, COMM_SIZE);
        memcpy(task->process_comm, copy->process_comm, COMM_SIZE);
    }
    tasks->lacks_names = false;
    vec_each(task, &tasks->known)
        tasks->lacks_names |= waits_for_name(task);
}

bool tasks_read_names(struct tasks *tasks, pthread_mutex_t *lock)
{
    struct unnamed copies = {0};
    pthread_mutex_lock(lock);
    const bool lacked_names = tasks->lacks_names;
    for (size_t i = 0; lacked_names && i < tasks->known.count; i++) {
        if (waits_for_name(&tasks->known.items[i]))
            vec_push(&copies, tasks->known.items[i]);
    }
    pthread_mutex_unlock(lock);
    if (!lacked_names)
        return false;
    vec_each(copy, &copies)
        read_name(copy);
    pthread_mutex_lock(lock);
    take_names(tasks, &copies);
    pthread_mutex_unlock(lock);
    vec_free(&copies);
    return true;
}

void tasks_snapshot(struct tasks *tasks)
{
    struct pids processes = {0};
    struct pids threads = {0};
    proc_processes(&processes);
    vec_each(pid, &processes) {
        threads.count = 0;
        proc_threads(*pid, &threads);
        vec_each(tid, &threads) {
            if (tasks->known.count >= TASK_LIMIT / 2)
                break;
            struct task *task = tasks_add(tasks, *pid, *tid);
            task->named_after = *tid;
            task->is_named = true;
            read_name(task);
        }
    }
    vec_free(&processes);
    vec_free(&threads);
}

void tasks_note(struct tasks *tasks, const struct perf_event_header *record)
{
    struct task_record decoded;
    if (record_task(record, &decoded))
        vec_push(&tasks->news, decoded);
}

static void keep_predecessor(struct tasks *tasks, const struct task *task)
{
    if (tasks->predecessors.count < PREDECESSOR_LIMIT)
        vec_push(&tasks->predecessors, *task);
    else
        tasks->predecessors.items[tasks->next_predecessor++ % PREDECESSOR_LIMIT] = *task;
}

static void apply_fork(struct tasks *tasks, const struct task_record *news)
{
    const struct task parent = *tasks_get(tasks, news->parent_pid, news->parent_tid);
    struct task *child = tasks_add(tasks, news->pid, news->tid);
    if (tasks->keeps_births)
        vec_push(&tasks->births, (struct task_birth){news->parent_tid, news->tid});
    if (parent.detached && news->pid == news->tid)
        vec_push(&tasks->detached, news->pid);
    if (child->named_ns > news->time_ns)
        return;
    if (child->is_named || child->named_ns)
        keep_predecessor(tasks, child);
    *child = parent;
    child->pid = news->pid;
    child->tid = news->tid;
    child->born_ns = child->named_ns = news->time_ns;
    child->exited = child->was_exited = child->in_exec = false;
    child->birth = ++tasks->fork_count;
    if (child->pid != child->tid)
        return;
    child->process_birth = child->birth;
    memcpy(child->process_comm, child->comm, COMM_SIZE);
}

static void apply_name(struct tasks *tasks, const struct task_record *news)
{
    struct task *task = tasks_get(tasks, news->pid, news->tid);
    if (task->named_ns > news->time_ns)
        return;
    task->named_ns = news->time_ns;
    task->in_exec = news->is_exec && tasks->finds_detached;
    task->exited = task->was_exited = false; /* a thread that execs takes over its leader's id */
    memcpy(task->comm, news->comm, COMM_SIZE);
    if (task->pid != task->tid)
        return;
    memcpy(task->process_comm, news->comm, COMM_SIZE);
    task->is_named = true;
}

static void apply_exit(struct tasks *tasks, const struct task_record *news)
{
    struct task *task = tasks_get(tasks, news->pid, news->tid);
    const bool detaches = task->in_exec && tasks->finds_detached;
    task->in_exec = false;
    task->exited = !detaches || !tasks->sees_detached;
    if (!detaches)
        return;
    task->detached = true;
    vec_push(&tasks->detached, task->pid);
    if (tasks->detached_comm[0] == '\0')
        memcpy(tasks->detached_comm, task->comm, COMM_SIZE);
}

/* The child of a task outside the target may get the id of a known task that has exited. A second
 * birth proves that exit, even if its record was lost. */
static bool is_about_stranger(struct tasks *tasks, const struct task_record *news)
{
    const bool is_fork = news->type == PERF_RECORD_FORK;
    const struct task *subject = tasks_find(tasks, is_fork ? news->parent_tid : news->tid);
    if (subject)
        return false;
    struct task *namesake = is_fork ? tasks_find(tasks, news->tid) : NULL;
    if (namesake &&
        (namesake->exited || (namesake->born_ns != 0 && namesake->born_ns < news->time_ns))) {
        namesake->exited = true;
        namesake->tid = -namesake->tid;
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    const uint64_t left = ((const struct task_record *)a)->time_ns;
    const uint64_t right = ((const struct task_record *)b)->time_ns;
    return (left > right) - (left < right);
}

void tasks_apply_notes(struct tasks *tasks)
{
    vec_sort(&tasks->news, compare_times);
    vec_each(news, &tasks->news) {
        if (news->tid <= 0 || (tasks->only_descendants && is_about_stranger(tasks, news)))
            continue;
        if (news->type == PERF_RECORD_FORK)
            apply_fork(tasks, news);
        else if (news->type == PERF_RECORD_COMM)
            apply_name(tasks, news);
        else if (news->type == PERF_RECORD_EXIT)
            apply_exit(tasks, news);
        else
            tasks_get(tasks, news->pid, news->tid)->in_exec = false;
    }
    tasks->news.count = 0;
}

void tasks_list_processes(const struct tasks *tasks, struct pids *processes)
{
    vec_each(task, &tasks->known) {
        if (!task->exited)
            vec_push(processes, task->pid);
    }
}

bool tasks_are_crowded(const struct tasks *tasks)
{
    return tasks->known.count >=
           (tasks->only_descendants ? FEW_TASKS + tasks->tidied_count : TASK_LIMIT);
}

void tasks_tidy(struct tasks *tasks)
{
    const bool crowded = tasks->known.count >= TASK_LIMIT && !tasks->only_descendants;
    size_t kept = 0;
    vec_each(task, &tasks->known) {
        /* A task's last sample follows its exit, so it is kept for one round more. */
        const bool forgotten =
            task->was_exited || (crowded && (task->exited || !task->seen || kept > TASK_LIMIT / 2));
        task->was_exited = task->exited;
        task->seen = false;
        if (!forgotten)
            tasks->known.items[kept++] = *task;
    }
    tasks->tidied_count = kept;
    if (kept == tasks->known.count)
        return;
    tasks->known.count = kept;
    index_clear(&tasks->by_tid);
    for (size_t i = 0; i < kept; i++)
        index_add(&tasks->by_tid, (uint64_t)tasks->known.items[i].tid, i);
}

void tasks_clear(struct tasks *tasks)
{
    const bool only_descendants = tasks->only_descendants;
    tasks_free(tasks);
    *tasks = (struct tasks){.only_descendants = only_descendants};
}

void tasks_free(struct tasks *tasks)
{
    vec_free(&tasks->known);
    index_free(&tasks->by_tid);
    vec_free(&tasks->predecessors);
    vec_free(&tasks->news);
    vec_free(&tasks->detached);
    vec_free(&tasks->births);
}
