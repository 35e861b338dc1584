/* What only the real kernel can show, and the program shows only on its screen. */
#include <unistd.h>

#include "proc/cgroup.h"
#include "support/counting.h"
#include "workloads/workload.h"

enum {
    FAULTS = 2000,
    FAULTS_OF_OUR_OWN = 1500, /* what the changes themselves may take, under a sanitizer too */
};

static void open_host(enum target_kind kind)
{
    bench.machine = machine_open(reader_live(), &kernel_linux);
    if (!bench.machine->permission.cpu_wide) {
        print_message("this user cannot count on all CPUs here\n");
        skip();
    }
    bench_aim(kind, false);
}

static uint64_t sum_of(uint32_t id)
{
    uint64_t sum = 0;
    for (size_t aggr = 0; aggr < bench.frame->aggr_count; aggr++)
        sum += reading_of(id, aggr).count;
    return sum;
}

static uint64_t own_count(uint32_t id)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < bench.frame->task_count; i++)
        sum += bench.frame->tasks[i].tid == getpid() ? column_of(id)->task_counts[i] : 0;
    return sum;
}

static void a_clock_added_to_a_running_group_counts(void **state)
{
    open_host(TARGET_CPUS);
    const uint32_t faults = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    bench_start(COUNT_IN_CALLER);
    take_faults(FAULTS);
    const uint32_t clock = bench_add(software_event(PERF_COUNT_SW_CPU_CLOCK));
    count_commit(bench.counting);
    take_faults(FAULTS);
    bench.frame = count_now(bench.counting);
    assert_true(sum_of(faults) >= UINT64_C(2) * FAULTS);
    const struct reading reading = reading_of(clock, 0);
    assert_in_range(reading.count, reading.enabled_ns / 2, 2 * reading.enabled_ns);
}

static void a_processs_count_is_whole_through_toggles_and_attribution(void **state)
{
    open_host(TARGET_PROCESSES);
    const uint32_t faults = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    bench_start(COUNT_IN_CALLER);
    for (int round = 0; round < 6; round++) {
        take_faults(10 * (uint64_t)FAULTS);
        const uint32_t extra = bench_add(software_event(PERF_COUNT_SW_TASK_CLOCK));
        count_set_attribution(bench.counting, round % 3 != 0);
        count_commit(bench.counting);
        take_faults(10 * (uint64_t)FAULTS);
        bench.frame = count_now(bench.counting);
        assert_in_range(sum_of(faults), 20 * FAULTS, 20 * FAULTS + 4 * FAULTS_OF_OUR_OWN);
        bench_remove(extra);
    }
}

static void a_task_that_is_never_switched_out_has_its_counts_name_and_cgroup(void **state)
{
    open_host(TARGET_CPUS);
    const uint32_t faults = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    count_set_attribution(bench.counting, true);
    bench_start(COUNT_IN_CALLER);
    take_faults(FAULTS);
    bench.frame = count_now(bench.counting);
    assert_in_range(own_count(faults), FAULTS, FAULTS + FAULTS_OF_OUR_OWN);
    char *cgroup = cgroup_of_process(getpid());
    for (size_t i = 0; i < bench.frame->task_count; i++) {
        const struct frame_task *owner = &bench.frame->tasks[i];
        if (owner->tid != getpid())
            continue;
        assert_string_equal(owner->comm, "test_count_linu");
        if (owner->cgroup)
            assert_string_equal(owner->cgroup, cgroup);
    }
    free(cgroup);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        counting_test(a_clock_added_to_a_running_group_counts),
        counting_test(a_processs_count_is_whole_through_toggles_and_attribution),
        counting_test(a_task_that_is_never_switched_out_has_its_counts_name_and_cgroup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
