/* Following real processes, with the fake kernel's counts. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "count/target/tasks.h"
#include "proc/child.h"
#include "support/counting.h"

static pid_t start_sleeper(void)
{
    const pid_t pid = fork();
    if (pid == 0) {
        alarm(60);
        for (;;)
            pause();
    }
    assert_true(pid > 0);
    return pid;
}

static void end_sleeper(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

static size_t place_of(pid_t pid)
{
    for (size_t aggr = 1; aggr < bench.frame->aggr_count; aggr++) {
        if (bench.frame->aggr_ids[aggr].id == pid)
            return aggr;
    }
    return 0;
}

static void a_users_process_takes_a_place_and_leaves_it_after_its_last_counts(void **state)
{
    bench_open(ZEN ", 'allow': 'user'");
    bench_aim(TARGET_USER, false);
    const uint32_t id = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    count_set_attribution(bench.counting, true);
    bench_start(COUNT_IN_CALLER);
    const pid_t pid = start_sleeper();
    bench_run(1000);
    bench_run(1000);
    const size_t aggr = place_of(pid);
    assert_int_not_equal(aggr, 0);
    assert_true(reading_of(id, aggr).count >= 5000);
    end_sleeper(pid);
    bench_run(1000);
    assert_true(reading_of(id, aggr).count >= 5000);
    uint64_t owned = 0;
    for (size_t i = 0; i < bench.frame->task_count; i++)
        owned += bench.frame->tasks[i].pid == pid ? column_of(id)->task_counts[i] : 0;
    assert_int_equal(owned, reading_of(id, aggr).count);
    bench_run(1000);
    assert_exact(id, aggr, 0);
    bench_run(1000);
    assert_int_equal(place_of(pid), 0);
}

static void processes_beyond_the_places_are_gathered(void **state)
{
    bench_open(ZEN ", 'allow': 'user'");
    pid_t pids[200];
    for (size_t i = 0; i < COUNT_OF(pids); i++)
        pids[i] = start_sleeper();
    bench_aim(TARGET_USER, false);
    const uint32_t id = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    for (size_t i = 0; i < COUNT_OF(pids); i++)
        end_sleeper(pids[i]);
    assert_int_equal(bench.frame->aggr_ids[0].id, -1);
    assert_true(reading_of(id, 0).count >= UINT64_C(9) * 5000);
    assert_int_equal(reading_of(id, bench.frame->aggr_count - 1).state, STATE_ABSENT);
}

static void a_counter_added_later_takes_in_new_children_but_not_old_ones(void **state)
{
    bench_open(ZEN);
    const pid_t old[] = {start_sleeper(), start_sleeper()};
    bench_aim(TARGET_PROCESSES, false);
    bench_add(tracepoint_event(1));
    bench_start(COUNT_IN_CALLER);
    const size_t threads = fake_count_open(PERF_TYPE_TRACEPOINT, 1);
    const pid_t young = start_sleeper();
    bench_add(tracepoint_event(2));
    count_commit(bench.counting);
    end_sleeper(old[0]);
    end_sleeper(old[1]);
    end_sleeper(young);
    /* A sanitizer or an emulator gives the child a thread more. */
    assert_in_range(fake_count_open(PERF_TYPE_TRACEPOINT, 2), threads + 1, threads + 2);
}

static struct {
    pid_t target;
    size_t opens;
} race;

static void fork_at_the_second_open(enum fake_call call)
{
    if (call == FAKE_OPEN && ++race.opens == 2)
        fake_start_task(race.target, race.target + 5000000, 0);
}

static void aim_at_a_sleeper(void)
{
    memset(&race, 0, sizeof race);
    race.target = start_sleeper();
    struct target target = {.kind = TARGET_PROCESSES, .pids = {&race.target, 1, 1}};
    bench_aim_at(&target);
}

static void a_group_that_was_half_open_at_a_fork_is_opened_again(void **state)
{
    bench_open(ZEN);
    aim_at_a_sleeper();
    const uint32_t ids[] = {bench_add(tracepoint_event(1)), bench_add(tracepoint_event(2))};
    fake.before_call = fork_at_the_second_open;
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    end_sleeper(race.target);
    assert_int_equal(reading_of(ids[0], 0).state, STATE_EXACT);
    assert_true(reading_of(ids[1], 0).count >= 1000);
}

static void start_a_child_at_the_first_open(enum fake_call call)
{
    if (call == FAKE_OPEN && race.opens++ == 0)
        race.target = start_sleeper();
}

static void a_task_born_during_the_opens_is_opened_too(void **state)
{
    bench_open(ZEN);
    bench_aim(TARGET_PROCESSES, false);
    bench_add(tracepoint_event(1));
    bench_start(COUNT_IN_CALLER);
    memset(&race, 0, sizeof race);
    fake.before_call = start_a_child_at_the_first_open;
    bench_add(tracepoint_event(2));
    count_commit(bench.counting);
    end_sleeper(race.target);
    assert_true(fake_count_open(PERF_TYPE_TRACEPOINT, 2) >
                fake_count_open(PERF_TYPE_TRACEPOINT, 1));
}

static void a_command_is_open_before_its_release_and_its_end_is_the_last_frame(void **state)
{
    bench_open(ZEN);
    struct child child;
    struct error error;
    assert_true(
        child_prepare(&child, (char *[]){"sh", "-c", "exit 3", NULL}, (int[]){-1, -1, -1}, &error));
    struct target target = {.kind = TARGET_COMMAND};
    vec_push(&target.pids, child.pid);
    bench_aim_at(&target);
    vec_free(&target.pids);
    const uint32_t id = bench_add(tracepoint_event(1));
    count_set_interval(bench.counting, 0);
    bench_start(COUNT_IN_BACKGROUND);
    fake_advance(NS_PER_SECOND);
    assert_false(child_reap(&child, false));
    assert_true(child_release(&child, &error));
    bench.frame = count_wait(bench.counting, -1);
    assert_true(bench.frame->is_last);
    assert_exact(id, 0, 1000);
    assert_true(child_reap(&child, true));
    assert_int_equal(child.status, 3);
}

static void an_abandoned_command_never_runs(void **state)
{
    int output[2];
    assert_int_equal(pipe(output), 0);
    struct child child;
    struct error error;
    assert_true(
        child_prepare(&child, (char *[]){"echo", NULL}, (int[]){-1, output[1], -1}, &error));
    close(output[1]);
    child_abandon(&child);
    char byte = 0;
    assert_int_equal(read(output[0], &byte, 1), 0);
    assert_true(child.ended);
    close(output[0]);
}

static void take_time_in_ioctls(enum fake_call call)
{
    if (call == FAKE_IOCTL)
        fake_advance(NS_PER_MS / 10);
}

/* The old group is open on the parent alone, and its successors on each child too. */
static void a_slow_handover_on_many_tasks_is_not_called_exact(void **state)
{
    bench_open(ZEN);
    bench_aim(TARGET_PROCESSES, false);
    fake_move_tasks(FAKE_ANY); /* a sanitizer may add a thread to each process */
    fake_move_task(getpid(), 0);
    const uint32_t id = bench_add(pmu_event(NULL, 1));
    bench_add(pmu_event(NULL, 2));
    bench_start(COUNT_IN_CALLER);
    pid_t pids[30];
    for (size_t i = 0; i < COUNT_OF(pids); i++) {
        pids[i] = start_sleeper();
        fake_start_task(getpid(), pids[i], 0);
    }
    bench_run(1000);
    fake_set_held(3);
    fake.before_call = take_time_in_ioctls;
    bench_run(1000);
    fake.before_call = NULL;
    bench_run(1000);
    const struct reading handed_over = reading_of(id, 0);
    bench_run(1000);
    for (size_t i = 0; i < COUNT_OF(pids); i++)
        end_sleeper(pids[i]);
    assert_int_equal(handed_over.state, STATE_ESTIMATED);
    assert_int_equal(reading_of(id, 0).state, STATE_EXACT);
    assert_int_equal(reading_of(id, 0).enabled_ns, (COUNT_OF(pids) + 1) * NS_PER_SECOND);
}

static void take_time_in_reads(enum fake_call call)
{
    if (call == FAKE_READ)
        fake_advance(10 * NS_PER_MS);
}

static void waiting_for_a_fork_is_not_taken_for_multiplexing(void **state)
{
    bench_open(HYBRID);
    bench_aim(TARGET_PROCESSES, false);
    fake_move_tasks(cpuset_next(&machine_core_pmu(bench.machine, 0)->cpus, -1));
    const uint32_t id = bench_add(pmu_event(NULL, 1));
    bench_start(COUNT_IN_CALLER);
    fake.fail_call = FAKE_READ;
    fake.fail_at = calls_of(FAKE_READ) + 1;
    fake.fail_count = 5;
    fake.fail_error = ECHILD;
    fake.before_call = take_time_in_reads;
    bench_run(100);
    assert_int_equal(reading_of(id, 0).state, STATE_EXACT);
    assert_true(reading_of(id, 0).running_ns >= 100 * NS_PER_MS);
    assert_int_equal(reading_of(id, 0).enabled_ns, reading_of(id, 0).running_ns);
}

static void note_fork(struct tasks *tasks, uint32_t parent, uint32_t child, uint64_t time_ns)
{
    const struct {
        struct fork_record fork;
        uint64_t time_ns;
        struct record_trailer trailer;
    } record = {{{PERF_RECORD_FORK, 0, sizeof record}, child, parent, child, parent},
                time_ns,
                {{parent, parent}, time_ns}};
    tasks_note(tasks, &record.fork.header);
    tasks_apply_notes(tasks);
}

static void a_pid_that_is_used_again_leaves_the_target_although_its_exit_was_lost(void **state)
{
    struct tasks tasks = {.only_descendants = true};
    tasks_add(&tasks, 100, 100);
    note_fork(&tasks, 100, 101, 1000);
    assert_non_null(tasks_find(&tasks, 101));
    note_fork(&tasks, 7, 101, 2000);
    assert_null(tasks_find(&tasks, 101));
    struct pids processes = {0};
    tasks_list_processes(&tasks, &processes);
    assert_false(pids_have(&processes, 101));
    vec_free(&processes);
    tasks_free(&tasks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        counting_test(a_users_process_takes_a_place_and_leaves_it_after_its_last_counts),
        counting_test(processes_beyond_the_places_are_gathered),
        counting_test(a_counter_added_later_takes_in_new_children_but_not_old_ones),
        counting_test(a_group_that_was_half_open_at_a_fork_is_opened_again),
        counting_test(a_task_born_during_the_opens_is_opened_too),
        counting_test(a_command_is_open_before_its_release_and_its_end_is_the_last_frame),
        counting_test(a_slow_handover_on_many_tasks_is_not_called_exact),
        counting_test(waiting_for_a_fork_is_not_taken_for_multiplexing),
        cmocka_unit_test(a_pid_that_is_used_again_leaves_the_target_although_its_exit_was_lost),
        counting_test(an_abandoned_command_never_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
