/* What the benchmark programs share. Each prints its figures as one JSON object. */
#ifndef PMTOP_BENCH_MEASURE_H
#define PMTOP_BENCH_MEASURE_H

#include <err.h>
#include <time.h>

#include "base/clock.h"
#include "base/containers/vec.h"
#include "base/error.h"

struct times {
    VEC_OF(double);
};

static inline void must(bool succeeded, const struct error *error)
{
    if (!succeeded)
        errx(EXIT_FAILURE, "%s", error->text);
}

static inline double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return ((double)now.tv_sec * NS_PER_SECOND + (double)now.tv_nsec) / NS_PER_MS;
}

static inline int compare_times(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Leaves the list empty. */
static inline double take_median(struct times *times)
{
    vec_sort(times, compare_times);
    const double median = times->items[times->count / 2];
    vec_free(times);
    return median;
}

#endif
