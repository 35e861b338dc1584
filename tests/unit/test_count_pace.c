/* Ticks, toggles and threads. */
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "support/counting.h"

enum {
    PATIENCE_MS = 30000
};

static void take_next(void)
{
    struct pollfd wake = {.fd = count_wake_fd(bench.counting), .events = POLLIN};
    assert_int_equal(poll(&wake, 1, PATIENCE_MS), 1);
    bench.frame = count_take(bench.counting);
    assert_non_null(bench.frame);
}

static uint64_t take_and_count(uint32_t id)
{
    take_next();
    assert_true(bench.frame->time_ns < PATIENCE_MS * NS_PER_MS);
    return column_of(id) ? reading_of(id, 0).count : 0;
}

static void await_column(uint32_t id)
{
    do
        take_and_count(id);
    while (!column_of(id));
}

static void toggles_leave_the_other_counters_whole_and_in_one_group(void **state)
{
    bench_open(ZEN);
    uint32_t leader = bench_add(pmu_event(NULL, 1));
    uint32_t first = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    const uint32_t ids[] = {bench_add(tracepoint_event(1)), bench_add(pmu_event(NULL, 2))};
    bench_start(COUNT_IN_CALLER);
    for (uint64_t round = 0; round < 50; round++) {
        fake_advance(300 * NS_PER_MS);
        bench_remove(leader);
        bench_remove(first);
        leader = bench_add(pmu_event(NULL, round + 3));
        first = bench_add(tracepoint_event(round + 2));
        count_commit(bench.counting);
        const size_t reads = calls_of(FAKE_READ);
        bench_run(700);
        assert_int_equal(bench.frame->column_count, 4);
        assert_exact(ids[0], 3, 1000);
        assert_exact(ids[1], 3, 1000000);
        assert_exact(first, 3, 700);
        assert_true(column_of(first)->span_ns < bench.frame->duration_ns);
        assert_in_range(calls_of(FAKE_READ) - reads, 4 * 2, 4 * 3);
        assert_in_range(fake_census().open_events, 4 * 6, 4 * 7);
    }
}

static void a_tasks_groups_are_never_reopened(void **state)
{
    bench_open(ZEN);
    bench_aim(TARGET_PROCESSES, false);
    const uint32_t ids[] = {bench_add(tracepoint_event(1)), bench_add(tracepoint_event(2)),
                            bench_add(tracepoint_event(3))};
    bench_start(COUNT_IN_CALLER);
    const size_t threads = fake_count_open(PERF_TYPE_TRACEPOINT, 1);
    const size_t opens = calls_of(FAKE_OPEN);
    bench_remove(ids[0]);
    bench_remove(ids[2]);
    const uint32_t added = bench_add(tracepoint_event(4));
    count_commit(bench.counting);
    assert_int_equal(calls_of(FAKE_OPEN) - opens, threads);
    bench_run(1000);
    assert_exact(ids[1], 0, threads * 1000);
    assert_exact(added, 0, threads * 1000);
    bench_remove(ids[1]);
    count_commit(bench.counting);
    assert_int_equal(fake_census().open_events, threads);
}

static sem_t gate;
static atomic_bool gate_shut;
static atomic_int held_at_gate;

static void hold_opens_and_closes(enum fake_call call)
{
    if (gate_shut && (call == FAKE_OPEN || call == FAKE_CLOSE)) {
        held_at_gate++;
        sem_wait(&gate);
    }
}

static void ticks_go_on_while_an_open_or_a_close_blocks(void **state)
{
    bench_open(ZEN);
    sem_init(&gate, 0, 0);
    fake.before_call = hold_opens_and_closes;
    const uint32_t stays = bench_add(tracepoint_event(1));
    bench_start(COUNT_IN_BACKGROUND);
    await_column(stays);
    uint32_t toggled = 0;
    for (int round = 1; round <= 2; round++) {
        gate_shut = true;
        if (round == 1)
            toggled = bench_add(tracepoint_event(2));
        else
            bench_remove(toggled);
        count_commit(bench.counting);
        while (held_at_gate < round)
            take_and_count(stays);
        fake_advance(NS_PER_SECOND);
        uint64_t count = 0;
        while (count < 1000)
            count += take_and_count(stays);
        assert_int_equal(count, 1000);
        assert_null(column_of(toggled));
        gate_shut = false;
        sem_post(&gate);
        if (round == 1)
            await_column(toggled);
    }
}

static void frames_that_are_not_taken_lose_nothing(void **state)
{
    bench_open(ZEN);
    const uint32_t id = bench_add(tracepoint_event(1));
    bench_start(COUNT_IN_BACKGROUND);
    await_column(id);
    uint64_t covered_ns = bench.frame->time_ns;
    const uint64_t start_ns = clock_now_ns();
    uint64_t expected = 0;
    for (; clock_now_ns() - start_ns < 100 * NS_PER_MS; expected++) {
        fake_advance(NS_PER_MS);
        usleep(1000);
    }
    uint64_t count = 0;
    while (count < expected) {
        count += take_and_count(id);
        covered_ns += bench.frame->duration_ns;
        assert_int_equal(covered_ns, bench.frame->time_ns);
    }
    assert_int_equal(count, expected);
}

static void background_toggles_hotplug_and_attribution_lose_nothing(void **state)
{
    bench_open(ZEN);
    const uint32_t id = bench_add(tracepoint_event(1));
    bench_start(COUNT_IN_BACKGROUND);
    await_column(id);
    for (uint64_t round = 0; round < 12; round++) {
        const uint32_t extra = bench_add(pmu_event(NULL, round + 1));
        count_set_attribution(bench.counting, round % 3 == 0);
        count_commit(bench.counting);
        fake_set_online(1, round % 2 == 0);
        await_column(extra);
        fake_advance(NS_PER_SECOND);
        uint64_t count = 0;
        while (count < 1000)
            count += take_and_count(id);
        assert_int_equal(count, 1000);
        while (bench.frame->has_tasks != (round % 3 == 0))
            assert_int_equal(take_and_count(id), 0);
        bench_remove(extra);
    }
}

static void a_shorter_interval_ends_the_current_one(void **state)
{
    bench_open(ZEN);
    bench_add(tracepoint_event(1));
    count_set_interval(bench.counting, INTERVAL_MAX_MS);
    bench_start(COUNT_IN_BACKGROUND);
    assert_null(count_take(bench.counting));
    count_set_interval(bench.counting, INTERVAL_MIN_MS);
    bench.frame = count_wait(bench.counting, -1);
    assert_true(bench.frame->duration_ns >= INTERVAL_MIN_MS * NS_PER_MS);
}

static void ticks_never_come_early_and_a_stop_comes_first(void **state)
{
    bench_open(ZEN);
    bench_add(tracepoint_event(1));
    bench_start(COUNT_IN_CALLER);
    const int stop = eventfd(0, 0);
    for (uint64_t tick = 1; tick <= 5; tick++)
        assert_true(count_wait(bench.counting, stop)->time_ns >=
                    tick * INTERVAL_MIN_MS * NS_PER_MS);
    eventfd_write(stop, 1);
    assert_null(count_wait(bench.counting, stop));
    close(stop);
}

static void a_steady_tick_only_reads(void **state)
{
    bench_open(ZEN);
    bench_add(tracepoint_event(1));
    bench_add(pmu_event(NULL, 1));
    bench_start(COUNT_IN_CALLER);
    const struct fake_census before = fake_census();
    for (int tick = 0; tick < 100; tick++)
        bench_run(10);
    for (enum fake_call call = FAKE_OPEN; call < FAKE_CALL_KINDS; call++)
        assert_int_equal(calls_of(call) - before.calls[call], call == FAKE_READ ? 100 * 2 * 4 : 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        counting_test(toggles_leave_the_other_counters_whole_and_in_one_group),
        counting_test(a_tasks_groups_are_never_reopened),
        counting_test(ticks_go_on_while_an_open_or_a_close_blocks),
        counting_test(frames_that_are_not_taken_lose_nothing),
        counting_test(background_toggles_hotplug_and_attribution_lose_nothing),
        counting_test(a_shorter_interval_ends_the_current_one),
        counting_test(ticks_never_come_early_and_a_stop_comes_first),
        counting_test(a_steady_tick_only_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
