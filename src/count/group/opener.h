/* Opening and closing single events, within the limit on descriptors. It is the worker's own, apart
 * from `quitting` and what never changes. Failures are negated errnos. */
#ifndef PMTOP_COUNT_GROUP_OPENER_H
#define PMTOP_COUNT_GROUP_OPENER_H

#include <stdatomic.h>

#include "count/counter.h"
#include "perf/attr.h"

/* A tracepoint's descriptor: the last close of each tracepoint sleeps for about 60 ms. */
struct slow_fd {
    int fd;
    uint64_t tracepoint;
};

struct opener {
    const struct scope *scope;
    const struct kernel *kernel;
    int activity_fd;      /* an epoll set of rings and watched processes, which wakes the poller */
    int online_fd;        /* the kernel's list of online CPUs, or -1 */
    atomic_bool quitting; /* long runs of opens stop early */

    struct descriptors descriptors;
    struct failures failures;
    VEC(struct slow_fd) to_close;
    bool awaits_exec;       /* what is opened on a thread now starts at its exec */
    bool no_cgroup_samples; /* the kernel has refused them */
    size_t ring_size;       /* for the switches of each CPU; 0 until the first is mapped */
};

/* Raises the soft limit on descriptors to the hard one. It must be freed after a failure too. */
bool opener_init(struct opener *opener, const struct scope *scope, struct error *err);
void opener_free(struct opener *opener);

/* How an event is opened, apart from what it counts. */
struct opening {
    struct cpu_thread where;
    int group_fd;  /* -1 for a leader */
    bool is_probe; /* runs at once, and for no target */
    bool pinned;
    bool sampled; /* in a group that is read at context switches */
};

void open_fill_attr(const struct opener *opener, const struct encoding *encoding,
                    const struct opening *opening, union perf_attr *attr);
int open_attr(struct opener *opener, const union perf_attr *attr, const struct opening *opening);

int open_encoding(struct opener *opener, const struct encoding *encoding,
                  const struct opening *opening);
int open_dummy(struct opener *opener, const struct opening *opening);
int open_faults(struct opener *opener, const struct opening *opening);

/* The slots event that can lead this top-down event. */
int open_slots(struct opener *opener, const struct pmu_event *metric,
               const struct opening *opening);

/* Until it has been opened once, tries what else the kernel might take for it. */
int open_pmu_event(struct opener *opener, struct pmu_event *member, const struct opening *opening);

bool open_finds_cpu_offline(struct opener *opener, int cpu);

void open_close(struct opener *opener, int fd);

#endif
