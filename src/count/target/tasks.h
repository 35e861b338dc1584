/* Tasks and their names, kept up to date from the records of forks, renamings and exits. */
#ifndef PMTOP_COUNT_TARGET_TASKS_H
#define PMTOP_COUNT_TARGET_TASKS_H

#include <pthread.h>

#include "base/containers/index.h"
#include "perf/records.h"
#include "proc/proc.h"

enum {
    TASK_LIMIT = 65536,
    PREDECESSOR_LIMIT = 256
};

struct task {
    pid_t pid, tid;
    char comm[COMM_SIZE], process_comm[COMM_SIZE];
    uint64_t born_ns;              /* tells apart tasks that had the same id; 0 when not known */
    uint32_t birth, process_birth; /* as in struct frame_task */
    uint64_t named_ns;             /* the time of the record that the name came from */
    uint64_t cgroup, cgroup_ns;    /* its id, 0 when not known; and the time of that sample */
    bool is_named;                 /* or /proc has been asked in vain */
    pid_t
        named_after; /* whose name /proc is to give it: its own, or an ancestor's; 0 for no need */
    bool in_exec;    /* it has begun an exec, and has not yet mapped the program */
    bool detached;   /* the kernel has taken inherited counters off it, or off its parent */
    bool exited, was_exited; /* now, and at the last tidying */
    bool seen;               /* since the last tidying */
};

struct task_birth {
    pid_t parent_tid, tid;
};

/* A zeroed one is empty, and takes in every task that a record names. */
struct tasks {
    VEC(struct task) known;
    struct index by_tid;
    VEC(struct task_record) news;
    bool lacks_names; /* tasks_read_names() may have something to do */
    uint32_t fork_count;

    /* The latest tasks whose ids have passed on, since their last samples may still be unread. */
    VEC(struct task) predecessors;
    size_t next_predecessor;

    size_t tidied_count; /* how many were known after the last tidying */

    bool only_descendants; /* takes in only what the known tasks start */

    /* At the exec of a setuid program the kernel detaches a task's counters, and writes the record
     * of an exit before the program is mapped. That can be told only while no record is missing. */
    bool finds_detached;
    bool sees_detached;            /* records go on coming for such a task */
    struct pids detached;          /* processes, until the reader empties it */
    char detached_comm[COMM_SIZE]; /* the first one's program; empty while there has been none */

    bool keeps_births;
    VEC(struct task_birth) births; /* until the reader empties it */
};

/* Names the tasks that exist now: one may be gone by the time that it is first asked for. */
void tasks_snapshot(struct tasks *tasks);

/* Notes a record if it is about a task. A fork lands in the ring of the parent's CPU, so the notes
 * take effect only together, in the order of their times. */
void tasks_note(struct tasks *tasks, const struct perf_event_header *record);
void tasks_apply_notes(struct tasks *tasks);

/* Both last until the next call that can add a task. The second adds a task that is not known,
 * and leaves its name to tasks_read_names(). */
struct task *tasks_find(const struct tasks *tasks, pid_t tid);
struct task *tasks_get(struct tasks *tasks, pid_t pid, pid_t tid);

/* `task`, or the one that still had its id at that time. */
struct task *tasks_holder_at(const struct tasks *tasks, struct task *task, uint64_t time_ns);

/* Asks /proc for the names that no record gave. It takes the lock that covers the tasks, but not
 * while it reads. Returns whether any were lacking. */
bool tasks_read_names(struct tasks *tasks, pthread_mutex_t *lock);

/* As tasks_get(), but no name is asked for. */
struct task *tasks_add(struct tasks *tasks, pid_t pid, pid_t tid);

/* Adds the process of each task that has not exited; one with several threads comes as often. */
void tasks_list_processes(const struct tasks *tasks, struct pids *processes);

static inline bool tasks_have_detached(const struct tasks *tasks)
{
    return tasks->detached_comm[0] != '\0';
}

/* Whether it is time to tidy, although no interval has ended. */
bool tasks_are_crowded(const struct tasks *tasks);

/* Forgets tasks that had exited by the last call, and past the limit, others too. */
void tasks_tidy(struct tasks *tasks);

/* Forgets every task. */
void tasks_clear(struct tasks *tasks);

void tasks_free(struct tasks *tasks);

#endif
