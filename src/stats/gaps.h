/* Which counts a metric leaves out. A ratio of sums over different aggregation ids or times would
 * be wrong by any factor, so where one input has a gap, the others' counts are not used either. */
#ifndef PMTOP_STATS_GAPS_H
#define PMTOP_STATS_GAPS_H

#include "stats/history.h"
#include "stats/watch.h"

/* The gaps of one watch in one frame. */
struct gaps {
    const struct history *history;
    const struct watch *watch;
    const struct series *const *series; /* by input; NULL for one not counted */
    size_t slot;
    bool any;           /* without this, nothing is left out; an event never has it */
    bool whole_frame;   /* some input has no value anywhere, or covers less time */
    bool keeps_partial; /* the caller may set it: an aggregation id where only some inputs are
                           partial stays */
};

struct gaps gaps_find(const struct history *history, const struct watch *watch,
                      const struct series *const series[], size_t slot);

/* An input's scaled count at an aggregation id, or one that is not counted if it is left out. The
 * aggregation id after the last stands for the sum over all. The input must have a series. */
struct scaled_count gaps_count(const struct gaps *gaps, size_t input, size_t aggr);

/* Whether counts over these two lengths of time may be mixed. */
static inline bool gaps_spans_agree(uint64_t a_ns, uint64_t b_ns)
{
    return a_ns == b_ns || (a_ns > b_ns ? a_ns - b_ns : b_ns - a_ns) <= a_ns / 100;
}

#endif
