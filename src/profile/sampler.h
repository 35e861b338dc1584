/* The sampling events of one profile, and a ring for each CPU into which they write. */
#ifndef PMTOP_PROFILE_SAMPLER_H
#define PMTOP_PROFILE_SAMPLER_H

#include "event/event.h"
#include "machine/machine.h"
#include "perf/ring.h"
#include "profile/sites.h"

struct profile_request {
    const struct target *target;
    bool awaits_exec; /* a TARGET_COMMAND that has not been released yet */

    /* The event, or on a hybrid CPU one for each core type. With none, waiting is measured.
     * They must be ones that can be sampled, as session/profiling.h lists them. */
    const struct event *events;
    size_t event_count;
    double rate;     /* events a second on the target, where they are counted already; else 0 */
    uint64_t period; /* events for each sample; 0 to have it chosen */
};

struct sampled_site {
    int fd;
    int check_fd; /* counts a hardware event beside it, as throttling stops its own count; or -1 */
    bool only_listens; /* for mappings and tasks, on a CPU that is not sampled */
};

struct sampled_cpu {
    int cpu, fd;
    struct ring ring;
};

struct sampler {
    const struct kernel *kernel;
    VEC(struct sampled_cpu) cpus;
    struct sites sites;
    VEC(struct sampled_site) opened;

    uint64_t fields; /* the samples' sample_type */
    uint64_t period; /* of the samples that do not tell theirs */
    bool is_clock, is_hardware;
    bool lacks_kernel; /* for want of rights, the kernel's share is not sampled */
    bool reads_lost;
};

/* Sampling has begun on return, or begins with the exec. Close it even after a failure. */
bool sampler_open(struct sampler *sampler, const struct machine *machine,
                  const struct profile_request *request, struct error *err);

struct sampler_counts {
    uint64_t sampled;  /* what the sampling events have counted */
    uint64_t whole;    /* the same, with what throttling may have hidden from them */
    uint64_t lost;     /* records, if `reads_lost` */
    bool displaced;    /* on some CPU, others have taken every counter */
    size_t busy_sites; /* those that have counted anything */
};

struct sampler_counts sampler_read(const struct sampler *sampler);
void sampler_stop(const struct sampler *sampler);
void sampler_close(struct sampler *sampler);

/* Some PMUs count and cannot interrupt, as on s390 and in some virtual machines. */
bool sampler_can_interrupt(const struct machine *machine, const struct event *event);

#endif
