/* Makes a metric's running total cover the same aggregation ids and times in each input, although
 * its counters are shared, may have started earlier, and have gaps of their own. */
#ifndef PMTOP_STATS_BASELINE_H
#define PMTOP_STATS_BASELINE_H

#include "stats/history.h"
#include "stats/watch.h"

/* After each frame. Once all the inputs count, the watch's baseline for this history is `aligned`,
 * and holds what must be taken from their totals. */
void baseline_align(struct watch *watch, const struct history *history);

/* The one that goes with this history. */
const struct baseline *baseline_of(const struct watch *watch, const struct history *history);

/* Replaces what `copy` holds. Both are for that many inputs and the history's aggregation ids. */
void baseline_copy(struct baseline *copy, const struct baseline *baseline, size_t input_count,
                   const struct history *history);

/* For when the history's totals start afresh: all of them, or one aggregation id's. */
void baseline_drop(struct watch *watch);
void baseline_clear_aggr(struct watch *watch, const struct history *history, size_t aggr);

#endif
