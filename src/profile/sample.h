/* The records that a sampling event writes, decoded. Their pointers lead into the record. */
#ifndef PMTOP_PROFILE_SAMPLE_H
#define PMTOP_PROFILE_SAMPLE_H

#include "perf/records.h"
#include "profile/symbols/unwind.h"

/* What every sample has; PERF_SAMPLE_PERIOD, _REGS_USER and _STACK_USER may come on top. */
#define SAMPLE_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN)

struct sample {
    uint64_t ip, time_ns;
    uint64_t period; /* 0 without PERF_SAMPLE_PERIOD */
    pid_t pid, tid;
    bool in_kernel, in_guest, is_exact;
    const uint64_t *chain; /* the kernel's, with its PERF_CONTEXT_ marks */
    size_t chain_length;
    bool has_user_side;     /* it has registers of user mode, be they of 32 bits */
    struct user_state user; /* no registers unless they are of 64 bits */
};

struct mmap_record {
    pid_t pid;
    struct mapping range;
    struct file_id file_id;
    const char *path;
};

/* These return false for a record that is cut short. */
bool sample_decode(const struct perf_event_header *record, uint64_t fields, struct sample *sample);
bool sample_decode_mmap(const struct perf_event_header *record, struct mmap_record *mmap);

/* Copies any record, but leaves out the room for a sample's stack that the stack did not fill. */
void sample_copy_record(uint64_t *copy, const struct perf_event_header *record, uint64_t fields);

/* The task and the time of any record. */
bool sample_decode_origin(const struct perf_event_header *record, struct record_trailer *origin);

#endif
