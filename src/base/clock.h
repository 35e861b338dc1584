/* Monotonic time. */
#ifndef PMTOP_BASE_CLOCK_H
#define PMTOP_BASE_CLOCK_H

#include <stdint.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

/* The limits of the polling interval. */
enum {
    INTERVAL_MIN_MS = 10,
    INTERVAL_DEFAULT_MS = 1000,
    INTERVAL_MAX_MS = 24 * 3600 * 1000
};

uint64_t clock_now_ns(void);

#endif
