/* The buffer into which a CPU writes its counters at each context switch, and its tasks' names. */
#ifndef PMTOP_COUNT_RING_H
#define PMTOP_COUNT_RING_H

#include "count/open.h"
#include "perf/records.h"

struct ring {
    struct perf_event_mmap_page *page;
    const unsigned char *data;
    size_t data_size;
    int probe_fd; /* takes one sample, to tell who runs on a CPU that does not switch */

    /* Positions in the stream: what counts are taken up to, and names. */
    uint64_t consumed, limit, scanned;

    bool knows_current, overflowed;
    struct task_id current, previous, last_exit;
    bool saw_entry;      /* the current task has written a record of its own since it came on */
    uint64_t entered_ns; /* when it did */
    uint64_t settled_ns; /* the time up to which counts have their owners */
};

/* The leader of a group that is read at context switches. */
int ring_open_sampler(struct engine *engine, const struct opening *opening);

/* These do nothing for an instance that has, or can get, no ring. */
void ring_open(struct engine *engine, struct instance *instance, bool is_small);
void ring_start(const struct engine *engine, const struct instance *instance);
void ring_close(struct engine *engine, struct instance *instance);

uint64_t ring_head(const struct ring *ring);

/* The record at `position`, in `scratch` if it wraps around. NULL when none lies before `end`. */
const struct perf_event_header *ring_record(const struct ring *ring, uint64_t position,
                                            uint64_t end, uint64_t scratch[static RECORD_WORDS]);

/* Gives what has been consumed back to the kernel. */
void ring_release(struct ring *ring);

#endif
