/* Where a target's sampling events are opened. A site is the whole of a CPU, or one thread or one
 * cgroup on it. */
#ifndef PMTOP_PROFILE_SITES_H
#define PMTOP_PROFILE_SITES_H

#include "count/target.h"
#include "perf/kernel.h"
#include "proc/proc.h"

/* Set `kernel` in a zeroed one. */
struct sites {
    const struct kernel *kernel;
    struct pids threads; /* of a target of tasks, at the start */
    VEC(int) cgroup_fds;
    bool has_tasks, only_named_threads;
};

/* Free them after a failure too. */
bool sites_find(struct sites *sites, const struct target *target, struct error *err);
void sites_free(struct sites *sites);

size_t sites_per_cpu(const struct sites *sites);

/* Returns a descriptor, or a negated errno. */
int sites_open(const struct sites *sites, const union perf_attr *attr, size_t site, int cpu);

#endif
