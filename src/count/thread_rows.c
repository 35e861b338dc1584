#include "count/thread_rows.h"

#include "base/text.h"

size_t thread_rows_find(struct thread_rows *rows, struct site site, const char *comm)
{
    struct owner owner = {.kind = OWNER_UNATTRIBUTED, .place = site.place};
    if (site.place != USER_REST_PLACE)
        owner = (struct owner){
            .kind = OWNER_TASK, .pid = site.process, .tid = site.tid, .place = site.place};
    size_t row = rows->rows.count;
    if (!index_find(&rows->by_tid, (uint64_t)owner.tid, &row)) {
        index_add(&rows->by_tid, (uint64_t)owner.tid, row);
        vec_push(&rows->rows, owner);
    }
    if (comm[0] != '\0' && owner.kind == OWNER_TASK)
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
