/* Attribution, on scripted context switches. */
#include "support/counting.h"

/* Above any real pid, so that /proc knows nothing of them. */
enum {
    SHELL = 5000000,
    JOB,
    OTHER
};

static uint32_t start_owned(const char *script)
{
    bench_open(script);
    const uint32_t id = bench_add(tracepoint_event(1)); /* one count in each millisecond */
    count_set_attribution(bench.counting, true);
    bench_start(COUNT_IN_CALLER);
    return id;
}

static void run_then_switch(uint64_t ms, int cpu, pid_t from, pid_t to)
{
    fake_advance(ms * NS_PER_MS);
    fake_switch(cpu, from, to);
}

/* For pid 0, idle and unattributed counts together: outside the first pid namespace they are one.
 */
static uint64_t owned(uint32_t id, size_t aggr, pid_t pid, const char *comm)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < bench.frame->task_count; i++) {
        const struct frame_task *owner = &bench.frame->tasks[i];
        if (owner->aggr != aggr || owner->pid != pid)
            continue;
        assert_string_equal(owner->process_comm, comm);
        sum += column_of(id)->task_counts[i];
    }
    return sum;
}

static void assert_adds_up(uint32_t id)
{
    assert_true(bench.frame->has_tasks);
    for (size_t aggr = 0; aggr < bench.frame->aggr_count; aggr++) {
        uint64_t sum = 0;
        for (size_t i = 0; i < bench.frame->task_count; i++)
            sum += bench.frame->tasks[i].aggr == aggr ? column_of(id)->task_counts[i] : 0;
        assert_int_equal(sum, reading_of(id, aggr).count);
    }
}

static void each_stretch_goes_to_its_task_and_the_last_to_the_one_still_running(void **state)
{
    const uint32_t id = start_owned(ZEN);
    fake_rename(1, SHELL, "sh");
    run_then_switch(100, 1, 0, SHELL);
    fake_fork(1, SHELL, JOB);
    run_then_switch(20, 1, SHELL, JOB);
    bench_run(300);
    assert_exact(id, 1, 420);
    assert_int_equal(owned(id, 1, SHELL, "sh"), 20);
    assert_int_equal(owned(id, 1, JOB, "sh"), 300);
    assert_adds_up(id);

    fake_rename(1, JOB, "job");
    run_then_switch(50, 1, JOB, 0);
    bench_run(50);
    assert_int_equal(owned(id, 1, JOB, "job"), 50);
    assert_int_equal(owned(id, 1, 0, ""), 50);
}

static void a_fork_on_one_cpu_does_not_undo_an_exec_on_another(void **state)
{
    const uint32_t id = start_owned(ZEN);
    fake_rename(3, SHELL, "sh");
    fake_advance(NS_PER_MS);
    fake_fork(3, SHELL, JOB);
    run_then_switch(1, 0, 0, JOB);
    fake_rename(0, JOB, "job");
    bench_run(10);
    assert_int_equal(owned(id, 0, JOB, "job"), 10);
}

static void the_last_sample_of_a_reaped_task_is_its_own(void **state)
{
    const uint32_t id = start_owned(ZEN);
    fake_switch(0, 0, JOB);
    fake_rename(0, JOB, "job");
    fake_exit(0, JOB);
    run_then_switch(7, 0, -1, 0);
    bench_run(10);
    assert_int_equal(owned(id, 0, JOB, "job"), 7);
}

static void a_pid_that_is_used_again_gets_a_row_of_its_own(void **state)
{
    const uint32_t id = start_owned("'cpus': 1");
    for (uint64_t life = 1; life <= 2; life++) {
        fake_fork(0, SHELL, JOB);
        fake_rename(0, JOB, life == 1 ? "first" : "second");
        fake_exit(0, JOB);
        run_then_switch(life, 0, JOB, 0);
        bench_add(tracepoint_event(life + 1)); /* reads the ring, and ends no interval */
        count_commit(bench.counting);
    }
    bench_run(0);
    const size_t last = bench.frame->task_count - 1;
    assert_string_equal(bench.frame->tasks[last - 1].comm, "first");
    assert_string_equal(bench.frame->tasks[last].comm, "second");
    assert_int_equal(column_of(id)->task_counts[last], 2);
}

static void lost_records_are_unattributed(void **state)
{
    const uint32_t id = start_owned(ZEN);
    for (int i = 0; i < 20000; i++)
        run_then_switch(1, 0, i % 2 ? OTHER : JOB, i % 2 ? JOB : OTHER);
    bench_run(1000);
    assert_in_range(owned(id, 0, JOB, ""), 4000, 9600);
    assert_in_range(owned(id, 0, OTHER, ""), 4000, 9600);
    assert_adds_up(id);
    run_then_switch(5, 0, JOB, OTHER);
    bench_run(9);
    assert_int_equal(owned(id, 0, OTHER, ""), 9);
    assert_adds_up(id);
}

static void where_a_task_leaves_no_sample_its_time_is_still_its_own(void **state)
{
    const uint32_t id = start_owned(ZEN);
    const uint32_t clock = bench_add(software_event(PERF_COUNT_SW_CPU_CLOCK));
    const uint32_t raw = bench_add(pmu_event(NULL, 1));
    count_commit(bench.counting);
    fake.has_silent_task = true;
    run_then_switch(100, 0, 0, JOB);
    run_then_switch(7, 0, JOB, 0);
    bench_run(50);
    assert_int_equal(owned(clock, 0, JOB, ""), 7 * NS_PER_MS);
    assert_int_equal(owned(raw, 0, JOB, ""), 0);
    assert_adds_up(id);
    assert_adds_up(clock);
}

static void after_two_switches_without_a_sample_the_rows_lack_time(void **state)
{
    start_owned(ZEN);
    const uint32_t clock = bench_add(software_event(PERF_COUNT_SW_CPU_CLOCK));
    count_commit(bench.counting);
    fake.has_silent_task = true;
    fake.silent_task = OTHER;
    run_then_switch(0, 0, 0, OTHER);
    run_then_switch(10, 0, OTHER, SHELL);
    fake.silent_task = SHELL;
    run_then_switch(10, 0, SHELL, JOB);
    run_then_switch(7, 0, JOB, 0);
    bench_run(0);
    assert_int_equal(owned(clock, 0, JOB, ""), 7 * NS_PER_MS);
    assert_true(reading_of(clock, 0).lost_attribution);
    assert_adds_up(clock);
}

static void the_counts_of_a_task_that_leaves_no_sample_are_not_its_neighbours(void **state)
{
    const uint32_t id = start_owned(ZEN);
    const uint32_t faults = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    count_commit(bench.counting);
    fake.has_silent_task = true;
    fake.silent_task = OTHER;
    run_then_switch(0, 0, 0, OTHER);
    run_then_switch(100, 0, OTHER, JOB);
    run_then_switch(0, 0, JOB, 0);
    bench_run(0);
    assert_exact(faults, 0, 500);
    assert_int_equal(owned(faults, 0, JOB, "") + owned(id, 0, JOB, ""), 0);
    assert_true(reading_of(faults, 0).lost_attribution && reading_of(id, 0).lost_attribution);
    assert_false(reading_of(faults, 1).lost_attribution);
    assert_adds_up(faults);
}

static void a_storm_of_forks_fills_a_bounded_number_of_rows(void **state)
{
    const uint32_t id = start_owned("'cpus': 1");
    for (pid_t pid = JOB; pid < JOB + 80000; pid++) {
        fake_fork(0, SHELL, pid);
        fake_exit(0, pid);
        run_then_switch(1, 0, pid, pid + 1);
        if (pid % 1000 == 0) { /* each change reads the rings, and ends no interval */
            bench_add(tracepoint_event((uint64_t)pid));
            count_commit(bench.counting);
        }
    }
    bench_run(1);
    assert_in_range(bench.frame->task_count, 32768, 32770);
    assert_exact(id, 0, 80001);
    assert_adds_up(id);
}

static void turning_it_on_and_off_loses_no_count(void **state)
{
    bench_open(ZEN);
    const uint32_t ids[] = {bench_add(tracepoint_event(1)), bench_add(pmu_event(NULL, 1))};
    bench_start(COUNT_IN_CALLER);
    for (int round = 0; round < 4; round++) {
        const bool on = round % 2 == 0;
        fake_advance(400 * NS_PER_MS);
        count_set_attribution(bench.counting, on);
        run_then_switch(600, 0, JOB, 0);
        bench_run(0);
        assert_exact(ids[0], 0, 1000);
        assert_exact(ids[1], 0, 1000000);
        assert_false(bench.frame->has_tasks);
        run_then_switch(600, 0, JOB, 0);
        bench_run(0);
        assert_int_equal(bench.frame->has_tasks, on);
        assert_int_equal(fake_census().pinned_events, on ? 4 : 0);
        if (on) {
            assert_int_equal(owned(ids[1], 0, JOB, ""), 600000);
            assert_adds_up(ids[1]);
        }
    }
}

static void what_has_no_owner_or_does_not_fit_says_so_and_still_counts(void **state)
{
    bench_open(HYBRID ", 'files': {" DEVICE("box/type") ": '40', " DEVICE("box/cpumask") ": '0'}");
    const uint32_t uncore = bench_add(pmu_event("box", 1));
    const uint32_t topdown = bench_add(pmu_event("cpu_core", 0x8000));
    uint32_t ids[5];
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        ids[i] = bench_add(pmu_event("cpu_core", i + 1));
    const uint32_t atom = bench_add(pmu_event("cpu_atom", 1));
    count_set_attribution(bench.counting, true);
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_contains(column_of(uncore)->unattributed_reason, "no owner");
    assert_contains(column_of(topdown)->unattributed_reason, "left out");
    assert_contains(column_of(ids[3])->unattributed_reason, "left out");
    assert_null(column_of(ids[3])->task_counts);
    assert_exact(ids[2], 0, 1000000);
    assert_true(reading_of(ids[4], 0).count > 0);
    assert_adds_up(ids[2]);
    assert_adds_up(atom);
}

static void a_pinned_group_that_loses_its_counters_shrinks(void **state)
{
    const uint32_t id = start_owned(ZEN);
    for (uint64_t config = 0x91; config <= 0x94; config++)
        bench_add(pmu_event(NULL, config));
    count_commit(bench.counting);
    fake_set_held(1);
    bench_run(1000);
    assert_int_equal(reading_of(id, 0).state, STATE_PARTIAL);
    bench_run(1000);
    bench_run(1000);
    assert_exact(id, 0, 1000);
    assert_adds_up(id);
}

static void an_old_kernel_gives_owners_without_cgroups(void **state)
{
    const uint32_t id = start_owned(ZEN ", 'old_kernel': true");
    run_then_switch(5, 0, JOB, 0);
    bench_run(1);
    assert_int_equal(owned(id, 0, JOB, ""), 5);
    assert_null(bench.frame->tasks[bench.frame->task_count - 1].cgroup);
}

static void a_target_needs_the_right_to_count_whole_cpus(void **state)
{
    bench_open(ZEN ", 'allow': 'tasks'");
    bench_aim(TARGET_PROCESSES, false);
    const uint32_t id = bench_add(tracepoint_event(1));
    count_set_attribution(bench.counting, true);
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_true(reading_of(id, 0).count >= 1000);
    assert_contains(column_of(id)->unattributed_reason, "sudo");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        counting_test(each_stretch_goes_to_its_task_and_the_last_to_the_one_still_running),
        counting_test(a_fork_on_one_cpu_does_not_undo_an_exec_on_another),
        counting_test(the_last_sample_of_a_reaped_task_is_its_own),
        counting_test(a_pid_that_is_used_again_gets_a_row_of_its_own),
        counting_test(lost_records_are_unattributed),
        counting_test(where_a_task_leaves_no_sample_its_time_is_still_its_own),
        counting_test(after_two_switches_without_a_sample_the_rows_lack_time),
        counting_test(the_counts_of_a_task_that_leaves_no_sample_are_not_its_neighbours),
        counting_test(a_storm_of_forks_fills_a_bounded_number_of_rows),
        counting_test(turning_it_on_and_off_loses_no_count),
        counting_test(what_has_no_owner_or_does_not_fit_says_so_and_still_counts),
        counting_test(a_pinned_group_that_loses_its_counters_shrinks),
        counting_test(an_old_kernel_gives_owners_without_cgroups),
        counting_test(a_target_needs_the_right_to_count_whole_cpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
