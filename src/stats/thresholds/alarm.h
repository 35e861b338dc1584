/* Whether a value deserves a look: it is past its metric's threshold, and means something. */
#ifndef PMTOP_STATS_THRESHOLDS_ALARM_H
#define PMTOP_STATS_THRESHOLDS_ALARM_H

#include "stats/evaluator.h"

enum standing {
    STANDING_UNJUDGED, /* no threshold, or a value too unsure to hold against one */
    STANDING_IDLE,     /* a ratio of a core's events, where too little ran for it to tell much */
    STANDING_FINE,
    STANDING_ALARM,
};

/* Where and when a value was read. */
struct value_origin {
    const struct aggr_group *group;
    uint64_t frame;
    bool is_total;
};

/* `busy` is the watch of cpu_busy. Where it is NULL or has no value, the inputs' own rates tell
 * whether enough ran. */
enum standing alarm_judge(const struct evaluator *evaluator, const struct watch *busy,
                          struct value_origin origin, struct value value);

/* Whether `a` is the one to name before `b`: nearer the bad end, or else higher. */
static inline bool alarm_is_worse(const struct watch *watch, double a, double b)
{
    return watch->low_is_bad ? a < b : a > b;
}

#endif
