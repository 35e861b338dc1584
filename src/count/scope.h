/* Where a target is counted: the CPUs and threads on which groups are opened, and the aggregation
 * ids under which their counts are summed. The target fills it in before counting starts. After
 * that only `aggr_ids` change, under the lock, and a cgroup that is removed (see target/cgroups.c).
 */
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

struct aggr_ids {
    VEC_OF(struct aggr_id);
};

struct scope_cgroup {
    char *name;
    int fd;
    _Atomic bool is_removed; /* the poller sets it, and the worker clears it */
};

struct scope {
    const struct machine *machine;
    struct cpuset cpus;
    bool whole_cpus;         /* all that happens on them counts */
    bool on_threads;         /* groups are opened on threads, and their children inherit them */
    bool no_inherit;         /* or rather do not */
    bool split;              /* and on each CPU apart */
    bool by_cpu;             /* each CPU has an aggregation id */
    bool user_mode_only;     /* for want of rights */
    bool only_named_threads; /* and not their processes */
    VEC(struct scope_cgroup) cgroups; /* groups on CPUs count these alone, unless there are none */
    struct aggr_ids aggr_ids;
};

/* These check the target's CPUs and the user's rights. `what` names the target in a refusal. */
bool scope_init_on_cpus(struct scope *scope, const struct target *target, const char *what,
                        struct error *err);
bool scope_init_on_threads(struct scope *scope, const struct target *target, bool by_cpu,
                           struct error *err);

/* Adds an aggregation id for each counted CPU. */
void scope_list_cpu_ids(const struct scope *scope, struct aggr_ids *ids);

/* For a scope that is not by CPU. */
void scope_add_aggr_ids(struct scope *scope, enum aggr_kind kind, size_t count);

/* The aggregation id that a CPU's counts go to. False for a CPU that is not counted. */
bool scope_aggr_of_cpu(const struct scope *scope, int cpu, size_t *aggr);

/* The cgroup that is counted there, or NULL. */
static inline struct scope_cgroup *scope_cgroup_at(const struct scope *scope, size_t aggr)
{
    return scope->cgroups.count ? &scope->cgroups.items[scope->by_cpu ? 0 : aggr] : NULL;
}

/* These add each counted CPU (for each cgroup), each unit of an uncore PMU that has such a CPU, or
 * each thread. */
void scope_list_cpus(const struct scope *scope, struct cpu_threads *list);
void scope_list_units(const struct scope *scope, const struct pmu *pmu, struct cpu_threads *list);
void scope_list_threads(pid_t process, size_t aggr, struct cpu_threads *list);

#endif
