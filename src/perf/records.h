/* The layouts of the records that pmtop asks the kernel for. */
#ifndef PMTOP_PERF_RECORDS_H
#define PMTOP_PERF_RECORDS_H

#include <linux/perf_event.h>
#include <stdint.h>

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

#endif
