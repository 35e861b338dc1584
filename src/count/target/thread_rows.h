/* The tasks of the current interval where each thread has counters of its own. */
#ifndef PMTOP_COUNT_TARGET_THREAD_ROWS_H
#define PMTOP_COUNT_TARGET_THREAD_ROWS_H

#include "base/containers/index.h"
#include "count/scope.h"

enum {
    USER_REST_AGGR = 0 /* for the processes that have no aggregation id of their own */
};

/* A zeroed one is empty. */
struct thread_rows {
    VEC(struct frame_task) rows; /* without the names of their processes */
    struct index by_tid;
};

/* The thread's row, which is added if it is new. Those at USER_REST_AGGR share an
 * unattributed one. `comm` may be empty. */
size_t thread_rows_find(struct thread_rows *rows, struct cpu_thread where, const char *comm);

void thread_rows_clear(struct thread_rows *rows);
void thread_rows_free(struct thread_rows *rows);

#endif
