/* What the totals of a target's tasks cover. For the poller.
 *
 * They come from counters that the tasks inherit, whatever view is open. The audit tells when those
 * lack tasks, and the totals are then partial. One such gap can be filled: attribution also sees a
 * process that has run a setuid program. */
#ifndef PMTOP_COUNT_TARGET_COVERAGE_H
#define PMTOP_COUNT_TARGET_COVERAGE_H

#include "count/target/live.h"

/* A target's `before_read`: reads the kernel's own accounts. */
void coverage_read_accounts(struct live_target *live);

/* The rest is for `finish_interval`. Why the inherited counters lack tasks, or NULL. */
const char *coverage_find_gap(struct live_target *live);

/* Makes partial those of a counter's deltas in which missing tasks would have counted. */
typedef void coverage_mark(struct live_target *live, struct counter *counter);
coverage_mark coverage_mark_all;

/* Completes each total from attribution. One that still lacks tasks is marked, and says why. */
void coverage_finish_interval(struct live_target *live, const struct attributed *attributed,
                              const char *gap, coverage_mark *mark);

#endif
