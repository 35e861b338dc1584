#include "count/target/thread_rows.h"

#include "base/text.h"

size_t thread_rows_find(struct thread_rows *rows, struct site site, const char *comm)
{
    struct frame_task owner = {.kind = TASK_UNATTRIBUTED, .aggr = site.aggr};
    if (site.aggr != USER_REST_AGGR)
        owner = (struct frame_task){
            .kind = TASK_THREAD, .pid = site.process, .tid = site.tid, .aggr = site.aggr};
    size_t row = rows->rows.count;
    if (!index_find(&rows->by_tid, (uint64_t)owner.tid, &row)) {
        index_add(&rows->by_tid, (uint64_t)owner.tid, row);
        vec_push(&rows->rows, owner);
    }
    if (comm[0] != '\0' && owner.kind == TASK_THREAD)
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
