/* What one row of a watch did over a stretch of frames: its peak, and the sums behind its mean and
 * its total. Stretches add up, so a long time can be kept in little room. */
#ifndef PMTOP_STATS_STRETCH_H
#define PMTOP_STATS_STRETCH_H

#include "stats/evaluator.h"

/* A zeroed one is empty. One that is stored may be cut off after stretch_size() bytes. */
struct stretch {
    float peak;          /* the greatest value of one frame, as a rate */
    float seconds;       /* that the sums cover; NaN where a log does not tell */
    uint32_t peak_frame; /* the low bits of its number */
    uint8_t peak_state;  /* an enum state; there is a peak if it has a value */
    uint8_t state;       /* the same, of the sums */
    double sums[WATCH_INPUT_LIMIT];
};

size_t stretch_size(const struct watch *watch);

/* Makes it that of one frame of the evaluator's history. */
void stretch_read(struct stretch *stretch, const struct evaluator *evaluator,
                  const struct aggr_group *group, uint64_t frame);

/* Adds a stored stretch of the same watch, of `size` bytes, to the stored one before it. */
void stretch_add(void *stretch, const void *later, size_t size);

/* As evaluator_total() would give it for these frames. */
struct value stretch_total(const struct stretch *stretch, const struct evaluator *evaluator,
                           const struct aggr_group *group);

/* NaN without one. */
static inline double stretch_peak(const struct stretch *stretch)
{
    return state_has_value(stretch->peak_state) ? stretch->peak : NAN;
}

#endif
