/* The buffer into which the kernel writes an event's records, and its one reader.
 *
 * Positions count bytes since the mapping, and never wrap. To read, take ring_head(), step through
 * ring_record() from `position` up to it, adding each record's size, and call ring_release(). A
 * ring is for one thread at a time. Only the calls that map and unmap can block. */
#ifndef PMTOP_PERF_RING_H
#define PMTOP_PERF_RING_H

#include "perf/kernel.h"
#include "perf/records.h"

/* A zeroed one is not mapped. */
struct ring {
    const struct kernel *kernel;
    struct perf_event_mmap_page *page;
    const unsigned char *data;
    size_t size;       /* of the data */
    uint64_t position; /* of the first record that has not been consumed; the reader moves it */
    uint64_t released; /* up to here the kernel may write again */
};

/* Sizes are powers of two. The largest in the range at which `count` rings stay within `total`. */
size_t ring_share(size_t total, size_t count, size_t smallest, size_t largest);

/* The largest size in the range at which `count` rings can be mapped, or else the smallest. Without
 * CAP_IPC_LOCK all rings come out of one budget of locked memory, part of which the user's other
 * programs may have taken, so the kernel is asked. */
size_t ring_fit_size(const struct kernel *kernel, size_t count, size_t smallest, size_t largest);

/* Maps the event's ring at the largest size in the range that the kernel grants. Returns 0 or a
 * negated errno. The descriptor stays the caller's. */
int ring_map(struct ring *ring, const struct kernel *kernel, int fd, size_t smallest,
             size_t largest);

/* Does nothing if it is not mapped. */
void ring_unmap(struct ring *ring);

/* The position up to which the kernel has written. */
uint64_t ring_head(const struct ring *ring);

/* The record at `position`, in `scratch` if it wraps around. NULL when none lies before `end`, or
 * its size is impossible. It lasts until ring_release(), or the next use of `scratch`. */
const struct perf_event_header *ring_record(const struct ring *ring, uint64_t position,
                                            uint64_t end, uint64_t scratch[static RECORD_WORDS]);

/* Gives what has been consumed back to the kernel. Returns whether the ring may have been too full
 * for a record of `largest_record` bytes: PERF_RECORD_LOST comes only with the next that fits. */
bool ring_release(struct ring *ring, size_t largest_record);

#endif
