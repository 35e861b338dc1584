/* Readings made into numbers that carry their state, and sums that keep it. */
#ifndef PMTOP_STATS_SCALED_COUNT_H
#define PMTOP_STATS_SCALED_COUNT_H

#include <math.h>

#include "stats/frame.h"

struct scaled_count {
    double value;   /* 0 unless the state has a value */
    float coverage; /* the share that was counted; NaN for a partial value where that is unknown */
    enum state state;
};

struct scaled_count scale_reading(const struct reading *reading);

/* The lower of two coverages; unknown if either is. */
static inline float coverage_least(float a, float b)
{
    return a < b || isnan(a) ? a : b;
}

/* A zeroed one is empty. It counts its parts by state, so that they can be taken out again. */
struct sum {
    double value, coverage;
    int64_t known, estimated, partial, suspect, missing, offline;
    int64_t unmeasured; /* parts whose coverage is not known */
    enum state why_missing;
};

void sum_add(struct sum *sum, struct scaled_count scaled);
void sum_remove(struct sum *sum, struct scaled_count scaled);

/* Adds `other`, or with a sign of -1 takes it out. */
void sum_merge(struct sum *sum, const struct sum *other, int sign);

/* Partial when a part is missing, and its coverage is the mean over the parts. An offline part is
 * not missing, as nothing happened there. */
struct scaled_count sum_result(const struct sum *sum);

#endif
