/* The statistics of repeated runs, against published cut-offs and simulated noise. */
#include <stdbool.h>

#include "base/mem.h"
#include "stats/runs/runs.h"
#include "support/unit.h"

enum {
    MOST_ROUNDS = 100,
    TRIALS = 4000
};

static void summarizes(void **state)
{
    const struct run_summary summary = runs_summarize((double[]){9, 2, 4, 5}, 4);
    assert_near(summary.median, 4.5);
    assert_near(summary.mean, 5);
    assert_near(summary.min, 2);
    assert_near(summary.max, 9);
    assert_near(summary.spread, sqrt(26.0 / 3 / 4) / 5);
    assert_true(runs_summarize((double[]){0.1, 0.1, 0.1}, 3).spread == 0);
    assert_true(runs_summarize((double[]){0, 0}, 2).spread == 0);
    assert_true(isnan(runs_summarize((double[]){7}, 1).spread));
    assert_true(isnan(runs_summarize(NULL, 0).mean));
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The cut-offs are those of any table of Wilcoxon's test, two-sided at 5%. */
static void agrees_with_listing_all_pairs(void **state)
{
    static const size_t cutoffs[][2] = {{6, 0},   {7, 2},    {8, 3},    {10, 8},
                                        {20, 52}, {30, 137}, {50, 434}, {100, 1954}};
    static double means[MOST_ROUNDS * MOST_ROUNDS];
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 10 * COUNT_OF(cutoffs); trial++) {
        const size_t *cutoff = cutoffs[trial % COUNT_OF(cutoffs)], rounds = cutoff[0];
        const uint32_t choices = trial % 3 ? 1000000 : 4;
        double a[MOST_ROUNDS], b[MOST_ROUNDS];
        size_t count = 0;
        for (size_t i = 0; i < rounds; i++) {
            a[i] = 1 + random_below(&seed, choices);
            b[i] = 1 + random_below(&seed, choices);
            for (size_t j = 0; j <= i; j++)
                means[count++] = sqrt(b[i] / a[i] * b[j] / a[j]);
        }
        qsort(means, count, sizeof(*means), ascending);
        const struct run_change change = runs_compare(a, b, rounds);
        assert_near(change.ratio, sqrt(means[(count - 1) / 2] * means[count / 2]));
        assert_near(change.low, means[cutoff[1]]);
        assert_near(change.high, means[count - 1 - cutoff[1]]);
    }
}

static void gives_each_verdict(void **state)
{
    const double zeros[6] = {0}, tens[] = {10, 10, 10, 10, 10, 10};
    const double twelves[] = {12, 12, 12, 12, 12, 12}, mixed[] = {9, 11, 10, 12, 8, 10};
    assert_int_equal(runs_compare(tens, tens, 6).verdict, RUNS_EQUAL);
    assert_int_equal(runs_compare(zeros, zeros, 6).verdict, RUNS_EQUAL);
    assert_int_equal(runs_compare(mixed, mixed, 6).verdict, RUNS_UNDECIDED);
    assert_int_equal(runs_compare(tens, mixed, 6).verdict, RUNS_UNDECIDED);
    assert_int_equal(runs_compare(twelves, tens, 6).verdict, RUNS_LOWER);
    assert_int_equal(runs_compare(tens, twelves, 6).verdict, RUNS_HIGHER);
    assert_near(runs_compare(tens, twelves, 6).low, 1.2);

    const struct run_change early = runs_compare(tens, twelves, 5);
    assert_near(early.ratio, 1.2);
    assert_true(early.verdict == RUNS_UNDECIDED && isnan(early.low) && isnan(early.high));
}

static void takes_differences_where_a_count_is_zero(void **state)
{
    const double zeros[6] = {0}, few[] = {0, 4, 4, 4, 4, 8}, more[] = {2, 6, 6, 6, 6, 10};
    assert_near(runs_compare(few, more, 6).ratio, 1.5);
    assert_int_equal(runs_compare(few, more, 6).verdict, RUNS_HIGHER);
    assert_true(isinf(runs_compare(zeros, more, 6).low));
    assert_true(isinf(runs_compare((double[]){0, 0, 1, 0, 0, 0}, more, 6).ratio));
    assert_int_equal(runs_compare(zeros, few, 6).verdict, RUNS_UNDECIDED);
    const struct run_change gone = runs_compare(more, zeros, 6);
    assert_true(gone.verdict == RUNS_LOWER && gone.ratio == 0 && gone.low == 0);
}

static void shuffles_evenly(void **state)
{
    unsigned short seed[3] = {1, 2, 3};
    int seen[3][3][3] = {0};
    for (int i = 0; i < 6000; i++) {
        size_t order[3];
        runs_shuffle(order, 3, seed);
        seen[order[0]][order[1]][order[2]]++;
    }
    for (int a = 0; a < 3; a++) {
        assert_in_range(seen[a][(a + 1) % 3][(a + 2) % 3], 900, 1100);
        assert_in_range(seen[a][(a + 2) % 3][(a + 1) % 3], 900, 1100);
    }
}

/* A machine that slows down, wanders, favours every second run, and now and then stalls. */
static double next_noise(uint64_t *seed, size_t run, double *wander)
{
    *wander = 0.6 * *wander + 0.2 * (random_below(seed, 100000) / 1e5 - 0.5);
    const double stall = random_below(seed, 20) ? 1 : 3;
    return exp(0.005 * (double)run + *wander + 0.05 * (double)(run % 2)) * stall;
}

struct outcome {
    double different, covered; /* shares of the trials */
};

static struct outcome simulate(size_t rounds, double ratio, bool is_shuffled)
{
    unsigned short order_seed[3] = {7, 8, 9};
    uint64_t seed = rounds;
    struct outcome outcome = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        double values[2][MOST_ROUNDS], wander = 0;
        for (size_t round = 0; round < rounds; round++) {
            size_t order[2] = {0, 1};
            if (is_shuffled)
                runs_shuffle(order, 2, order_seed);
            for (size_t i = 0; i < 2; i++)
                values[order[i]][round] =
                    (order[i] ? ratio : 1) * next_noise(&seed, 2 * round + i, &wander);
        }
        const struct run_change change = runs_compare(values[0], values[1], rounds);
        outcome.different += (change.verdict != RUNS_UNDECIDED) / (double)TRIALS;
        outcome.covered += (change.low <= ratio && ratio <= change.high) / (double)TRIALS;
    }
    return outcome;
}

static void holds_under_drift(void **state)
{
    static const size_t rounds[] = {6, 10, 30, 70};
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        const double alarms = simulate(rounds[i], 1, true).different;
        const double covered = simulate(rounds[i], 1.2, true).covered;
        print_message("%zu rounds: %.1f%% false alarms, %.1f%% covered\n", rounds[i], 100 * alarms,
                      100 * covered);
        assert_true(alarms <= 0.06 && covered >= 0.94);
    }
}

static void finds_a_real_change_and_needs_the_shuffle(void **state)
{
    assert_true(simulate(30, 1.2, true).different > 0.9);
    assert_true(simulate(30, 1, false).different > 0.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summarizes),
        cmocka_unit_test(agrees_with_listing_all_pairs),
        cmocka_unit_test(gives_each_verdict),
        cmocka_unit_test(takes_differences_where_a_count_is_zero),
        cmocka_unit_test(shuffles_evenly),
        cmocka_unit_test(holds_under_drift),
        cmocka_unit_test(finds_a_real_change_and_needs_the_shuffle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
