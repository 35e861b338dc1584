/* A target, checked against the machine: its places, and the sites where counters are opened. */
#ifndef PMTOP_COUNT_SCOPE_H
#define PMTOP_COUNT_SCOPE_H

#include "count/target.h"
#include "machine/machine.h"
#include "proc/proc.h"
#include "stats/frame.h"

enum {
    USER_AGGR_COUNT = 256,
    USER_REST_AGGR = 0, /* for the processes that have no place of their own */
};

struct site {
    pid_t tid; /* -1 for all tasks, 0 for the calling thread */
    int cpu;   /* -1 for any */
    pid_t process;
    size_t aggr;
};

struct sites {
    VEC_OF(struct site);
};

struct watched {
    pid_t pid;
    int fd; /* a pidfd, or -1 where the kernel has none */
    bool ended;
};

struct scope {
    const struct machine *machine;
    enum target_kind kind;
    struct cpuset cpus;
    bool by_cpu;
    bool split;          /* tasks are counted on each CPU apart */
    bool user_mode_only; /* for want of rights */
    char *cgroup;        /* as the user wrote it */
    int cgroup_fd;
    VEC(struct watched) watched;
    struct pids strangers; /* children that the processes had before counting began */
    VEC(struct aggr_id) aggr_ids;
};

bool scope_init(struct scope *scope, const struct machine *machine, const struct target *target,
                struct error *err);
void scope_free(struct scope *scope);

static inline bool scope_follows_tasks(const struct scope *scope)
{
    return scope->kind != TARGET_CPUS && scope->kind != TARGET_CGROUP;
}

/* The place that a CPU's counts go to. False for a CPU that is not counted. */
bool scope_place_of_cpu(const struct scope *scope, int cpu, size_t *aggr);

/* A site for each counted CPU, or for each unit of an uncore PMU that has such a CPU. */
void scope_cpu_sites(const struct scope *scope, struct sites *sites);
void scope_unit_sites(const struct scope *scope, const struct pmu *pmu, struct sites *sites);

/* Completes a list of the target's processes, which may be empty: adds the named ones and what any
 * of them has started since the start, and takes out repetitions. */
void scope_processes(const struct scope *scope, struct pids *processes);

/* Adds a site on any CPU for each thread of the process. */
void scope_thread_sites(pid_t process, size_t aggr, struct sites *sites);

/* Whether every watched process has ended. For one thread only. */
bool scope_has_ended(struct scope *scope);

#endif
