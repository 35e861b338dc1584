/* What is counted: CPUs, a cgroup or tasks. */
#ifndef PMTOP_COUNT_TARGET_H
#define PMTOP_COUNT_TARGET_H

#include <sys/types.h>

#include "base/containers/cpuset.h"
#include "base/containers/strlist.h"

enum target_kind {
    TARGET_CPUS,
    TARGET_CGROUP,
    TARGET_PROCESSES, /* their threads, and the threads and children that they start */
    TARGET_COMMAND,   /* a child that waits before its exec, and is counted from there */
    TARGET_USER,      /* every process of this user, new ones too; each has an aggregation id */
    TARGET_THREADS,   /* these alone */
    TARGET_CGROUPS,   /* each has an aggregation id, which sums its CPUs */
};

struct target {
    enum target_kind kind;
    struct cpuset cpus; /* empty for all of them */
    bool by_cpu; /* for processes and a command: an aggregation id for each CPU, not one for all */
    VEC(pid_t) pids;    /* the processes or threads, or the command's one */
    bool no_standby;    /* context switches are read only once a setuid program has been seen */
    bool accounts_only; /* of CPUs: needs no rights, and has only the kernel's accounts of time */
    bool no_inherit; /* only the threads that are there at the start, and none of their children */
    const char *cgroup;            /* as the user wrote it */
    const struct strlist *cgroups; /* of TARGET_CGROUPS: their paths in the hierarchy */
};

/* The copy has its own `pids`, and shares the cgroups. */
static inline void target_copy(struct target *copy, const struct target *target)
{
    *copy = *target;
    memset(&copy->pids, 0, sizeof(copy->pids));
    vec_each(pid, &target->pids)
        *vec_add(&copy->pids) = *pid;
}

/* The path of the cgroup at an AGGR_CGROUP with that id, which may come from a file. */
static inline const char *target_cgroup_path(const struct target *target, int id)
{
    return target->cgroups && (size_t)id < target->cgroups->count ? target->cgroups->items[id]
                                                                  : "unknown";
}

#endif
