/* Who caused the counts: each thread's share of the latest frame and of all so far. */
#ifndef PMTOP_STATS_TASKS_TASK_TOTALS_H
#define PMTOP_STATS_TASKS_TASK_TOTALS_H

#include "base/containers/index.h"
#include "stats/scaled_count.h"

/* Past this many threads, those that have been quiet longest become unattributed. */
enum {
    TASK_ENTRY_LIMIT = 16384
};

enum tasks_by {
    TASKS_BY_PROCESS,
    TASKS_BY_THREAD,
    TASKS_BY_CGROUP,
    TASKS_BY_NAME, /* of the process */
    TASKS_BY_COUNT
};

/* One thread under one name, the idle task, or what has no task. */
struct task_entry {
    enum task_kind kind;
    pid_t pid, tid;
    char comm[COMM_SIZE], process_comm[COMM_SIZE]; /* the latest names of thread and process */
    char *cgroup;                                  /* NULL when not known */
    uint32_t birth, process_birth;
    uint64_t last_frame;
};

/* How far some counts can be trusted. */
struct task_state {
    enum state state;
    float coverage;
    uint32_t gaps; /* a hash of where and when counts are missing; 0 if none are */
};

/* One counter's counts over some frames. */
struct task_counts {
    uint64_t span_ns;
    bool lacks_span;         /* a log did not tell that of some frame, so `span_ns` is 0 */
    struct task_state whole; /* over all the aggregation ids */
    bool lost_attribution;   /* any task may lack some counts */
    uint64_t *counts;        /* by entry */

    /* By entry, where each process is counted by itself and not on the CPUs; else NULL. */
    struct task_state *states;
};

struct task_column {
    uint32_t counter;
    uint64_t last_frame;
    char *unattributed_reason; /* set when there are no counts */
    struct task_counts latest, total;
};

/* The entries of one process, thread, cgroup or name. */
struct task_row {
    const struct task_entry *entry; /* the one seen last, for its names; NULL in a row of all */
    const uint32_t *members;
    size_t member_count;
    size_t process_count; /* how many processes they belong to; 0 for idle and unattributed */
    bool lost_entries;    /* some of its counts may have become unattributed, past the limit */
};

/* A zeroed one is empty and takes every aggregation id. */
struct task_totals {
    uint64_t frame_count;
    bool has_tasks;  /* the latest frame had them */
    bool overflowed; /* and more than there was room for */
    VEC(struct task_entry) entries;
    VEC(struct task_column) columns;
    VEC(size_t) aggr_ids; /* where set, only tasks at these aggregation ids are taken */
    struct index by_task; /* positions in `entries` */
    struct index births;  /* by pid or tid, the latest */
    uint8_t *closed;      /* a bit for the hash of each row that lost an entry; or NULL */
    VEC(uint32_t) order;  /* behind `rows` */
    VEC(struct task_row) rows;
};

/* Starts with the first frame that has tasks. A later one without them is a gap in the totals. */
void task_totals_add(struct task_totals *per_task, const struct frame *frame);

/* Empties them, and from now on takes only these aggregation ids; with a count of 0, all. */
void task_totals_restart(struct task_totals *per_task, const size_t *aggr_ids, size_t aggr_count);

/* NULL for a counter that the latest frame lacked. */
const struct task_column *task_totals_find(const struct task_totals *per_task, uint32_t counter);

/* Fills `rows`, by rising pid, cgroup or name, then idle and unattributed. Tasks that had the same
 * id one after another have a row each. With `only_latest`, only for the entries in the latest
 * frame. They last until the per-task totals changes. */
void task_totals_gather(struct task_totals *per_task, enum tasks_by by, bool only_latest);

/* A row's part of a column, in the latest frame or in all. Two columns' parts cover the same
 * aggregation ids and times if `*gaps` is the same for both. */
struct scaled_count task_totals_share(const struct task_totals *per_task,
                                      const struct task_column *column, const struct task_row *row,
                                      bool total, uint32_t *gaps);

/* Replaces what a zeroed or filled `copy` holds; its rows are to be gathered again. */
void task_totals_copy(struct task_totals *copy, const struct task_totals *per_task);

void task_totals_free(struct task_totals *per_task);

#endif
