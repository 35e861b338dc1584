/* What a changing set of processes has used, by the kernel's own accounts: those that getrusage()
 * and /proc show. They are kept apart from any perf event, and so can check one. */
#ifndef PMTOP_PROC_USAGE_H
#define PMTOP_PROC_USAGE_H

#include "base/containers/index.h"
#include "proc/proc.h"

enum usage_role {
    USAGE_COUNTED,
    USAGE_UNCOUNTED, /* part of the target, but without counters */
    USAGE_FOREIGN,   /* no part of the target */
    USAGE_BY_OWNER,  /* counted if it is this user's and may be traced, uncounted if it may not */
};

struct usage_amount {
    int64_t cpu_ns, user_ns, faults;
};

/* What happened between two calls of usage_read(). */
struct usage_report {
    struct usage_amount counted; /* by the counted processes and the children they waited for */
    int64_t exited_cpu_ns;       /* what those that have now exited had used before */
    bool uncounted_ran;
    bool joined;              /* a process became a counted one, and no counted one started it */
    bool foreign_child_ended; /* and it may have been this user's by then */
};

/* A zeroed one is empty. */
struct usage {
    VEC(struct process_usage) processes;
    struct index by_pid;
    bool with_own_children; /* the processes include children of pmtop, which it waits for */
    struct usage_amount own_children, reaped;
    bool reaped_foreign;
    uint64_t read_ns, previous_read_ns; /* on CLOCK_BOOTTIME; 0 before the first read */
};

/* A process that is there already keeps its role, unless the new one is USAGE_UNCOUNTED. */
void usage_add(struct usage *usage, pid_t process, enum usage_role role);

/* Adds, as uncounted, what uncounted processes may have started between the last two reads: their
 * children, and those of the `reapers`, which take over orphans. */
void usage_add_uncounted_offspring(struct usage *usage, const struct pids *reapers);

/* Forgets the processes that have gone. The first report is empty. */
struct usage_report usage_read(struct usage *usage);

void usage_free(struct usage *usage);

#endif
