/* The buffer into which a CPU writes its counters at each context switch, and its tasks' names. */
#ifndef PMTOP_COUNT_RING_H
#define PMTOP_COUNT_RING_H

#include "count/open.h"

struct task_id {
    uint32_t pid, tid; /* 0 for the idle task, and all ones for a task that has been reaped */
};

/* What ends every record but a sample. */
struct record_trailer {
    struct task_id task;
    uint64_t time_ns;
};

struct sample_record {
    struct perf_event_header header;
    struct task_id task;
    uint64_t time_ns, count, enabled_ns, running_ns;
    struct {
        uint64_t value, id;
    } members[]; /* and then the cgroup's id, where the kernel has it */
};

struct fork_record { /* and exit */
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
};

struct switch_record {
    struct perf_event_header header;
    struct task_id other; /* the next task, or on the way in the previous one */
    struct record_trailer trailer;
};

struct comm_record {
    struct perf_event_header header;
    struct task_id task;
    char comm[];
};

enum {
    RECORD_WORDS = (UINT16_MAX + 1) / sizeof(uint64_t)
};

struct ring {
    struct perf_event_mmap_page *page;
    const unsigned char *data;
    size_t data_size;
    int probe_fd; /* takes one sample, to tell who runs on a CPU that does not switch */

    /* Positions in the stream: what counts are taken up to, and names. */
    uint64_t consumed, limit, scanned;

    bool knows_current, overflowed;
    struct task_id current, previous, last_exit;
    uint64_t entered_ns; /* when the current task came on */
};

/* The leader of a group that is read at context switches. */
int ring_open_sampler(struct engine *engine, const struct opening *opening);

/* These do nothing for an instance that has, or can get, no ring. */
void ring_open(struct engine *engine, struct instance *instance);
void ring_start(const struct engine *engine, const struct instance *instance);
void ring_close(struct engine *engine, struct instance *instance);

uint64_t ring_head(const struct ring *ring);

/* The record at `position`, in `scratch` if it wraps around. NULL when none lies before `end`. */
const struct perf_event_header *ring_record(const struct ring *ring, uint64_t position,
                                            uint64_t end, uint64_t scratch[static RECORD_WORDS]);

/* Gives what has been consumed back to the kernel. */
void ring_release(struct ring *ring);

#endif
