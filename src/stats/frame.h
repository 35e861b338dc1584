/* One interval's raw readings, whether they come from the kernel or from a file. */
#ifndef PMTOP_STATS_FRAME_H
#define PMTOP_STATS_FRAME_H

#include <stdint.h>
#include <sys/types.h>

#include "base/containers/vec.h"
#include "base/state.h"
#include "proc/proc.h"

/* What one counter did at one aggregation id in one interval.
 *
 * With STATE_EXACT the value is count * enabled / running: an estimate if it ran for less than it
 * was enabled, not counted if it never ran, and a true count if both times are equal or 0.
 * STATE_ESTIMATED (it changed groups, which took a while), STATE_PARTIAL (a piece of the interval,
 * a task or a PMU instance was missed) and STATE_SUSPECT are scaled in the same way. With any other
 * state the numbers mean nothing. */
struct reading {
    uint64_t count, enabled_ns, running_ns;
    enum state state;
    bool is_scaled;        /* `count` is the value already, as in a log of perf's */
    bool is_untimed;       /* the times give only the share that was counted, as in perf's text */
    bool lost_attribution; /* some counts here could not be attributed, so any task may lack some */

    /* With STATE_PARTIAL: how much of the whole was counted, such as 0.25 for a CPU that was online
     * for a quarter of the interval. It is 0 where that is not known. */
    float counted_share;
};

enum aggr_kind {
    AGGR_CPU,      /* `id` is the CPU's number */
    AGGR_ANYWHERE, /* tasks counted on whichever CPU they run, or a total read from a log */
    AGGR_PROCESS,  /* `id` is a pid, or 0 while the aggregation id is vacant */
    AGGR_CORE,     /* these three are sums, from a log; `id` is how many CPUs they cover */
    AGGR_SOCKET,
    AGGR_NODE,
    AGGR_CGROUP, /* `id` is its place among the target's cgroups */
    AGGR_DIE,    /* these three are only the kinds of groups of CPUs */
    AGGR_CLUSTER,
    AGGR_CACHE,
};

/* Where readings are taken. A source keeps the number and kinds of its aggregation ids; only the
 * process at an AGGR_PROCESS changes. */
struct aggr_id {
    enum aggr_kind kind;
    int id;
    int socket, core, node; /* of a CPU; -1 when not known */
    char comm[COMM_SIZE];   /* of a process, or the last part of a cgroup's path; outside text */
};

/* One counter's readings. */
struct column {
    uint32_t counter;   /* its id, above 0, which a source never gives to another counter */
    uint64_t span_ns;   /* the wall time covered: the frame's, or less if it started meanwhile */
    enum mode mode;     /* what was really counted */
    const char *reason; /* cause and fix where some reading has no value or is suspect; or NULL */
    struct reading *readings; /* one for each aggregation id */

    /* Where the frame has tasks: each one's count, or NULL and why this counter has none. */
    uint64_t *task_counts;
    const char *unattributed_reason;
};

enum task_kind {
    TASK_THREAD,
    TASK_IDLE,
    TASK_UNATTRIBUTED
};

/* Who caused counts at one aggregation id. A column's tasks add up to its readings. */
struct frame_task {
    enum task_kind kind;
    pid_t pid, tid;
    size_t aggr;
    char comm[COMM_SIZE];         /* the thread's name; outside text */
    char process_comm[COMM_SIZE]; /* its process's name */
    const char *cgroup;           /* outside text; NULL when not known */

    /* These tell apart the threads, and the processes, that had one id. They rise with the time of
     * the fork, and are 0 where that was not seen. */
    uint32_t birth, process_birth;
};

/* Who one of the tasks' processes is. Both texts are from outside, and NULL when not known. */
struct frame_process {
    pid_t pid;
    uint32_t birth;
    const char *user, *command;
};

/* All that a frame points to belongs to its source and lasts until the next frame is asked for. */
struct frame {
    uint64_t time_ns;     /* from the start of counting to the end of the interval */
    uint64_t duration_ns; /* as measured; 0 where a log does not tell */
    uint64_t wall_ns;     /* the time of day at the end of the interval; 0 when not known */
    const struct aggr_id *aggr_ids;
    size_t aggr_count;
    struct column *columns;
    size_t column_count;
    bool has_tasks; /* attribution ran */
    struct frame_task *tasks;
    size_t task_count;
    const struct frame_process *processes; /* only on the way to a recording, and from one */
    size_t process_count;
    bool is_last;      /* the target has ended */
    bool is_triggered; /* the trigger's formula holds in it */
    bool is_firing;    /* and did not before */
};

#endif
