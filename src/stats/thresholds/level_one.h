/* Top-down's first level shares out every slot of the pipeline, so it must add up to 100%. Where it
 * does not, some of its events do not count what they should. */
#ifndef PMTOP_STATS_THRESHOLDS_LEVEL_ONE_H
#define PMTOP_STATS_THRESHOLDS_LEVEL_ONE_H

#include "machine/machine.h"
#include "stats/watch.h"

enum {
    LEVEL_ONE_LIMIT = 5
};

/* A zeroed one has nothing to check. */
struct level_one {
    const struct watch *parts[LEVEL_ONE_LIMIT];
    size_t count;
    bool lacks_contention; /* the slots of the core's other thread are in no part */
};

/* Cause and fix, for a value that is suspect by this rule. */
extern const char level_one_reason[];

/* The first level that `watch` is a part of, if all of it is among `watches`. */
struct level_one level_one_find(const struct watch *watch, struct watch *const watches[],
                                size_t count, const struct machine *machine);

/* A part's number in percent. */
double level_one_percent(const struct watch *watch, double number);

bool level_one_adds_up(const struct level_one *level, double percent, bool is_estimate);

#endif
