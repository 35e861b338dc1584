/* Attribution that no view has asked for. A process that runs a setuid program loses its inherited
 * counters, and only attribution can still count it. That would start too late if it waited for
 * one, so it runs from the start, for as long as it costs little. */
#ifndef PMTOP_COUNT_ATTRIBUTION_STANDBY_H
#define PMTOP_COUNT_ATTRIBUTION_STANDBY_H

#include "count/group/plan.h"
#include "count/target/live.h"

struct standby {
    enum attribution_level level;
    bool is_off;       /* until such a program has been seen */
    uint64_t start_ns; /* of counting; 0 before that */
};

/* The level that it should have now. Needs the lock. */
enum attribution_level standby_level_due(const struct standby *standby,
                                         const struct live_target *live, uint64_t switches_read);

#endif
