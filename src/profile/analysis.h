/* Adds a sampler's records up to a profile. Give them in the order of their times. */
#ifndef PMTOP_PROFILE_ANALYSIS_H
#define PMTOP_PROFILE_ANALYSIS_H

#include "profile/sampler.h"
#include "profile/waits.h"

enum {
    NEW_THREAD_SLOTS = 32768
};

struct analysis {
    const struct sampler *sampler;
    struct profile profile; /* of the samples alone */
    struct stacks stacks;
    struct waits waits;
    uint64_t start_ns;
    uint64_t lost_records, new_threads, inexact_samples;
    bool was_throttled;
    bool excludes_a_mode;                /* the event has the modifier u or k */
    bool awaits_first[NEW_THREAD_SLOTS]; /* by tid: it has a period of its own, and no sample yet */
};

/* It must stay where it is, and the sampler must outlive it. */
void analysis_init(struct analysis *analysis, const struct sampler *sampler,
                   const struct profile_request *request, uint64_t start_ns);
void analysis_free(struct analysis *analysis);

void analysis_take(struct analysis *analysis, const struct perf_event_header *record);

/* Fills `profile` with what has been taken, and with rows for the rest of what was counted. */
void analysis_report(struct analysis *analysis, const struct sampler_counts *counts,
                     uint64_t time_ns, struct profile *profile);

#endif
