/* The names of tasks, kept up to date from the records of forks, renamings and exits. */
#ifndef PMTOP_COUNT_TASKS_H
#define PMTOP_COUNT_TASKS_H

#include "count/index.h"
#include "count/proc.h"
#include "count/ring.h"

enum {
    TASK_LIMIT = 65536
};

struct task {
    pid_t pid, tid;
    char comm[COMM_SIZE], process_comm[COMM_SIZE];
    uint64_t born_ns;  /* tells apart tasks that had the same id; 0 when not known */
    uint64_t named_ns; /* the time of the record that the name came from */
    uint64_t cgroup;   /* its id; 0 when not known */
    bool in_target;
    bool exited, was_exited; /* now, and at the last tidying */
    bool seen;               /* since the last tidying */
};

/* A zeroed one is empty. */
struct tasks {
    VEC(struct task) known;
    struct index by_tid;
    VEC(struct task_news) news;
};

/* Names the tasks that exist now: one may be gone by the time that it is first asked for. */
void tasks_snapshot(struct tasks *tasks);

/* Notes a record if it is about a task. A fork lands in the ring of the parent's CPU, so the notes
 * take effect only together, in the order of their times. */
void tasks_note(struct tasks *tasks, const struct perf_event_header *record);
void tasks_apply_notes(struct tasks *tasks);

/* Both last until the next call that can add a task. The second asks /proc about a stranger. */
struct task *tasks_find(const struct tasks *tasks, pid_t tid);
struct task *tasks_get(struct tasks *tasks, pid_t pid, pid_t tid);

/* Forgets tasks that had exited by the last call, and past the limit, others too. */
void tasks_tidy(struct tasks *tasks);

void tasks_free(struct tasks *tasks);

#endif
