/* Named threads, without the tasks that they start. So each thread's own groups give it a row, and
 * no context switch is read. */
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "count/target/attach.h"
#include "count/target/coverage.h"
#include "count/target/exec_log.h"
#include "count/target/live.h"
#include "proc/cgroup.h"

enum {
    FDS_PER_THREAD = 3
};

static const char *const detached =
    "a thread ran a setuid program, at which the kernel stops counting it; as root, -p follows it";

struct named_thread {
    struct frame_task task;
    char *cgroup;
    int stat_fd, comm_fd;
    bool has_ended, is_detached;
    struct exec_log execs;
};

struct named_threads {
    VEC_OF(struct named_thread);
    struct index by_tid;
    atomic_bool per_task; /* frames are to have tasks */
    size_t aggr_count;
    struct frame_task *rows; /* by thread and aggregation id; then the unattributed ones */
};

static size_t row_of(void *data, const struct open_group *open)
{
    const struct named_threads *threads = data;
    size_t thread = 0;
    if (open->where.tid <= 0 || !index_find(&threads->by_tid, (uint64_t)open->where.tid, &thread))
        thread = threads->count;
    return thread * threads->aggr_count + open->where.aggr;
}

static bool add_thread(struct live_target *live, pid_t tid, struct error *err)
{
    struct named_threads *threads = live->state;
    size_t known = 0;
    if (index_find(&threads->by_tid, (uint64_t)tid, &known))
        return true;
    const pid_t process = proc_process_of(tid);
    const int error = process > 0 ? kernel_try_open(live->set->scope->machine->kernel,
                                                    &encoding_dummy, tid, -1, 0)
                                  : ESRCH;
    if (error == ESRCH)
        return error_set(err, "there is no thread %d; ps -eL lists the running ones", (int)tid);
    if (error == EACCES || error == EPERM)
        return error_set(err,
                         "you may not count thread %d: it belongs to another user or is protected "
                         "from tracing; run pmtop with sudo",
                         (int)tid);
    index_add(&threads->by_tid, (uint64_t)tid, threads->count);
    struct named_thread *thread = vec_add(threads);
    *thread = (struct named_thread){
        .task = {.kind = TASK_THREAD, .pid = process, .tid = tid},
        .cgroup = cgroup_of_process(tid),
        .stat_fd = proc_open(tid, "stat"),
        .comm_fd = proc_open(tid, "comm"),
    };
    thread->task.cgroup = thread->cgroup;
    if (thread->stat_fd < 0)
        return error_set(err, "cannot follow thread %d: /proc/%d/stat cannot be opened", (int)tid,
                         (int)tid);
    proc_comm(process, thread->task.process_comm);
    if (live->set->scope->machine->kernel == &kernel_linux && !exec_log_open(&thread->execs, tid))
        return error_set(err,
                         "cannot follow thread %d: no locked memory is left for its buffer; "
                         "name fewer threads, or raise ulimit -l",
                         (int)tid);
    if (thread->execs.page)
        epoll_ctl(live->set->opener->activity_fd, EPOLL_CTL_ADD, thread->execs.fd,
                  &(struct epoll_event){.events = EPOLLET});
    live->set->opener->descriptors.spare += FDS_PER_THREAD;
    return true;
}

static bool init(struct live_target *live, const struct target *target, struct error *err)
{
    struct scope *scope = live->set->scope;
    struct named_threads *threads = live->state = mem_alloc(sizeof(*threads));
    if (!scope_init_on_threads(scope, target, target->by_cpu, err))
        return false;
    scope->only_named_threads = scope->no_inherit = true;
    if (!scope->by_cpu)
        scope_add_aggr_ids(scope, AGGR_ANYWHERE, 1);
    vec_each(tid, &target->pids) {
        if (!add_thread(live, *tid, err))
            return false;
    }
    threads->aggr_count = scope->aggr_ids.count;
    threads->rows = mem_array((threads->count + 1) * threads->aggr_count, sizeof(*threads->rows));
    live->set->rows = threads;
    live->set->row_of = row_of;
    live->no_attribution = "it is not counted for each thread";
    live->must_poll_for_end = true;
    return true;
}

static void free_threads(struct live_target *live)
{
    struct named_threads *threads = live->state;
    vec_each(thread, threads) {
        exec_log_close(&thread->execs);
        if (thread->stat_fd >= 0)
            close(thread->stat_fd);
        if (thread->comm_fd >= 0)
            close(thread->comm_fd);
        free(thread->cgroup);
    }
    index_free(&threads->by_tid);
    free(threads->rows);
    vec_free(threads);
    free(threads);
}

static void list_threads(struct live_target *live, struct cpu_threads *list)
{
    const struct named_threads *threads = live->state;
    vec_each(thread, threads)
        vec_push(list, (struct cpu_thread){
                           .tid = thread->task.tid, .cpu = -1, .process = thread->task.pid});
}

static void look_at(struct named_thread *thread)
{
    struct proc_stat stat;
    if (thread->has_ended)
        return;
    proc_read_comm(thread->comm_fd, thread->task.comm);
    if (thread->task.tid == thread->task.pid)
        memcpy(thread->task.process_comm, thread->task.comm, COMM_SIZE);
    thread->has_ended = !proc_read_stat(thread->stat_fd, &stat) || strchr("ZX", stat.state);
    thread->is_detached = exec_log_is_detached(&thread->execs);
}

static void prepare(struct live_target *live, bool per_task)
{
    ((struct named_threads *)live->state)->per_task = per_task;
}

static void before_read(struct live_target *live)
{
    struct named_threads *threads = live->state;
    vec_each(thread, threads) {
        char *cgroup = threads->per_task ? cgroup_of_process(thread->task.tid) : NULL;
        look_at(thread);
        if (cgroup && !thread->has_ended) {
            free(thread->cgroup);
            thread->task.cgroup = thread->cgroup = cgroup;
        } else {
            free(cgroup);
        }
    }
}

static bool has_ended(struct live_target *live)
{
    const struct named_threads *threads = live->state;
    bool all_have_ended = true;
    vec_each(thread, threads) {
        look_at(thread);
        all_have_ended &= thread->has_ended;
    }
    return all_have_ended;
}

static void finish_interval(struct live_target *live, const struct attributed *attributed)
{
    (void)attributed;
    struct named_threads *threads = live->state;
    bool has_gap = false;
    vec_each(thread, threads) {
        has_gap |= thread->is_detached;
        thread->is_detached &= !thread->has_ended;
    }
    for (size_t i = 0; has_gap && i < live->set->counters->count; i++) {
        struct counter *counter = live->set->counters->items[i];
        if (counter->event.class == PMU_UNCORE || event_tool(&counter->event))
            continue;
        counter->reason = detached;
        coverage_mark_all(live, counter);
    }
}

static const struct frame_task *list_tasks(struct live_target *live, size_t *count)
{
    const struct named_threads *threads = live->state;
    *count = (threads->count + 1) * threads->aggr_count;
    for (size_t row = 0; row < *count; row++) {
        const size_t thread = row / threads->aggr_count;
        threads->rows[row] = thread < threads->count
                                 ? threads->items[thread].task
                                 : (struct frame_task){.kind = TASK_UNATTRIBUTED};
        threads->rows[row].aggr = row % threads->aggr_count;
    }
    return threads->rows;
}

const struct target_ops threads_target = {
    .init = init,
    .free = free_threads,
    .prepare = prepare,
    .list_threads = list_threads,
    .attach = attach_groups,
    .has_ended = has_ended,
    .before_read = before_read,
    .finish_interval = finish_interval,
    .list_tasks = list_tasks,
};
