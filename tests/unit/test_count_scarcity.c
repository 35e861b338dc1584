/* Planning when counters or locked memory are short: the watchdog, pinned groups and constraints.
 */
#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "base/files/file.h"
#include "support/counting.h"

#define WATCHED_ZEN "'machine': 'zen5', 'cpus': 2, 'watchdog': true"

enum {
    MILLION = 1000000,
    ANY_COUNTER = 0x90,    /* and the codes after it */
    LOW_COUNTERS = 0x01d1, /* on Golden Cove, with any umask: only the first four */
    AMD_FLOPS = 0x3,
    RETIRING = 0x8000,
    CHILD = 5000000,
};

static const enum target_kind cpus_and_tasks[] = {TARGET_CPUS, TARGET_PROCESSES};

static void add_events(const char *pmu, uint64_t first, uint64_t step, uint32_t ids[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        ids[i] = bench_add(pmu_event(pmu, first + i * step));
}

static void assert_all_run(const uint32_t ids[], size_t count, size_t aggr)
{
    for (size_t i = 0; i < count; i++) {
        if (!column_of(ids[i])->task_counts && reading_of(ids[i], aggr).running_ns == 0)
            fail_msg("event %zu got no turn", i);
    }
}

static void a_group_that_comes_later_leaves_the_watchdog_its_counter(void **state)
{
    for (size_t i = 0; i < COUNT_OF(cpus_and_tasks); i++) {
        bench_open(WATCHED_ZEN);
        bench_aim(cpus_and_tasks[i], false);
        bench_add(pmu_event(NULL, 1));
        bench_start(COUNT_IN_CALLER);
        uint32_t ids[6];
        add_events(NULL, ANY_COUNTER, 1, ids, COUNT_OF(ids));
        count_commit(bench.counting);
        bench_run(1000);
        assert_all_run(ids, COUNT_OF(ids), 0);
        assert_true(fake_share_a_group(ANY_COUNTER, ANY_COUNTER + 4));
        bench_close(state);
    }
}

static void an_event_that_comes_just_before_a_tick_is_shown_once_it_has_had_a_turn(void **state)
{
    bench_open(ZEN);
    uint32_t ids[5];
    add_events(NULL, ANY_COUNTER, 1, ids, 4);
    bench_start(COUNT_IN_CALLER);
    ids[4] = bench_add(pmu_event(NULL, 1));
    count_commit(bench.counting);
    bench_run(0);
    assert_null(column_of(ids[4]));
    bench_run(1000);
    assert_scaled(ids[4], 0, 0.5, MILLION);
}

static void metrics_share_an_event_only_as_far_as_the_watchdog_leaves_room(void **state)
{
    bench_open(WATCHED_ZEN);
    uint32_t ids[2];
    for (uint64_t i = 0; i < 5; i++)
        bench_add_together(pmu_event(NULL, 1), pmu_event(NULL, ANY_COUNTER + i), ids);
    bench_start(COUNT_IN_CALLER);
    for (uint64_t i = 0; i < 5; i++)
        assert_true(fake_share_a_group(1, ANY_COUNTER + i));
}

static void a_fixed_counter_makes_room_for_one_more_metric(void **state)
{
    bench_open("'machine': 'neoverse-n2', 'cpus': 1, 'watchdog': false");
    uint32_t ids[2];
    for (uint64_t i = 0; i < 6; i++)
        bench_add_together(pmu_event(NULL, 0x11), pmu_event(NULL, ANY_COUNTER + i), ids);
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_exact(ids[1], 0, MILLION);
}

static void a_group_that_starves_gives_up_one_event_and_keeps_its_metrics_whole(void **state)
{
    bench_open("'machine': 'zen5', 'cpus': 1, 'watchdog': false");
    uint32_t ids[6];
    ids[5] = bench_add(pmu_event(NULL, 1));
    const struct event *metric[5];
    for (size_t i = 0; i < COUNT_OF(metric); i++)
        metric[i] = pmu_event(NULL, ANY_COUNTER + i);
    count_add(bench.counting, metric, COUNT_OF(metric), true, ids);
    bench_start(COUNT_IN_CALLER);
    fake_set_held(1);
    bench_run(1000);
    bench_run(1000);
    assert_all_run(ids, COUNT_OF(ids), 0);
    assert_true(fake_share_a_group(ANY_COUNTER, ANY_COUNTER + 4));
}

/* The caller's thread is on CPU 0 unless it moves, and cpu_core has only CPU 1. */
static void a_group_for_tasks_is_tried_on_a_cpu_of_its_core_type(void **state)
{
    cpu_set_t allowed;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    if (!CPU_ISSET(0, &allowed) || !CPU_ISSET(1, &allowed)) {
        print_message("this process may not run on both CPU 0 and CPU 1\n");
        skip();
    }
    bench_open("'machine': 'alderlake', 'cpus': 2, 'counters': 4, 'held': 1, 'watchdog': false, "
               "'files': {" DEVICE("cpu_atom/cpus") ": '0', " DEVICE("cpu_core/cpus") ": '1'}");
    bench_aim(TARGET_PROCESSES, false);
    uint32_t ids[4];
    add_events("cpu_core", ANY_COUNTER, 1, ids, COUNT_OF(ids));
    bench_start(COUNT_IN_CALLER);
    assert_true(fake_share_a_group(ANY_COUNTER, ANY_COUNTER + 2));
    assert_false(fake_share_a_group(ANY_COUNTER, ANY_COUNTER + 3));
}

/* The last event that fits is on a fixed counter, or on one that the rest cannot use. */
static void what_is_left_out_of_attribution_gets_a_counter_that_it_can_use(void **state)
{
    bench_open("'machine': 'alderlake', 'cpus': 2");
    uint32_t ids[7];
    add_events("cpu_core", LOW_COUNTERS, 0x100, ids, 4);
    ids[4] = bench_add(pmu_event("cpu_core", ANY_COUNTER));
    ids[5] = bench_add(generic_event("cpu_core", PERF_COUNT_HW_INSTRUCTIONS));
    ids[6] = bench_add(pmu_event("cpu_core", LOW_COUNTERS + 0x1000));
    count_set_attribution(bench.counting, true);
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    const int cpu = cpuset_next(&machine_find_pmu(bench.machine, "cpu_core")->cpus, -1);
    assert_all_run(ids, COUNT_OF(ids), (size_t)cpu);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_int_equal(column_of(ids[i])->task_counts == NULL, i == 3 || i == 6);
}

static void or_both_counters_that_it_takes(void **state)
{
    bench_open(ZEN);
    uint32_t ids[5];
    add_events(NULL, ANY_COUNTER, 1, ids, 4);
    ids[4] = bench_add(pmu_event(NULL, AMD_FLOPS));
    count_set_attribution(bench.counting, true);
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_all_run(ids, COUNT_OF(ids), 0);
}

static void an_event_that_the_kernel_refuses_costs_no_other_its_attribution(void **state)
{
    bench_open(ZEN);
    fake_add_rule(PERF_TYPE_RAW, 1, 0)->error = ENOENT;
    const uint32_t refused = bench_add(pmu_event(NULL, 1));
    uint32_t ids[4];
    add_events(NULL, ANY_COUNTER, 1, ids, COUNT_OF(ids));
    count_set_attribution(bench.counting, true);
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_int_equal(reading_of(refused, 0).state, STATE_UNSUPPORTED);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_non_null(column_of(ids[i])->task_counts);
}

static void a_targets_events_that_are_left_out_count_beside_the_pinned_ones(void **state)
{
    for (int later = 0; later < 2; later++) {
        bench_open(WATCHED_ZEN);
        bench_aim(TARGET_PROCESSES, false);
        uint32_t ids[8];
        add_events(NULL, ANY_COUNTER, 1, ids, COUNT_OF(ids));
        count_set_attribution(bench.counting, !later);
        bench_start(COUNT_IN_CALLER);
        count_set_attribution(bench.counting, true);
        bench_run(1000);
        bench_run(1000);
        assert_contains(column_of(ids[7])->unattributed_reason, "left out");
        assert_all_run(ids, COUNT_OF(ids), 0);
        bench_close(state);
    }
}

static void so_do_its_top_down_events(void **state)
{
    bench_open("'machine': 'alderlake', 'cpus': 2, 'counters': 2, 'watchdog': false");
    bench_aim(TARGET_PROCESSES, false);
    fake_move_tasks(cpuset_next(&machine_find_pmu(bench.machine, "cpu_core")->cpus, -1));
    uint32_t ids[2];
    bench_add_together(pmu_event("cpu_core", RETIRING), pmu_event("cpu_core", ANY_COUNTER), ids);
    bench_add(pmu_event("cpu_core", ANY_COUNTER + 1));
    bench_start(COUNT_IN_CALLER);
    count_set_attribution(bench.counting, true);
    bench_run(1000);
    bench_run(1000);
    assert_all_run(ids, 1, 0);
}

static void fewer_are_pinned_when_another_program_takes_the_counter_left_free(void **state)
{
    for (size_t i = 0; i < COUNT_OF(cpus_and_tasks); i++) {
        bench_open(ZEN);
        bench_aim(cpus_and_tasks[i], false);
        uint32_t ids[6];
        add_events(NULL, ANY_COUNTER, 1, ids, COUNT_OF(ids));
        count_set_attribution(bench.counting, true);
        bench_start(COUNT_IN_CALLER);
        fake_set_held(1);
        for (int tick = 0; tick < 3; tick++)
            bench_run(1000);
        assert_all_run(ids, COUNT_OF(ids), 0);
        assert_non_null(column_of(ids[1])->task_counts);
        bench_close(state);
    }
}

static void every_cpu_gets_a_ring_within_the_locked_memory_also_after_a_change(void **state)
{
    static const int cpu_counts[] = {2, 4, 5, 6, 8, 16, 32, 64};
    static const int limits[] = {0, 64 * KIB, 1040 * KIB, 8 * MIB};
    if (sysconf(_SC_PAGESIZE) > 64 * KIB) {
        print_message("the pages are too large for these limits\n");
        skip();
    }
    for (size_t i = 0; i < COUNT_OF(cpu_counts) * COUNT_OF(limits); i++) {
        const int cpus = cpu_counts[i / COUNT_OF(limits)];
        char *script = mem_printf("'cpus': %d, 'memlock': %d", cpus, limits[i % COUNT_OF(limits)]);
        bench_open(script);
        const uint32_t id = bench_add(tracepoint_event(1));
        count_set_attribution(bench.counting, true);
        bench_start(COUNT_IN_CALLER);
        for (uint64_t change = 2; change < 5; change++) {
            bench_run(1000);
            if (!column_of(id)->task_counts)
                fail_msg("%s: %s", script, column_of(id)->unattributed_reason);
            assert_int_equal(fake_census().mapped_rings, cpus);
            bench_add(tracepoint_event(change));
            count_commit(bench.counting);
        }
        free(script);
        bench_close(state);
    }
}

static void take_a_millisecond(enum fake_call call)
{
    if (call == FAKE_READ)
        usleep(1000);
}

/* As with many threads that mostly sleep, reading takes longer than the tasks have run. */
static void multiplexing_on_a_hybrid_cpu_shows_however_long_the_reads_take(void **state)
{
    bench_open(HYBRID);
    bench_aim(TARGET_PROCESSES, false);
    const int atom = cpuset_next(&machine_find_pmu(bench.machine, "cpu_atom")->cpus, -1);
    uint32_t ids[8];
    add_events("cpu_atom", ANY_COUNTER, 1, ids, COUNT_OF(ids));
    fake_move_tasks(FAKE_ANY);
    bench_start(COUNT_IN_CALLER);
    fake.before_call = take_a_millisecond;
    fake_start_task(getpid(), CHILD, atom);
    fake_advance(2 * NS_PER_MS);
    fake_end_task(CHILD);
    bench_run(1000);
    assert_scaled(ids[0], 0, 0.5, 2000);
    assert_scaled(ids[7], 0, 0.5, 2000);
}

static void run_for_an_uneven_while(enum fake_call call)
{
    static uint64_t reads;
    if (call == FAKE_READ)
        fake_advance(reads++ * 7 % 11 * NS_PER_MS);
}

static void and_tasks_that_run_between_the_reads_do_not_look_multiplexed(void **state)
{
    bench_open(HYBRID);
    bench_aim(TARGET_PROCESSES, false);
    const uint32_t id = bench_add(pmu_event("cpu_atom", ANY_COUNTER));
    bench_start(COUNT_IN_CALLER);
    fake_move_tasks(cpuset_next(&machine_find_pmu(bench.machine, "cpu_atom")->cpus, -1));
    fake.before_call = run_for_an_uneven_while;
    for (int tick = 0; tick < 20; tick++) {
        bench_run(10);
        assert_true(reading_of(id, 0).running_ns > 0);
        assert_int_equal(reading_of(id, 0).running_ns, reading_of(id, 0).enabled_ns);
    }
}

static void nor_is_multiplexing_forgotten_when_their_groups_are_replaced(void **state)
{
    bench_open(HYBRID);
    bench_aim(TARGET_PROCESSES, false);
    uint32_t ids[8];
    add_events("cpu_atom", ANY_COUNTER, 1, ids, COUNT_OF(ids));
    fake_move_tasks(FAKE_ANY);
    bench_start(COUNT_IN_CALLER);
    fake_move_task(getpid(), cpuset_next(&machine_find_pmu(bench.machine, "cpu_atom")->cpus, -1));
    fake_advance(NS_PER_SECOND);
    count_set_attribution(bench.counting, true);
    bench_run(0);
    assert_scaled(ids[7], 0, 0.5, MILLION);
}

static void run_for_a_millisecond(enum fake_call call)
{
    fake_advance(NS_PER_MS);
}

/* Each call takes a millisecond, so their number is the true count. */
static void a_handover_counts_the_time_that_both_groups_ran_once(void **state)
{
    bench_open("'cpus': 1");
    const uint32_t id = bench_add(tracepoint_event(1)); /* one count in each millisecond */
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    const struct fake_census before = fake_census();
    fake.before_call = run_for_a_millisecond;
    for (int round = 0; round < 10; round++)
        count_set_attribution(bench.counting, round % 2 == 0);
    fake.before_call = NULL;
    uint64_t passed_ms = 0;
    for (enum fake_call call = FAKE_OPEN; call < FAKE_CALL_KINDS; call++)
        passed_ms += calls_of(call) - before.calls[call];
    bench_run(0);
    assert_in_range(reading_of(id, 0).count, passed_ms - 1, passed_ms + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        counting_test(a_group_that_comes_later_leaves_the_watchdog_its_counter),
        counting_test(an_event_that_comes_just_before_a_tick_is_shown_once_it_has_had_a_turn),
        counting_test(metrics_share_an_event_only_as_far_as_the_watchdog_leaves_room),
        counting_test(a_fixed_counter_makes_room_for_one_more_metric),
        counting_test(a_group_that_starves_gives_up_one_event_and_keeps_its_metrics_whole),
        counting_test(a_group_for_tasks_is_tried_on_a_cpu_of_its_core_type),
        counting_test(what_is_left_out_of_attribution_gets_a_counter_that_it_can_use),
        counting_test(or_both_counters_that_it_takes),
        counting_test(an_event_that_the_kernel_refuses_costs_no_other_its_attribution),
        counting_test(a_targets_events_that_are_left_out_count_beside_the_pinned_ones),
        counting_test(so_do_its_top_down_events),
        counting_test(fewer_are_pinned_when_another_program_takes_the_counter_left_free),
        counting_test(every_cpu_gets_a_ring_within_the_locked_memory_also_after_a_change),
        counting_test(multiplexing_on_a_hybrid_cpu_shows_however_long_the_reads_take),
        counting_test(and_tasks_that_run_between_the_reads_do_not_look_multiplexed),
        counting_test(nor_is_multiplexing_forgotten_when_their_groups_are_replaced),
        counting_test(a_handover_counts_the_time_that_both_groups_ran_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
