#include "count/attribution/task_deltas.h"

static void add_fixed_rows(struct accounts *accounts, enum task_kind kind)
{
    for (size_t aggr = 0; aggr < accounts->aggr_count; aggr++)
        vec_add(&accounts->rows)->owner = (struct frame_task){.kind = kind, .aggr = aggr};
}

void accounts_reset(struct accounts *accounts)
{
    accounts->rows.count = 0;
    index_clear(&accounts->by_task);
    add_fixed_rows(accounts, TASK_UNATTRIBUTED);
    if (accounts->has_idle)
        add_fixed_rows(accounts, TASK_IDLE);
}

size_t accounts_idle_row(const struct accounts *accounts, size_t aggr)
{
    return accounts->has_idle ? accounts->aggr_count + aggr : accounts_unattributed_row(aggr);
}

static void take_names(struct accounts_row *row, const struct task *task)
{
    memcpy(row->owner.comm, task->comm, COMM_SIZE);
    memcpy(row->owner.process_comm, task->process_comm, COMM_SIZE);
    row->born_ns = task->born_ns;
    row->cgroup = task->cgroup;
}

size_t accounts_task_row(struct accounts *accounts, const struct task *task, size_t aggr)
{
    const uint64_t key = (uint64_t)aggr << 32 | (uint32_t)task->tid;
    size_t row = 0;
    if (!index_find(&accounts->by_task, key, &row) ||
        accounts->rows.items[row].born_ns != task->born_ns) {
        row = accounts->rows.count;
        if (row == accounts->aggr_count * (accounts->has_idle ? 2 : 1) + ACCOUNTS_TASK_LIMIT)
            return accounts_unattributed_row(aggr);
        index_add(&accounts->by_task, key, row);
        vec_add(&accounts->rows)->owner = (struct frame_task){
            .kind = TASK_THREAD, .pid = task->pid, .tid = task->tid, .aggr = aggr};
    }
    take_names(&accounts->rows.items[row], task);
    return row;
}

void accounts_rename(struct accounts *accounts, const struct tasks *tasks)
{
    vec_each(row, &accounts->rows) {
        if (row->owner.kind != TASK_THREAD)
            continue;
        const struct task *task = tasks_find(tasks, row->owner.tid);
        if (!task || task->born_ns != row->born_ns)
            continue;
        take_names(row, task);
        const struct task *leader = tasks_find(tasks, row->owner.pid);
        if (leader && leader->pid == row->owner.pid && leader->comm[0] != '\0')
            memcpy(row->owner.process_comm, leader->comm, COMM_SIZE);
    }
}

void accounts_free(struct accounts *accounts)
{
    vec_free(&accounts->rows);
    index_free(&accounts->by_task);
}
