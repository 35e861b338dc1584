/* Small pieces of work with known answers, each run in a child process that does nothing else. */
#ifndef PMTOP_SELFTEST_WORKLOAD_H
#define PMTOP_SELFTEST_WORKLOAD_H

#include <sys/types.h>

#include "base/containers/cpuset.h"

/* Whether a round of the loop is exactly two instructions, one of them a branch. On other
 * architectures the compiler writes the loop, and its length is not known. */
#if defined(__x86_64__) || defined(__aarch64__) || defined(__s390x__)
#define WORKLOAD_LOOP_IS_KNOWN true
#else
#define WORKLOAD_LOOP_IS_KNOWN false
#endif

enum workload_kind {
    WORKLOAD_TOUCH_PAGES, /* writes to `amount` new pages */
    WORKLOAD_SLEEP,       /* sleeps briefly, `amount` times */
    WORKLOAD_LOOP,        /* loops for `amount` milliseconds of CPU time */
};

struct workload {
    enum workload_kind kind;
    unsigned amount;
    const struct cpuset *cpus; /* where it must run; NULL for anywhere */
};

/* What the work came to, by the child's own account and the scheduler's: perf has no part in it. */
struct work_done {
    uint64_t faults, switches, rounds;
    uint64_t cpu_ns;       /* may leave out interrupts, and time that a hypervisor took */
    uint64_t scheduled_ns; /* the wall time less the wait for a CPU, so it includes those */
};

struct worker {
    pid_t pid;
    int fd; /* readable once the work is done */
};

/* Forks, so no other thread may be running. On return the child is asleep, ready to be counted. */
bool worker_start(struct worker *worker, const struct workload *workload, struct error *err);

/* Lets it do the work, after which it sleeps again. */
void worker_release(const struct worker *worker);

/* Waits for the end of the work. */
bool worker_wait(const struct worker *worker, struct work_done *usage, struct error *err);

/* Ends and reaps a child that was started. */
void worker_stop(const struct worker *worker);

#endif
