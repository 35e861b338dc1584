#include "stats/runs/runs.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/mem.h"

static int ascending(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

struct run_summary runs_summarize(const double *values, size_t count)
{
    if (!count)
        return (struct run_summary){NAN, NAN, NAN, NAN, NAN};
    double *sorted = mem_duplicate(values, count, sizeof(*sorted));
    qsort(sorted, count, sizeof(*sorted), ascending);
    struct run_summary summary = {.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                                  .min = sorted[0],
                                  .max = sorted[count - 1]};
    free(sorted);

    /* Summed from the least, so that equal values have exactly that mean. */
    double excess = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        excess += values[i] - summary.min;
    summary.mean = summary.min + excess / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - summary.mean) * (values[i] - summary.mean);
    const double error = count > 1 ? sqrt(squares / (double)(count - 1) / (double)count) : NAN;
    summary.spread = error == 0 ? 0 : error / fabs(summary.mean);
    return summary;
}

const char *run_verdict_name(enum run_verdict verdict)
{
    static const char *const names[] = {
        [RUNS_UNDECIDED] = "undecided", [RUNS_BASELINE] = "baseline", [RUNS_HIGHER] = "higher",
        [RUNS_LOWER] = "lower",         [RUNS_EQUAL] = "equal",
    };
    return names[verdict];
}

/* The estimate and its interval both come from the means of all pairs of the rounds' changes, each
 * also with itself. The estimate is the median of those means (Hodges and Lehmann). The interval
 * leaves out as many at each end as a signed-rank sum stays within in 2.5% of cases. */

static uint64_t count_pairs(size_t rounds)
{
    return (uint64_t)rounds * (rounds + 1) / 2;
}

static uint64_t pairs_to_drop(size_t rounds)
{
    enum {
        EXACT_ROUNDS = 60 /* beyond this the sum is as good as normal */
    };
    const double tail = 0.025, deviations = 1.959964, pairs = (double)count_pairs(rounds);
    if (rounds > EXACT_ROUNDS)
        return (uint64_t)(pairs / 2 - deviations * sqrt(pairs * (double)(2 * rounds + 1) / 12) -
                          0.5);

    /* The chance of each sum, where each rank counts or not at the toss of a coin. */
    double chance[EXACT_ROUNDS * (EXACT_ROUNDS + 1) / 2 + 1] = {1};
    for (size_t rank = 1; rank <= rounds; rank++) {
        for (size_t sum = count_pairs(rank) + 1; sum--;)
            chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
    uint64_t dropped = 0;
    for (double below = chance[0]; below + chance[dropped + 1] <= tail;)
        below += chance[++dropped];
    return dropped;
}

/* The mean with `rank` others below it. There may be billions, so they are counted, not listed. */
static double pair_mean(const double *sorted, size_t count, uint64_t rank)
{
    double low = 2 * sorted[0], high = 2 * sorted[count - 1];
    while (low < high) {
        const double halfway = low + (high - low) / 2, guess = halfway < high ? halfway : low;
        double next_below = low, next_above = high;
        uint64_t at_most = 0;
        for (size_t i = 0, end = count; i < count; i++) {
            while (end > i && sorted[i] + sorted[end - 1] > guess)
                end--;
            end = end < i ? i : end;
            at_most += end - i;
            if (end > i)
                next_below = fmax(next_below, sorted[i] + sorted[end - 1]);
            if (end < count)
                next_above = fmin(next_above, sorted[i] + sorted[end]);
        }
        if (at_most > rank)
            high = next_below;
        else
            low = next_above;
    }
    return low / 2;
}

static double ratio_of_difference(double difference, const struct run_summary *baseline)
{
    return difference == 0 ? 1 : 1 + difference / fabs(baseline->median);
}

struct run_change runs_compare(const double *baseline, const double *other, size_t rounds)
{
    if (!rounds)
        return (struct run_change){NAN, NAN, NAN, RUNS_UNDECIDED};
    const struct run_summary before = runs_summarize(baseline, rounds);
    const struct run_summary after = runs_summarize(other, rounds);
    const bool has_ratios = before.min > 0 && after.min > 0;
    double *changes = mem_array(rounds, sizeof(*changes));
    for (size_t i = 0; i < rounds; i++)
        changes[i] = has_ratios ? log(other[i] / baseline[i]) : other[i] - baseline[i];
    qsort(changes, rounds, sizeof(*changes), ascending);

    const uint64_t last = count_pairs(rounds) - 1;
    double middle = pair_mean(changes, rounds, last / 2), low = NAN, high = NAN;
    middle = (middle + pair_mean(changes, rounds, (last + 1) / 2)) / 2;
    if (rounds >= RUNS_LEAST_ROUNDS) {
        const uint64_t dropped = pairs_to_drop(rounds);
        low = pair_mean(changes, rounds, dropped);
        high = pair_mean(changes, rounds, last - dropped);
    }
    free(changes);

    /* The ratios 3/2 and 2/3 cancel out, but their logarithms may miss that by a rounding. */
    const double rounding = has_ratios ? 1e-14 : 0;
    const bool all_agree = before.min == after.max && before.max == after.min;
    const enum run_verdict verdict = low > rounding             ? RUNS_HIGHER
                                     : high < -rounding         ? RUNS_LOWER
                                     : all_agree && !isnan(low) ? RUNS_EQUAL
                                                                : RUNS_UNDECIDED;
    if (has_ratios)
        return (struct run_change){exp(middle), exp(low), exp(high), verdict};
    double ratios[] = {middle, low, high};
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        ratios[i] = ratio_of_difference(ratios[i], &before);
        if (ratios[i] < 0 && after.min >= 0) /* a count cannot fall by more than all of it */
            ratios[i] = 0;
    }
    return (struct run_change){ratios[0], ratios[1], ratios[2], verdict};
}

void runs_shuffle(size_t *order, size_t count, unsigned short seed[static 3])
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = (size_t)(erand48(seed) * (double)(i + 1));
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}
