/* How long the intervals of a log of perf's lasted.
 *
 * A row tells only when its interval ended. The time since the row before is its length unless
 * lines are missing between them, as in the tail of a log, so that needs a witness: the spacing
 * of the other intervals, or the times that perf measured. */
#ifndef PMTOP_RECORD_PERF_STAT_TIMING_H
#define PMTOP_RECORD_PERF_STAT_TIMING_H

#include "record/perf_stat/row.h"

enum {
    PERF_OPENING_LIMIT = 10
};

/* What the rows of one interval tell of time. Set `start_ns` in a zeroed one. */
struct perf_interval {
    uint64_t start_ns, end_ns;          /* the time in the row before (or 0), and in its own */
    uint64_t timer_ns;                  /* the event duration_time */
    uint64_t least_cpu_ns, most_cpu_ns; /* for how long the counters of single CPUs were enabled */
    uint64_t enabled_ns;                /* the longest of any row */
};

void perf_interval_add(struct perf_interval *interval, const struct perf_row *row);

/* Whether perf measures this event itself, with a clock. */
bool perf_is_timer(const char *event);

/* The first intervals of a log. The last of them may have only its first row. */
struct perf_opening {
    struct perf_interval items[PERF_OPENING_LIMIT];
    size_t count;
};

/* Whether further intervals would tell no more. */
bool perf_opening_is_enough(const struct perf_opening *opening);

/* What holds for a whole log. It is zeroed for one without -I. */
struct perf_timing {
    uint64_t period_ns; /* perf's -I; 0 if the log does not show it */
    uint64_t cpus;      /* where the time enabled is a steady multiple of the length; else 0 */
    bool is_one_run;    /* perf has marked its start, as it would mark that of another run */
};

struct perf_timing perf_timing_learn(const struct perf_opening *opening, bool is_one_run);

/* 0 where it is not known. */
uint64_t perf_timing_duration(const struct perf_timing *timing,
                              const struct perf_interval *interval);

/* Whether there is room for a lost interval between these times. */
bool perf_timing_has_gap(const struct perf_timing *timing, uint64_t from_ns, uint64_t to_ns);

/* Whether this is the first interval of another run, although its time does not go back. */
bool perf_timing_restarts(const struct perf_timing *timing, const struct perf_interval *interval);

#endif
