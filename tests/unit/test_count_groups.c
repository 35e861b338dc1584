/* Which events share a group or a counter, and what each kind of PMU needs. */
#include <unistd.h>

#include "support/counting.h"

#define UNCORE                                                                                        \
    "'machine': 'skylake', 'cpus': 8, 'sockets': 2, 'files': {" DEVICE(                               \
        "box_0/type") ": '40', " DEVICE("box_0/cpumask") ": '0,4', " DEVICE("box_1/type") ": "        \
                                                                                          "'41',"     \
                                                                                          " " DEVICE( \
                                                                                              "bo"    \
                                                                                              "x_"    \
                                                                                              "1/"    \
                                                                                              "cp"    \
                                                                                              "um"    \
                                                                                              "as"    \
                                                                                              "k") ": '0,4', " DEVICE("msr/type") ": '42'}"

enum {
    MILLION = 1000000,
    AMD_FLOPS = 0x3,
    SLOTS = 0x400,
    RETIRING = 0x8000,
    BACK_END = 0x8300,
};

static size_t reads_in_a_tick(void)
{
    const size_t before = calls_of(FAKE_READ);
    bench_run(1000);
    return calls_of(FAKE_READ) - before;
}

static void add_raw_events(uint32_t ids[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        ids[i] = bench_add(pmu_event(NULL, 0x90 + i));
}

static void software_tracepoints_and_msr_take_one_read_for_each_cpu(void **state)
{
    bench_open(UNCORE);
    const uint32_t faults = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    const uint32_t tsc = bench_add(pmu_event("msr", 0));
    uint32_t last = 0;
    for (uint64_t id = 1; id <= 64; id++)
        last = bench_add(tracepoint_event(id));
    bench_start(COUNT_IN_CALLER);
    assert_int_equal(reads_in_a_tick(), 8);
    assert_exact(faults, 7, 5000);
    assert_exact(tsc, 0, MILLION);
    assert_exact(last, 3, 1000);
}

static void more_events_than_one_read_holds_are_split(void **state)
{
    bench_open("'cpus': 1");
    uint32_t last = 0;
    for (uint64_t id = 1; id <= 1100; id++)
        last = bench_add(tracepoint_event(id));
    bench_start(COUNT_IN_CALLER);
    assert_int_equal(reads_in_a_tick(), 3);
    if (reading_of(last, 0).state == STATE_NOT_COUNTED)
        assert_contains(column_of(last)->reason, "file descriptors");
    else
        assert_exact(last, 0, 1000);
}

static void hardware_is_packed_and_multiplexed_apart_from_software(void **state)
{
    bench_open(ZEN);
    uint32_t ids[12];
    add_raw_events(ids, COUNT_OF(ids));
    const uint32_t faults = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    bench_start(COUNT_IN_CALLER);
    assert_int_equal(reads_in_a_tick(), 4 * (3 + 1));
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_scaled(ids[i], 2, 1.0 / 3, MILLION);
    assert_exact(faults, 2, 5000);
    assert_int_equal(fake_census().pinned_events, 0);
}

static void an_event_that_takes_two_counters_is_allowed_for(void **state)
{
    bench_open(ZEN);
    uint32_t ids[4];
    add_raw_events(ids, 3);
    ids[3] = bench_add(pmu_event(NULL, AMD_FLOPS));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_scaled(ids[i], 0, 0.5, MILLION);
}

static void arm_gets_no_group_with_one_member_too_many(void **state)
{
    bench_open("'machine': 'neoverse-n2', 'cpus': 2, 'counters': 6, 'held': 0");
    uint32_t ids[7];
    add_raw_events(ids, COUNT_OF(ids));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_scaled(ids[i], 0, 0.5, MILLION);
}

static void a_group_that_the_watchdog_would_starve_is_never_made(void **state)
{
    for (enum target_kind kind = TARGET_CPUS; kind <= TARGET_PROCESSES; kind += TARGET_PROCESSES) {
        bench_open(ZEN);
        fake_set_held(1);
        bench_aim(kind, false);
        uint32_t ids[4];
        add_raw_events(ids, COUNT_OF(ids));
        bench_start(COUNT_IN_CALLER);
        bench_run(1000);
        for (size_t i = 0; i < COUNT_OF(ids); i++)
            assert_true(reading_of(ids[i], 0).count >= MILLION / 2);
        bench_close(state);
    }
}

static void a_group_that_starts_to_starve_says_so_and_is_split(void **state)
{
    bench_open(ZEN);
    uint32_t ids[4];
    add_raw_events(ids, COUNT_OF(ids));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    fake_set_held(1);
    bench_run(1000);
    assert_int_equal(reading_of(ids[0], 0).running_ns, 0);
    assert_contains(column_of(ids[0])->reason, "nmi_watchdog");
    bench_run(1000);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        assert_scaled(ids[i], 0, 0.5, MILLION);
}

static void a_member_that_is_refused_in_a_group_counts_alone(void **state)
{
    bench_open(ZEN);
    const uint32_t first = bench_add(tracepoint_event(1));
    const uint32_t loner = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    fake_add_rule(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 70)->only_alone = true;
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_exact(first, 1, 1000);
    assert_exact(loner, 1, 70);
}

static void the_same_event_twice_is_one_counter_until_its_last_user_goes(void **state)
{
    bench_open(ZEN);
    const uint32_t id = bench_add(pmu_event(NULL, 7));
    assert_int_equal(bench_add(pmu_event(NULL, 7)), id);
    bench_start(COUNT_IN_CALLER);
    for (size_t users = 2; users > 0; users--) {
        assert_int_equal(fake_count_open(FAKE_ANY, 7), 4);
        bench_remove(id);
        count_commit(bench.counting);
    }
    assert_int_equal(fake_census().open_events, 0);
    assert_int_not_equal(bench_add(pmu_event(NULL, 7)), id);
}

static void events_that_belong_together_share_a_group_and_what_counters_they_can(void **state)
{
    bench_open("'machine': 'skylake', 'cpus': 2, 'held': 0");
    const uint32_t loose = bench_add(pmu_event(NULL, 1));
    uint32_t pairs[4][2];
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        bench_add_together(pmu_event(NULL, 1), pmu_event(NULL, i + 2), pairs[i]);
    assert_int_equal(pairs[2][0], loose);
    assert_int_not_equal(pairs[3][0], loose); /* a fifth event would not fit beside it */
    uint32_t again[2];
    bench_add_together(pmu_event(NULL, 5), pmu_event(NULL, 1), again);
    assert_int_equal(again[1], pairs[3][0]);
    bench_start(COUNT_IN_CALLER);
    assert_int_equal(reads_in_a_tick(), 2 * 2);
}

static void a_counter_that_joins_a_bundle_later_moves_into_its_group(void **state)
{
    bench_open(ZEN);
    bench_add(pmu_event(NULL, 1));
    bench_start(COUNT_IN_CALLER);
    fake_advance(NS_PER_SECOND);
    uint32_t ids[2];
    bench_add_together(pmu_event(NULL, 1), pmu_event(NULL, 2), ids);
    count_commit(bench.counting);
    assert_int_equal(reads_in_a_tick(), 4);
    assert_exact(ids[0], 3, 2 * MILLION);
    assert_exact(ids[1], 3, MILLION);
}

static void topdown_events_get_a_slots_leader_and_stay_under_it(void **state)
{
    bench_open(HYBRID);
    const uint32_t retiring = bench_add(pmu_event("cpu_core", RETIRING));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_exact(retiring, 0, 4000000000);

    uint32_t ids[2];
    bench_add_together(pmu_event("cpu_core", BACK_END), pmu_event("cpu_core", 0x10ad), ids);
    const uint32_t slots = bench_add(pmu_event("cpu_core", SLOTS));
    count_commit(bench.counting);
    assert_int_equal(fake_count_open(FAKE_ANY, SLOTS), 2);
    assert_int_equal(reads_in_a_tick(), 2);
    assert_exact(slots, 1, 10000000000);

    bench_remove(slots);
    count_commit(bench.counting);
    fake_set_held(4);
    bench_run(1000);
    bench_run(1000);
    bench_run(1000);
    /* The event that cannot run keeps the group off whenever it is first in line. */
    assert_scaled(ids[0], 1, 0.5, 3e9);
    assert_scaled(retiring, 1, 0.5, 4e9);
    assert_int_equal(fake_count_open(FAKE_ANY, SLOTS), 2);
}

static struct event *both_boxes(void)
{
    struct event *event = pmu_event("box_0", 1);
    vec_push(&event->parts, pmu_event("box_1", 1)->parts.items[0]);
    return event;
}

static void uncore_instances_are_summed_once_for_each_unit(void **state)
{
    bench_open(UNCORE);
    const uint32_t id = bench_add(both_boxes());
    bench_start(COUNT_IN_CALLER);
    assert_int_equal(fake_census().open_events, 4);
    fake_set_online(4, false); /* the kernel moves the events */
    bench_run(1000);
    for (size_t cpu = 0; cpu < 8; cpu++) {
        if (cpu % 4 == 0)
            assert_exact(id, cpu, 2 * MILLION);
        else
            assert_int_equal(reading_of(id, cpu).state, STATE_ABSENT);
    }
}

static void an_uncore_instance_that_fails_makes_the_sum_partial(void **state)
{
    bench_open(UNCORE ", 'events': [{'pmu': 'box_1', 'errno': 16}]");
    const uint32_t id = bench_add(both_boxes());
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_int_equal(reading_of(id, 0).state, STATE_PARTIAL);
    assert_contains(column_of(id)->reason, "EBUSY");
}

static void
a_unit_counts_for_a_chosen_cpu_of_its_socket_and_through_any_that_is_online(void **state)
{
    bench_open(UNCORE);
    struct target target = {.kind = TARGET_CPUS};
    cpuset_add(&target.cpus, 6);
    bench_aim_at(&target);
    fake_set_online(4, false);
    const uint32_t id = bench_add(pmu_event("box_0", 1));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    bench_run(1000);
    bench_run(1000);
    assert_exact(id, 0, MILLION);
    assert_int_equal(fake_census().open_events, 1);
}

static void a_level_is_no_difference_and_a_package_counts_once(void **state)
{
    bench_open(UNCORE ", 'events': [{'pmu': 'box_0', 'rate': 42, 'level': true}]");
    struct event *level = pmu_event("box_0", 1);
    level->is_level = true;
    struct event *shared = pmu_event("msr", 1);
    shared->per_package = true;
    const uint32_t ids[] = {bench_add(level), bench_add(shared)};
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    bench_run(1000);
    assert_exact(ids[0], 4, 42);
    assert_exact(ids[1], 4, MILLION);
    assert_int_equal(fake_count_open(42, 1), 2);
}

static void uncore_can_count_beside_a_task(void **state)
{
    bench_open(UNCORE);
    bench_aim(TARGET_PROCESSES, false);
    struct event *event = both_boxes();
    count_judge(bench.counting, event);
    assert_int_equal(event->state, STATE_AVAILABLE);
}

static void uncore_cannot_follow_a_task_on_some_cpus(void **state)
{
    bench_open(UNCORE);
    pid_t self = getpid();
    struct target target = {.kind = TARGET_PROCESSES, .pids = {.items = &self, .count = 1}};
    cpuset_add(&target.cpus, 0);
    bench_aim_at(&target);
    struct event *event = both_boxes();
    count_judge(bench.counting, event);
    assert_int_equal(event->state, STATE_UNSUPPORTED);
    assert_contains(event->reason, "use -a");
}

static void each_core_type_counts_on_its_own_cpus(void **state)
{
    for (int old = 0; old < 2; old++) {
        bench_open(
            "'machine': 'neoverse-n2', 'cpus': 4, 'files': {" DEVICE("big/type") ": '40', " DEVICE(
                "big/cpus") ": '2-3', " DEVICE("armv8_pmuv3_0/cpus") ": '0-1'}");
        fake.old_kernel = old;
        const uint32_t big = bench_add(generic_event("big", PERF_COUNT_HW_INSTRUCTIONS));
        bench_start(COUNT_IN_CALLER);
        bench_run(1000);
        assert_int_equal(reading_of(big, 1).state, STATE_ABSENT);
        assert_exact(big, 2, 3000000000);
        bench_close(state);
    }
}

static void run_on_each_core_type(void)
{
    fake_move_tasks(cpuset_next(&machine_find_pmu(bench.machine, "cpu_core")->cpus, -1));
    fake_advance(100 * NS_PER_SECOND);
    fake_move_tasks(cpuset_next(&machine_find_pmu(bench.machine, "cpu_atom")->cpus, -1));
    bench_run(300000);
}

/* An emulator's own threads are counted too. */
static uint64_t thread_count(uint32_t clock)
{
    uint64_t ns = 0;
    for (size_t aggr = 0; aggr < bench.frame->aggr_count; aggr++)
        ns += reading_of(clock, aggr).count;
    return ns / (400 * NS_PER_SECOND);
}

static void time_on_another_core_type_is_not_multiplexing(void **state)
{
    bench_open(HYBRID);
    bench_aim(TARGET_PROCESSES, false);
    const uint32_t clock = bench_add(software_event(PERF_COUNT_SW_TASK_CLOCK));
    const uint32_t core = bench_add(generic_event("cpu_core", PERF_COUNT_HW_BRANCH_MISSES));
    uint32_t atoms[8];
    for (size_t i = 0; i < COUNT_OF(atoms); i++)
        atoms[i] = bench_add(pmu_event("cpu_atom", i + 1));
    bench_start(COUNT_IN_CALLER);
    run_on_each_core_type();
    assert_exact(core, 0, thread_count(clock) * 1000 * MILLION);
    assert_scaled(atoms[7], 0, 0.5, (double)thread_count(clock) * 300 * MILLION);
    bench_run(1000);
    assert_exact(core, 0, 0);
}

static void nor_is_time_on_another_cpu(void **state)
{
    bench_open(ZEN);
    bench_aim(TARGET_PROCESSES, true);
    const uint32_t clock = bench_add(software_event(PERF_COUNT_SW_TASK_CLOCK));
    uint32_t ids[8];
    add_raw_events(ids, COUNT_OF(ids));
    bench_start(COUNT_IN_CALLER);
    fake_advance(100 * NS_PER_SECOND);
    fake_move_tasks(3);
    bench_run(300000);
    assert_exact(clock, 0, thread_count(clock) * 100 * NS_PER_SECOND);
    assert_scaled(ids[0], 3, 0.5, (double)thread_count(clock) * 300 * MILLION);
    assert_exact(ids[0], 1, 0);
}

static void s390_counts_everything_side_by_side(void **state)
{
    bench_open("'machine': 'z15', 'cpus': 2, 'files': {'/proc/service_levels': "
               "'CPU-MF: Counter facility: version=3.6 authorization=002f'}");
    uint32_t last = 0;
    for (uint64_t counter = 128; counter < 160; counter++)
        last = bench_add(pmu_event(NULL, counter));
    bench_start(COUNT_IN_CALLER);
    assert_int_equal(reads_in_a_tick(), 2);
    assert_exact(last, 1, MILLION);
}

static void exclude_guest_is_set_or_cleared_as_the_pmu_wants(void **state)
{
    for (int needed = 0; needed < 2; needed++) {
        bench_open(ZEN);
        fake.needs_exclude_guest = needed;
        fake.refuses_exclude_guest = !needed;
        struct event *event = pmu_event(NULL, 1);
        event->parts.items[0].encoding.exclude_guest = !needed;
        const uint32_t id = bench_add(event);
        bench_start(COUNT_IN_CALLER);
        bench_run(1000);
        assert_exact(id, 3, MILLION);
        bench_close(state);
    }
}

static void also_for_the_slots_that_lead_top_down_events(void **state)
{
    bench_open(HYBRID);
    fake.needs_exclude_guest = true;
    const uint32_t id = bench_add(pmu_event("cpu_core", RETIRING));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_exact(id, 0, 4000000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        counting_test(software_tracepoints_and_msr_take_one_read_for_each_cpu),
        counting_test(more_events_than_one_read_holds_are_split),
        counting_test(hardware_is_packed_and_multiplexed_apart_from_software),
        counting_test(an_event_that_takes_two_counters_is_allowed_for),
        counting_test(arm_gets_no_group_with_one_member_too_many),
        counting_test(a_group_that_the_watchdog_would_starve_is_never_made),
        counting_test(a_group_that_starts_to_starve_says_so_and_is_split),
        counting_test(a_member_that_is_refused_in_a_group_counts_alone),
        counting_test(the_same_event_twice_is_one_counter_until_its_last_user_goes),
        counting_test(events_that_belong_together_share_a_group_and_what_counters_they_can),
        counting_test(a_counter_that_joins_a_bundle_later_moves_into_its_group),
        counting_test(topdown_events_get_a_slots_leader_and_stay_under_it),
        counting_test(uncore_instances_are_summed_once_for_each_unit),
        counting_test(an_uncore_instance_that_fails_makes_the_sum_partial),
        counting_test(a_unit_counts_for_a_chosen_cpu_of_its_socket_and_through_any_that_is_online),
        counting_test(a_level_is_no_difference_and_a_package_counts_once),
        counting_test(uncore_can_count_beside_a_task),
        counting_test(uncore_cannot_follow_a_task_on_some_cpus),
        counting_test(each_core_type_counts_on_its_own_cpus),
        counting_test(time_on_another_core_type_is_not_multiplexing),
        counting_test(nor_is_time_on_another_cpu),
        counting_test(s390_counts_everything_side_by_side),
        counting_test(exclude_guest_is_set_or_cleared_as_the_pmu_wants),
        counting_test(also_for_the_slots_that_lead_top_down_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
