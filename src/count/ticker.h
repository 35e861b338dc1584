/* Sleeping until an interval ends, on absolute deadlines. For one thread. */
#ifndef PMTOP_COUNT_TICKER_H
#define PMTOP_COUNT_TICKER_H

#include "count/engine.h"

struct ticker {
    int timer_fd;
    uint64_t interval_ns; /* 0 for no ticks */
    uint64_t last_ns;     /* the deadline that the next one follows */
    uint64_t inspected_ns;
    bool armed, ended;
};

enum tick {
    TICK_DUE,
    TICK_MAINTENANCE, /* no interval has ended, but engine_maintain() has something to do */
    TICK_ENDED,       /* the target has */
    TICK_STOPPED      /* the stop descriptor is readable */
};

bool ticker_init(struct ticker *ticker, struct error *err);
void ticker_free(struct ticker *ticker);

/* The current interval gets the new length, or ends now if it is past that. */
void ticker_set_interval(struct ticker *ticker, uint32_t interval_ms);

/* Empties the rings meanwhile. `stop_fd` may be -1. */
enum tick ticker_wait(struct ticker *ticker, struct engine *engine, int stop_fd);

#endif
