/* What the background threads do between and in steady ticks. */
#include <sys/resource.h>

#include "support/counting.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__clang__)
#define SEES_ALLOCATIONS 0
#else
#define SEES_ALLOCATIONS 1
#include "preload/allocations.h"
#endif

enum {
    TICKS = 20
};

static void start_steady(uint32_t interval_ms)
{
    bench_open(ZEN);
    const uint32_t id = bench_add(tracepoint_event(1));
    bench_add(pmu_event(NULL, 1));
    bench_start(COUNT_IN_BACKGROUND);
    do
        bench.frame = count_wait(bench.counting, -1);
    while (!column_of(id));
    count_set_interval(bench.counting, interval_ms);
}

static void nothing_is_allocated_in_a_steady_tick(void **state)
{
#if SEES_ALLOCATIONS
    start_steady(INTERVAL_MIN_MS);
    const unsigned long before = allocations;
    for (int tick = 0; tick < 3 * TICKS; tick++)
        count_wait(bench.counting, -1);
    /* Each of the three frames that can be in use gets its three arrays once. */
    assert_in_range(allocations - before, 0, 3 * 3);
#else
    print_message("a sanitizer has an allocator of its own\n");
    skip();
#endif
}

static long sleeps(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

static void only_a_tick_wakes_anything(void **state)
{
    start_steady(50);
    const long before = sleeps();
    for (int tick = 0; tick < TICKS; tick++)
        count_wait(bench.counting, -1);
    /* The poller and the caller, who may meet at a lock; and a sanitizer's thread. */
    assert_in_range(sleeps() - before, 1, 5 * TICKS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        counting_test(nothing_is_allocated_in_a_steady_tick),
        counting_test(only_a_tick_wakes_anything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
