/* The self-test on a fake kernel that tells the truth, and then each lie in turn.
 *
 * The fake counts by time and knows nothing of what a process does. So this file defines the
 * functions of selftest/workload.h, which the linker takes in place of the real ones: their
 * workload is to let as much of the fake's time pass as the work would take at its true rates. */
#include <math.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/text.h"
#include "selftest/selftest.h"
#include "selftest/workload.h"
#include "support/counting.h"

#define FAULT_RATE 5000.0
#define SWITCH_RATE 2000.0
#define INSTRUCTION_RATE 3e9
#define ROUND_RATE (INSTRUCTION_RATE / 2)

/* Zen 5 has 8 slots a cycle, and so 16e9 a second. Gracemont has 5. */
#define ZEN_FRONTEND 0x1000001a0
#define ZEN_BACKEND 0x100001ea0
#define ZEN_SMT 0x1000060a0
#define ZEN_DISPATCHED 0x7aa
#define ZEN_RETIRED 0xc1
#define ZEN_CYCLES 0x76
#define GRACEMONT_FRONTEND 0x71
#define GRACEMONT_BACKEND 0x74
#define GRACEMONT_RETIRING 0xc2

static struct {
    struct workload workload;
    struct work_done usage;
    pid_t credited;     /* the task that the kernel's records name; 0 for the right one */
    double stolen;      /* the share of the time that a hypervisor takes */
    unsigned loops_off; /* so many of the coming long loops do only half their rounds */
} work;

static struct checks checks;

bool worker_start(struct worker *worker, const struct workload *workload, struct error *err)
{
    work.workload = *workload;
    *worker = (struct worker){.pid = getpid(), .fd = eventfd(0, EFD_CLOEXEC)};
    return true;
}

void worker_release(const struct worker *worker)
{
    const double per_second[] = {
        [WORKLOAD_TOUCH_PAGES] = FAULT_RATE, [WORKLOAD_SLEEP] = SWITCH_RATE, [WORKLOAD_LOOP] = 1e3};
    const double seconds = work.workload.amount / per_second[work.workload.kind];
    work.usage = (struct work_done){.faults = (uint64_t)llround(seconds * FAULT_RATE),
                                    .switches = (uint64_t)llround(seconds * SWITCH_RATE),
                                    .rounds = (uint64_t)llround(seconds * ROUND_RATE),
                                    .cpu_ns = (uint64_t)(seconds * 1e9 * (1 - work.stolen)),
                                    .scheduled_ns = (uint64_t)(seconds * 1e9)};
    if (work.loops_off && work.workload.kind == WORKLOAD_LOOP && seconds > 0.2) {
        work.loops_off--;
        work.usage.rounds /= 2;
    }

    const int cpu = work.workload.cpus ? cpuset_next(work.workload.cpus, -1) : 0;
    const pid_t named = work.credited ? work.credited : worker->pid;
    /* Only the main thread works: an emulator or a sanitizer adds another. */
    fake_move_tasks(FAKE_ANY);
    fake_move_task(worker->pid, cpu);
    fake_switch(cpu, 0, named);
    fake_advance(work.usage.scheduled_ns);
    fake_switch(cpu, named, 0);
    fake_move_tasks(FAKE_ANY);
    eventfd_write(worker->fd, 1);
}

bool worker_wait(const struct worker *worker, struct work_done *usage, struct error *err)
{
    *usage = work.usage;
    return true;
}

void worker_stop(const struct worker *worker)
{
    close(worker->fd);
}

static void set_rate(const char *pmu, int64_t config, double rate)
{
    fake_add_rule(machine_find_pmu(bench.machine, pmu)->type, config, rate);
}

static void open_truthful(const char *script)
{
    bench_open(script);
    fake_add_rule(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, ROUND_RATE);
}

/* One CPU: the fake's others would count too, with no task to own that. */
static void open_truthful_zen(void)
{
    open_truthful("'machine': 'zen5', 'cpus': 1, 'threads': 1");
    set_rate("cpu", ZEN_FRONTEND, 3.2e9);
    set_rate("cpu", ZEN_BACKEND, 6.4e9);
    set_rate("cpu", ZEN_SMT, 1.6e9);
    set_rate("cpu", ZEN_DISPATCHED, 4.8e9);
    set_rate("cpu", ZEN_RETIRED, 4e9);
}

static void open_truthful_hybrid(void)
{
    open_truthful(HYBRID);
    set_rate("cpu_atom", GRACEMONT_FRONTEND, 2e9);
    set_rate("cpu_atom", GRACEMONT_BACKEND, 4e9);
    set_rate("cpu_atom", GRACEMONT_RETIRING, 3e9);
}

static int tidy(void **state)
{
    vec_free(&checks);
    memset(&work, 0, sizeof(work));
    return bench_close(state);
}

/* Runs it, and compares the checks that did not pass with a list such as "failed branches". */
static void expect(const char *wanted)
{
    const struct catalog_options options = {0};
    struct error err;
    struct catalogs *catalogs = catalogs_open(bench.machine, &options, &err);
    assert_non_null(catalogs);
    selftest_run(bench.machine, catalogs, &checks);
    catalogs_close(catalogs);

    struct strbuf found = {0};
    vec_each(check, &checks) {
        if (check->result == CHECK_PASSED)
            continue;
        strbuf_addf(&found, "%s%s %s", found.length ? ", " : "", check_result_name(check->result),
                    check->name);
        if (check->core_type)
            strbuf_addf(&found, " on %s", check->core_type->name);
    }
    vec_each(check, &checks) {
        if (!text_equal(strbuf_text(&found), wanted))
            print_message("%s: %g of %g %s\n", check->name, check->got, check->expected,
                          check->reason.text);
    }
    assert_string_equal(strbuf_text(&found), wanted);
    strbuf_free(&found);
}

/* The last of that name, which on a hybrid CPU is the last core type's. */
static const struct check *check_named(const char *name)
{
    const struct check *found = NULL;
    vec_each(check, &checks)
        found = text_equal(check->name, name) ? check : found;
    assert_non_null(found);
    return found;
}

static void the_truth_passes_every_check(void **state)
{
    open_truthful_zen();
    expect("");
    assert_int_equal(checks.count, 10);
    assert_float_equal(check_named("cycles")->got, 2, 0.001);
    assert_float_equal(check_named("top-down")->got, 100, 0.1);
}

static void each_core_type_has_its_own_checks(void **state)
{
    open_truthful_hybrid();
    expect("");
    assert_int_equal(checks.count, 16);
}

static void a_lie_on_one_core_type_fails_only_there(void **state)
{
    open_truthful_hybrid();
    set_rate("cpu_atom", GRACEMONT_BACKEND, 9e9);
    expect("failed top-down on cpu_atom");
}

static void s390_skips_what_it_lacks(void **state)
{
    open_truthful("'machine': 'z16', 'cpus': 2");
    set_rate("cpum_cf", 32, 2e9);
    set_rate("cpum_cf", 33, INSTRUCTION_RATE);
    expect("skipped branches, skipped multiplexing, skipped top-down");
    assert_contains(check_named("multiplexing")->reason.text, "every event at once");
}

static void zeroed_instructions_fail(void **state)
{
    open_truthful_zen();
    fake_add_rule(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0);
    expect("failed instructions, skipped multiplexing, failed hardware-attribution");
    assert_contains(check_named("instructions")->reason.text, "counts nothing");
}

static void doubled_instructions_fail(void **state)
{
    open_truthful_zen();
    fake_add_rule(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 2 * INSTRUCTION_RATE);
    expect("failed instructions, failed hardware-attribution");
    assert_contains(check_named("instructions")->reason.text, "too high");
}

static void branches_that_are_two_percent_short_fail(void **state)
{
    open_truthful_zen();
    fake_add_rule(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0.98 * ROUND_RATE);
    expect("failed branches");
}

static void a_filtered_event_in_a_guest_names_the_hypervisor(void **state)
{
    open_truthful_zen();
    bench.machine->under_hypervisor = true;
    fake_add_rule(PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0);
    expect("failed branches");
    assert_contains(check_named("branches")->reason.text, "hypervisor");
}

static void stuck_cycles_fail(void **state)
{
    open_truthful_zen();
    fake_add_rule(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0);
    set_rate("cpu", ZEN_CYCLES, 0);
    expect("failed cycles, failed top-down");
    assert_contains(check_named("top-down")->reason.text, "divides by");
}

static void a_wrong_top_down_sum_fails(void **state)
{
    open_truthful_zen();
    set_rate("cpu", ZEN_BACKEND, 0);
    expect("failed top-down");
    assert_float_equal(check_named("top-down")->got, 60, 0.1);
}

static void filtered_events_fail_where_one_share_is_the_rest(void **state)
{
    open_truthful_hybrid();
    set_rate("cpu_atom", GRACEMONT_FRONTEND, 0);
    set_rate("cpu_atom", GRACEMONT_BACKEND, 0);
    set_rate("cpu_atom", GRACEMONT_RETIRING, 0);
    expect("failed top-down on cpu_atom");
}

static void wrong_software_counts_fail(void **state)
{
    open_truthful_zen();
    fake_add_rule(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 2 * FAULT_RATE);
    fake_add_rule(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 0);
    fake_add_rule(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 1.1e9);
    expect("failed page-faults, failed context-switches, failed task-clock, failed attribution");
}

static void counts_given_to_another_process_fail(void **state)
{
    open_truthful_zen();
    work.credited = 5000000;
    expect("failed attribution, failed hardware-attribution");
}

static void counts_that_nobody_got_are_no_failure(void **state)
{
    open_truthful_zen();
    work.credited = -1; /* a task that was reaped, and so has no id */
    expect("skipped attribution, skipped hardware-attribution");
}

static void an_estimate_fails_when_it_is_off_three_times(void **state)
{
    open_truthful_zen();
    work.loops_off = 3;
    expect("failed multiplexing");
}

static void an_estimate_that_is_off_twice_is_bad_luck(void **state)
{
    open_truthful_zen();
    work.loops_off = 2;
    expect("");
}

static void time_that_a_hypervisor_took_is_no_failure(void **state)
{
    open_truthful_zen();
    work.stolen = 0.4;
    expect("");
}

static void counters_that_another_program_holds_are_no_failure(void **state)
{
    open_truthful_zen();
    fake_set_held(6);
    expect("skipped cycles, skipped instructions, skipped branches, skipped multiplexing, "
           "skipped hardware-attribution, skipped top-down");
}

int main(void)
{
    /* No imported catalog is to change the top-down formulas. */
    setenv("XDG_DATA_HOME", "/nonexistent", 1);
    setenv("XDG_DATA_DIRS", "/nonexistent", 1);
#define TEST(name) cmocka_unit_test_teardown(name, tidy)
    const struct CMUnitTest tests[] = {
        TEST(the_truth_passes_every_check),
        TEST(each_core_type_has_its_own_checks),
        TEST(a_lie_on_one_core_type_fails_only_there),
        TEST(s390_skips_what_it_lacks),
        TEST(zeroed_instructions_fail),
        TEST(doubled_instructions_fail),
        TEST(branches_that_are_two_percent_short_fail),
        TEST(a_filtered_event_in_a_guest_names_the_hypervisor),
        TEST(stuck_cycles_fail),
        TEST(a_wrong_top_down_sum_fails),
        TEST(filtered_events_fail_where_one_share_is_the_rest),
        TEST(wrong_software_counts_fail),
        TEST(counts_given_to_another_process_fail),
        TEST(counts_that_nobody_got_are_no_failure),
        TEST(an_estimate_fails_when_it_is_off_three_times),
        TEST(an_estimate_that_is_off_twice_is_bad_luck),
        TEST(time_that_a_hypervisor_took_is_no_failure),
        TEST(counters_that_another_program_holds_are_no_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
