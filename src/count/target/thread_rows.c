#include "count/target/thread_rows.h"

#include "base/text.h"

size_t thread_rows_find(struct thread_rows *rows, struct cpu_thread where, const char *comm)
{
    struct frame_task task = {.kind = TASK_UNATTRIBUTED, .aggr = where.aggr};
    if (where.aggr != USER_REST_AGGR)
        task = (struct frame_task){
            .kind = TASK_THREAD, .pid = where.process, .tid = where.tid, .aggr = where.aggr};
    size_t row = rows->rows.count;
    if (!index_find(&rows->by_tid, (uint64_t)task.tid, &row)) {
        index_add(&rows->by_tid, (uint64_t)task.tid, row);
        vec_push(&rows->rows, task);
    }
    if (comm[0] != '\0' && task.kind == TASK_THREAD)
        text_copy(rows->rows.items[row].comm, COMM_SIZE, comm);
    return row;
}

void thread_rows_clear(struct thread_rows *rows)
{
    rows->rows.count = 0;
    index_clear(&rows->by_tid);
}

void thread_rows_free(struct thread_rows *rows)
{
    vec_free(&rows->rows);
    index_free(&rows->by_tid);
}
