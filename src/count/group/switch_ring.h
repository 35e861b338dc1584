/* The buffer into which a CPU writes its counters at each context switch, and its tasks' names. */
#ifndef PMTOP_COUNT_GROUP_SWITCH_RING_H
#define PMTOP_COUNT_GROUP_SWITCH_RING_H

#include "count/group/group.h"
#include "count/group/opener.h"
#include "perf/ring.h"

struct switch_ring {
    struct ring ring;
    int one_shot_fd; /* takes one sample, to tell who runs on a CPU that does not switch */

    /* The rest is attribution's, under the lock. */
    uint64_t limit;   /* the position up to which counts are taken */
    uint64_t scanned; /* and up to which the records of tasks have been */
    bool knows_current, overflowed;
    bool awaits_sample; /* none has come since switch_ring_sample() was called for one */
    struct task_id current, previous, last_exit;
    bool saw_entry;      /* the current task has written a record of its own since it came on */
    uint64_t entered_ns; /* when it did */
    uint64_t flushed_ns; /* the time up to which counts have been attributed */
};

/* The leader of a group that is read at context switches. */
int switch_ring_open_leader(struct opener *opener, const struct opening *opening);

/* These do nothing for an open group that has, or can get, no ring. The second asks for one sample
 * of the running task, which comes 0.1 ms later. */
void switch_ring_open(struct opener *opener, struct open_group *open, bool is_small);
void switch_ring_sample(const struct open_group *open);
void switch_ring_close(struct opener *opener, struct open_group *open);

#endif
