/* The layouts of the records that pmtop asks the kernel for, and their decoding. */
#ifndef PMTOP_PERF_RECORDS_H
#define PMTOP_PERF_RECORDS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct task_id {
    uint32_t pid, tid; /* 0 for the idle task, and all ones for a task that has been reaped */
};

/* What ends every record but a sample. */
struct record_trailer {
    struct task_id task;
    uint64_t time_ns;
};

/* With PERF_SAMPLE_TID, _TIME and _READ, of a group with ids and both times. */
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

/* A fork, an exit, a renaming or a mapping. */
struct task_record {
    uint32_t type; /* PERF_RECORD_FORK, _EXIT, _COMM or _MMAP */
    uint64_t time_ns;
    pid_t pid, tid;
    pid_t parent_pid, parent_tid; /* of a fork */
    bool is_exec;                 /* a renaming came from an exec */
    char comm[16];
};

/* For events with sample_id_all whose trailer is a `record_trailer`. False for any other record. */
bool record_task(const struct perf_event_header *record, struct task_record *out);

/* A PERF_RECORD_SAMPLE as a `sample_record`; NULL if it is cut short or has no members. */
const struct sample_record *record_sample(const struct perf_event_header *record);

/* False, leaving `cgroup` alone, if the sample has none. */
bool record_sample_cgroup(const struct sample_record *sample, uint64_t *cgroup);

#endif
