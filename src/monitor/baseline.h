/* Keeps a metric's running total honest when it shares a counter that started earlier. */
#ifndef PMTOP_MONITOR_BASELINE_H
#define PMTOP_MONITOR_BASELINE_H

#include "frame/history.h"
#include "monitor/watch.h"

/* After each frame. Once all the inputs count, this marks the watch `aligned`, and takes a
 * baseline if their totals cover different times. */
void baseline_align(struct watch *watch, const struct history *history);

/* For when the history's totals start afresh: all of them, or one place's. */
void baseline_drop(struct watch *watch);
void baseline_clear_place(struct watch *watch, const struct history *history, size_t place);

#endif
