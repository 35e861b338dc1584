/* Where a target is counted: the CPUs and threads on which groups are opened, and the aggregation
 * ids under which their counts are summed. The target fills it in before counting starts. After
 * that only `aggr_ids` change, under the lock, and `cgroup_fd` (see target/cpus.c). */
#ifndef PMTOP_COUNT_SCOPE_H
#define PMTOP_COUNT_SCOPE_H

#include "count/target.h"
#include "machine/machine.h"
#include "proc/proc.h"
#include "stats/frame.h"

struct cpu_thread {
    pid_t tid; /* -1 for all tasks, 0 for the calling thread */
    int cpu;   /* -1 for any */
    pid_t process;
    size_t aggr;
};

struct cpu_threads {
    VEC_OF(struct cpu_thread);
};

struct scope {
    const struct machine *machine;
    struct cpuset cpus;
    bool whole_cpus;     /* all that happens on them counts */
    bool on_threads;     /* groups are opened on threads, and their children inherit them */
    bool no_inherit;     /* or rather do not */
    bool split;          /* and on each CPU apart */
    bool by_cpu;         /* each CPU has an aggregation id */
    bool user_mode_only; /* for want of rights */
    int cgroup_fd;       /* groups on CPUs count this cgroup alone; or -1 */
    VEC(struct aggr_id) aggr_ids;
};

/* These check the target's CPUs and the user's rights. `what` names the target in a refusal. */
bool scope_init_on_cpus(struct scope *scope, const struct target *target, const char *what,
                        struct error *err);
bool scope_init_on_threads(struct scope *scope, const struct target *target, bool by_cpu,
                           struct error *err);

/* For a scope that is not by CPU. */
void scope_add_aggr_ids(struct scope *scope, enum aggr_kind kind, size_t count);

/* The aggregation id that a CPU's counts go to. False for a CPU that is not counted. */
bool scope_aggr_of_cpu(const struct scope *scope, int cpu, size_t *aggr);

/* These add each counted CPU, each unit of an uncore PMU that has such a CPU, or each thread. */
void scope_list_cpus(const struct scope *scope, struct cpu_threads *list);
void scope_list_units(const struct scope *scope, const struct pmu *pmu, struct cpu_threads *list);
void scope_list_threads(pid_t process, size_t aggr, struct cpu_threads *list);

#endif
