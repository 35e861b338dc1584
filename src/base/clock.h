/* Time in nanoseconds. */
#ifndef PMTOP_BASE_CLOCK_H
#define PMTOP_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

/* The limits of the polling interval. */
enum {
    INTERVAL_MIN_MS = 10,
    INTERVAL_DEFAULT_MS = 1000,
    INTERVAL_MAX_MS = 24 * 3600 * 1000
};

/* 0 for a clock that cannot be read. The second reads CLOCK_MONOTONIC. */
uint64_t clock_read_ns(clockid_t clock);
uint64_t clock_now_ns(void);

static inline struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

#endif
