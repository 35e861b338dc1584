#include "count/accounts.h"

static void add_fixed_rows(struct accounts *accounts, enum owner_kind kind)
{
    for (size_t place = 0; place < accounts->place_count; place++)
        vec_add(&accounts->rows)->owner = (struct owner){.kind = kind, .place = place};
}

void accounts_reset(struct accounts *accounts)
{
    accounts->rows.count = 0;
    accounts->cgroups.fresh = false;
    index_clear(&accounts->by_task);
    add_fixed_rows(accounts, OWNER_UNATTRIBUTED);
    if (accounts->has_idle)
        add_fixed_rows(accounts, OWNER_IDLE);
}

size_t accounts_idle_row(const struct accounts *accounts, size_t place)
{
    return accounts->has_idle ? accounts->place_count + place : accounts_unattributed_row(place);
}

static void take_names(struct accounts_row *row, const struct task *task)
{
    memcpy(row->owner.comm, task->comm, COMM_SIZE);
    memcpy(row->owner.process_comm, task->process_comm, COMM_SIZE);
    row->born_ns = task->born_ns;
    row->cgroup = task->cgroup;
}

size_t accounts_task_row(struct accounts *accounts, const struct task *task, size_t place)
{
    const uint64_t key = (uint64_t)place << 32 | (uint32_t)task->tid;
    size_t row = 0;
    if (!index_find(&accounts->by_task, key, &row) ||
        accounts->rows.items[row].born_ns != task->born_ns) {
        row = accounts->rows.count;
        if (row == accounts->place_count * (accounts->has_idle ? 2 : 1) + ACCOUNTS_TASK_LIMIT)
            return accounts_unattributed_row(place);
        index_add(&accounts->by_task, key, row);
        vec_add(&accounts->rows)->owner =
            (struct owner){.kind = OWNER_TASK, .pid = task->pid, .tid = task->tid, .place = place};
    }
    take_names(&accounts->rows.items[row], task);
    return row;
}

void accounts_rename(struct accounts *accounts, const struct tasks *tasks)
{
    vec_each(row, &accounts->rows) {
        if (row->owner.kind != OWNER_TASK)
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
    cgroup_names_free(&accounts->cgroups);
}
