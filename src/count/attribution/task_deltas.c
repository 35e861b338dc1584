#include "count/attribution/task_deltas.h"

static void add_fixed_rows(struct task_deltas *task_deltas, enum task_kind kind)
{
    for (size_t aggr = 0; aggr < task_deltas->aggr_count; aggr++)
        vec_add(&task_deltas->rows)->task = (struct frame_task){.kind = kind, .aggr = aggr};
}

void task_deltas_reset(struct task_deltas *task_deltas)
{
    task_deltas->rows.count = 0;
    index_clear(&task_deltas->by_task);
    add_fixed_rows(task_deltas, TASK_UNATTRIBUTED);
    if (task_deltas->has_idle)
        add_fixed_rows(task_deltas, TASK_IDLE);
}

size_t task_deltas_idle_row(const struct task_deltas *task_deltas, size_t aggr)
{
    return task_deltas->has_idle ? task_deltas->aggr_count + aggr
                                 : task_deltas_unattributed_row(aggr);
}

static void take_names(struct task_delta *row, const struct task *task)
{
    memcpy(row->task.comm, task->comm, COMM_SIZE);
    memcpy(row->task.process_comm, task->process_comm, COMM_SIZE);
    row->born_ns = task->born_ns;
}

static bool is_row_of(const struct task_delta *row, const struct task *task, uint64_t cgroup)
{
    return row->born_ns == task->born_ns && (row->cgroup == cgroup || !row->cgroup || !cgroup);
}

size_t task_deltas_task_row(struct task_deltas *task_deltas, const struct task *task,
                            uint64_t cgroup, size_t aggr)
{
    const uint64_t key = (uint64_t)aggr << 32 | (uint32_t)task->tid;
    size_t row = 0;
    if (!index_find(&task_deltas->by_task, key, &row) ||
        !is_row_of(&task_deltas->rows.items[row], task, cgroup)) {
        row = task_deltas->rows.count;
        if (row == task_deltas->aggr_count * (task_deltas->has_idle ? 2 : 1) + TASK_DELTAS_LIMIT)
            return task_deltas_unattributed_row(aggr);
        index_add(&task_deltas->by_task, key, row);
        vec_add(&task_deltas->rows)->task =
            (struct frame_task){.kind = TASK_THREAD,
                                .pid = task->pid,
                                .tid = task->tid,
                                .aggr = aggr,
                                .birth = task->birth,
                                .process_birth = task->process_birth};
    }
    take_names(&task_deltas->rows.items[row], task);
    if (cgroup)
        task_deltas->rows.items[row].cgroup = cgroup;
    return row;
}

void task_deltas_rename(struct task_deltas *task_deltas, const struct tasks *tasks)
{
    vec_each(row, &task_deltas->rows) {
        if (row->task.kind != TASK_THREAD)
            continue;
        const struct task *task = tasks_find(tasks, row->task.tid);
        if (!task || task->born_ns != row->born_ns)
            continue;
        take_names(row, task);
        row->cgroup = row->cgroup ? row->cgroup : task->cgroup;
        const struct task *leader = tasks_find(tasks, row->task.pid);
        if (leader && leader->pid == row->task.pid && leader->comm[0] != '\0')
            memcpy(row->task.process_comm, leader->comm, COMM_SIZE);
    }
}

void task_deltas_free(struct task_deltas *task_deltas)
{
    vec_free(&task_deltas->rows);
    index_free(&task_deltas->by_task);
}
