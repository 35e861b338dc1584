/* Statistics over repeated runs of commands.
 *
 * A machine's speed drifts, so runs that lie far apart differ even if the commands do not. Commands
 * are therefore run in rounds, each once a round in a fresh random order, and only runs of one
 * round are compared. If two commands are alike, the order alone decides which of them comes out
 * higher, whatever the noise is like. That is all that Wilcoxon's signed-rank interval needs. */
#ifndef PMTOP_STATS_RUNS_RUNS_H
#define PMTOP_STATS_RUNS_RUNS_H

#include <stddef.h>

enum {
    RUNS_LEAST_ROUNDS = 6 /* with fewer, even a clean sweep is no 95% evidence */
};

/* All NaN for no runs. */
struct run_summary {
    double median, mean, min, max;
    double spread; /* the standard error of the mean, as a share of it; NaN for one run */
};

struct run_summary runs_summarize(const double *values, size_t count);

enum run_verdict {
    RUNS_UNDECIDED,
    RUNS_BASELINE,
    RUNS_HIGHER,
    RUNS_LOWER,
    RUNS_EQUAL, /* every run of both had the same value */
};

const char *run_verdict_name(enum run_verdict verdict);

/* The ratio in a typical round, with its 95% interval. It is infinite for a rise from a median
 * of 0. With too few rounds the interval is NaN. */
struct run_change {
    double ratio, low, high;
    enum run_verdict verdict;
};

/* The arrays have a finite value for each round. Where one is not above 0 there is no ratio to
 * take, so differences are used, as shares of the baseline's median.
 */
struct run_change runs_compare(const double *baseline, const double *other, size_t rounds);

/* Fills `order` with 0 to count - 1 in a random order. `seed` is the state of erand48(). */
void runs_shuffle(size_t *order, size_t count, unsigned short seed[static 3]);

#endif
