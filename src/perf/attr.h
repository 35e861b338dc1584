/* The settings of perf_event_attr that give the layouts of records.h, and reading a group. */
#ifndef PMTOP_PERF_ATTR_H
#define PMTOP_PERF_ATTR_H

#include "perf/kernel.h"

enum {
    READ_WORDS = 2048 /* the kernel refuses a group whose read would be longer */
};

/* What read() gives for a group that was opened with attr_read_as_group(). */
struct read_format {
    uint64_t count, enabled_ns, running_ns;
    struct {
        uint64_t value, id;
    } members[];
};

void attr_read_as_group(union perf_attr *attr);

/* Times are on CLOCK_MONOTONIC. Events of one group or one ring must agree on the clock. */
void attr_use_monotonic_clock(union perf_attr *attr);

/* Asks for the records of forks, exits and renamings, each with a `record_trailer`, and for a
 * wake-up whenever so many bytes have been written. */
void attr_record_tasks(union perf_attr *attr, uint32_t wakeup_bytes);

/* Fills `buffer` with a `read_format`, and never sleeps. Returns 0 or a negated errno: ENODATA for
 * a pinned group that has lost its counters, and EAGAIN while an inherited copy of the group
 * differs from it, as during a fork or an exit. */
int read_group(const struct kernel *kernel, int fd, uint64_t buffer[static READ_WORDS]);

#endif
