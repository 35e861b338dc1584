#include "record/perf_stat/timing.h"

#include "base/text.h"

/* Factors by which two lengths may differ. perf sleeps for the whole of -I after each interval,
 * so two intervals take twice -I or more, and anything clearly shorter is one. */
#define UNDER_DOUBLE 1.75
#define ALIKE 1.25
#define SAME 1.05

enum {
    ALIKE_INTERVALS_NEEDED = 3
};

static bool within(double factor, uint64_t a, uint64_t b)
{
    return a && b && (double)a <= factor * (double)b && (double)b <= factor * (double)a;
}

static uint64_t step_of(const struct perf_interval *interval)
{
    return interval->end_ns - interval->start_ns;
}

bool perf_is_timer(const char *event)
{
    return text_starts_with(event, "duration_time") || text_starts_with(event, "user_time") ||
           text_starts_with(event, "system_time");
}

void perf_interval_add(struct perf_interval *interval, const struct perf_row *row)
{
    /* Below this, the percentage has too few digits to give the time enabled. */
    const double least_coverage = 0.1;
    interval->end_ns = row->time_ns;
    if (row->state != STATE_EXACT)
        return;
    if (text_starts_with(row->event, "duration_time") && !interval->timer_ns)
        interval->timer_ns = row->whole;
    /* A cgroup's counter is enabled only while its tasks run. */
    if (*row->cgroup || row->coverage < least_coverage || perf_is_timer(row->event))
        return;
    const uint64_t enabled_ns = perf_row_enabled_ns(row);
    if (enabled_ns > interval->enabled_ns)
        interval->enabled_ns = enabled_ns;
    if (row->kind != AGGR_CPU || !enabled_ns)
        return;
    if (!interval->least_cpu_ns || enabled_ns < interval->least_cpu_ns)
        interval->least_cpu_ns = enabled_ns;
    if (enabled_ns > interval->most_cpu_ns)
        interval->most_cpu_ns = enabled_ns;
}

static size_t count_alike(const struct perf_opening *opening, uint64_t step_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < opening->count; i++)
        count += within(ALIKE, step_of(&opening->items[i]), step_ns);
    return count;
}

bool perf_opening_is_enough(const struct perf_opening *opening)
{
    return opening->count == PERF_OPENING_LIMIT ||
           count_alike(opening, step_of(&opening->items[opening->count - 1])) >=
               ALIKE_INTERVALS_NEEDED;
}

/* The commonest step, and the shortest of those. The last is left out: a run may end at any time.
 * One that stands alone might as well reach back over lost lines. */
static uint64_t find_period(const struct perf_opening *opening, bool is_one_run)
{
    uint64_t period_ns = 0;
    size_t most = 0, near = 0;
    for (size_t i = 0; !i || i + 1 < opening->count; i++) {
        const uint64_t step_ns = step_of(&opening->items[i]);
        const size_t alike = count_alike(opening, step_ns);
        if (alike > most || (alike == most && step_ns < period_ns)) {
            most = alike;
            period_ns = step_ns;
        }
    }
    for (size_t i = 0; i < opening->count; i++)
        near += within(UNDER_DOUBLE, step_of(&opening->items[i]), period_ns);
    return is_one_run || near > 1 ? period_ns : 0;
}

static bool fills_step(const struct perf_interval *interval, uint64_t cpus)
{
    return cpus && within(SAME, interval->enabled_ns / cpus, step_of(interval));
}

static uint64_t find_cpus(const struct perf_opening *opening)
{
    for (size_t i = 1; i < opening->count; i++) {
        const struct perf_interval *interval = &opening->items[i];
        const uint64_t step_ns = step_of(interval);
        const uint64_t cpus =
            interval->enabled_ns / step_ns + (interval->enabled_ns % step_ns > step_ns / 2);
        if (fills_step(interval, cpus) && fills_step(interval - 1, cpus))
            return cpus;
    }
    return 0;
}

struct perf_timing perf_timing_learn(const struct perf_opening *opening, bool is_one_run)
{
    return (struct perf_timing){find_period(opening, is_one_run), find_cpus(opening), is_one_run};
}

bool perf_timing_has_gap(const struct perf_timing *timing, uint64_t from_ns, uint64_t to_ns)
{
    return timing->period_ns && to_ns > from_ns &&
           (double)(to_ns - from_ns) > UNDER_DOUBLE * (double)timing->period_ns;
}

/* A CPU's counters are enabled for the whole interval. */
static uint64_t time_on_each_cpu(const struct perf_interval *interval)
{
    return within(UNDER_DOUBLE, interval->least_cpu_ns, interval->most_cpu_ns)
               ? interval->most_cpu_ns
               : 0;
}

uint64_t perf_timing_duration(const struct perf_timing *timing,
                              const struct perf_interval *interval)
{
    const uint64_t step_ns = step_of(interval), cpu_ns = time_on_each_cpu(interval);
    if (interval->timer_ns)
        return interval->timer_ns;
    if (within(UNDER_DOUBLE, cpu_ns, step_ns) || fills_step(interval, timing->cpus))
        return step_ns;
    if (!timing->period_ns)
        return cpu_ns;
    if (perf_timing_has_gap(timing, interval->start_ns, interval->end_ns))
        return within(ALIKE, cpu_ns, timing->period_ns) ? cpu_ns : 0;
    /* Evenly spaced, yet the CPUs were counted for far less: the log may have been thinned out. */
    return cpu_ns && cpu_ns < step_ns && within(ALIKE, step_ns, timing->period_ns) ? 0 : step_ns;
}

/* That takes an earlier run that ended within its first interval. */
bool perf_timing_restarts(const struct perf_timing *timing, const struct perf_interval *interval)
{
    if (!interval->start_ns || timing->is_one_run)
        return false;
    if (interval->timer_ns)
        return interval->timer_ns == interval->end_ns;
    const double period_ns = (double)timing->period_ns;
    return (double)interval->start_ns * SAME < period_ns &&
           (double)interval->end_ns < period_ns * SAME;
}
