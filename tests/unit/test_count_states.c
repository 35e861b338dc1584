/* What a reading says when the kernel refuses, fails or loses a CPU. */
#include <errno.h>

#include "support/counting.h"

enum {
    MILLION = 1000000
};

static void assert_state(uint32_t id, size_t aggr, enum state state, const char *reason)
{
    assert_string_equal(state_name(reading_of(id, aggr).state), state_name(state));
    assert_contains(column_of(id)->reason, reason);
}

static void every_errno_has_a_state_and_a_reason_and_spares_the_rest(void **state)
{
    static const struct {
        int error;
        enum state state;
        const char *reason;
    } cases[] = {
        {EACCES, STATE_NO_PERMISSION, "security module"},
        {EPERM, STATE_NO_PERMISSION, "seccomp"},
        {ENOSYS, STATE_NO_PERMISSION, "seccomp"},
        {ENOENT, STATE_UNSUPPORTED, "this CPU model"},
        {EINVAL, STATE_UNSUPPORTED, "encoding"},
        {EOPNOTSUPP, STATE_UNSUPPORTED, "encoding"},
        {ENODEV, STATE_UNSUPPORTED, "module"},
        {E2BIG, STATE_UNSUPPORTED, "newer kernel"},
        {ENODATA, STATE_UNSUPPORTED, "companion"},
        {ESRCH, STATE_NOT_COUNTED, "ended"},
        {EBADF, STATE_NOT_COUNTED, "cgroup"},
        {EMFILE, STATE_NOT_COUNTED, "descriptors are needed"},
        {ENFILE, STATE_NOT_COUNTED, "fs.file-max"},
        {EBUSY, STATE_NOT_COUNTED, "reserved"},
        {ENOSPC, STATE_NOT_COUNTED, "register"},
        {ENOMEM, STATE_NOT_COUNTED, "memory"},
        {EINTR, STATE_NOT_COUNTED, "Interrupted"},
        {EFAULT, STATE_NOT_COUNTED, "Bad address"},
        {EOVERFLOW, STATE_NOT_COUNTED, "too large"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bench_open(ZEN);
        fake_add_rule(PERF_TYPE_RAW, 1, 0)->error = cases[i].error;
        const uint32_t broken = bench_add(pmu_event(NULL, 1));
        const uint32_t sound = bench_add(pmu_event(NULL, 2));
        bench_start(COUNT_IN_CALLER);
        struct error reason;
        assert_int_equal(count_outcome(bench.counting, sound, &reason), STATE_AVAILABLE);
        assert_int_equal(count_outcome(bench.counting, broken, &reason), cases[i].state);
        bench_run(1000);
        assert_state(broken, 3, cases[i].state, cases[i].reason);
        assert_string_equal(column_of(broken)->reason, reason.text);
        assert_exact(sound, 3, MILLION);
        bench_close(state);
    }
}

static void fail_next(enum fake_call call, size_t skip, size_t count, int error)
{
    fake.fail_at = calls_of(call) + skip + 1;
    fake.fail_call = call;
    fake.fail_count = count;
    fake.fail_error = error;
}

/* Returns whether the failure came to pass. */
static bool count_with_a_failure(enum fake_call call, size_t skip, int error, bool owners)
{
    bench_open("'machine': 'zen5', 'cpus': 2");
    const uint32_t ids[] = {bench_add(pmu_event(NULL, 1)), bench_add(pmu_event(NULL, 2)),
                            bench_add(tracepoint_event(1)), bench_add(tracepoint_event(2))};
    count_set_attribution(bench.counting, owners);
    fail_next(call, skip, 1, error);
    bench_start(COUNT_IN_CALLER);
    for (int tick = 0; tick < 3; tick++) {
        bench_run(1000);
        for (size_t i = 0; i < 2 * COUNT_OF(ids); i++) {
            if (reading_of(ids[i / 2], i % 2).state == STATE_EXACT)
                assert_exact(ids[i / 2], i % 2, i < 4 ? MILLION : 1000);
            else
                assert_non_null(column_of(ids[i / 2])->reason);
        }
    }
    const bool happened = calls_of(call) >= fake.fail_at;
    bench_close(NULL);
    return happened;
}

static void no_failure_of_any_one_call_gives_a_false_number_or_a_leak(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        for (enum fake_call call = FAKE_OPEN; call < FAKE_CALL_KINDS; call++) {
            for (size_t skip = 0;
                 count_with_a_failure(call, skip, variant & 1 ? EINVAL : ENOMEM, variant & 2);
                 skip++)
                continue;
        }
    }
}

static void interruptions_and_forks_are_retried(void **state)
{
    bench_open(ZEN);
    const uint32_t id = bench_add(tracepoint_event(1));
    fail_next(FAKE_OPEN, 1, 3, EINTR);
    bench_start(COUNT_IN_CALLER);
    fail_next(FAKE_READ, 0, 8, ECHILD);
    bench_run(1000);
    assert_exact(id, 0, 1000);
}

static void after_a_failed_read_the_counts_come_late_and_say_so(void **state)
{
    bench_open(ZEN);
    const uint32_t id = bench_add(tracepoint_event(1));
    bench_start(COUNT_IN_CALLER);
    fail_next(FAKE_READ, 0, 1, EIO);
    bench_run(1000);
    assert_state(id, 0, STATE_NOT_COUNTED, "could not read");
    bench_run(1000);
    assert_state(id, 0, STATE_PARTIAL, "could not read");
    assert_int_equal(reading_of(id, 0).count, 2000);
}

static void a_cpu_that_goes_keeps_what_it_counted_and_counts_again(void **state)
{
    bench_open(ZEN);
    const uint32_t ids[] = {bench_add(pmu_event(NULL, 1)), bench_add(tracepoint_event(1))};
    bench_start(COUNT_IN_CALLER);
    fake_advance(500 * NS_PER_MS);
    fake_set_online(2, false);
    bench_run(500);
    assert_state(ids[0], 2, STATE_PARTIAL, "offline");
    assert_int_equal(reading_of(ids[0], 2).count, MILLION / 2);
    assert_int_equal(reading_of(ids[1], 2).count, 500);
    const uint32_t late = bench_add(tracepoint_event(2));
    count_commit(bench.counting);
    fake_set_online(2, true);
    bench_run(1000);
    assert_state(ids[1], 2, STATE_OFFLINE, "offline");
    assert_state(late, 2, STATE_OFFLINE, "offline");
    bench_run(1000);
    assert_state(ids[0], 2, STATE_PARTIAL, "offline");
    bench_run(1000);
    assert_exact(ids[0], 2, MILLION);
    assert_exact(late, 2, 1000);
}

static void a_quick_off_and_on_is_never_exact(void **state)
{
    bench_open(ZEN);
    const uint32_t id = bench_add(pmu_event(NULL, 1));
    bench_start(COUNT_IN_CALLER);
    fake_advance(999 * NS_PER_MS);
    fake_set_online(1, false);
    fake_set_online(1, true);
    bench_run(1);
    assert_state(id, 1, STATE_PARTIAL, "offline");
    assert_exact(id, 0, MILLION);
    bench_run(1000);
    bench_run(1000);
    assert_exact(id, 1, MILLION);
}

static void a_hybrid_cpu_that_was_offline_at_the_start_finds_its_pmu(void **state)
{
    bench_open(HYBRID ", 'files': {'/sys/devices/system/cpu/online': '0-2'}");
    /* x86 lists only online CPUs. */
    const struct pmu *listed = machine_core_pmu_of_cpu(bench.machine, 3);
    struct cpuset gone = {0};
    cpuset_add(&gone, 3);
    cpuset_subtract(&bench.machine->pmus.items[listed - bench.machine->pmus.items].cpus, &gone);
    const uint32_t atom = bench_add(pmu_event("cpu_atom", 1));
    const uint32_t core = bench_add(pmu_event("cpu_core", 1));
    bench_start(COUNT_IN_CALLER);
    fake_set_online(3, true);
    bench_run(1000);
    assert_state(atom, 3, STATE_OFFLINE, "offline");
    bench_run(1000);
    bench_run(1000);
    assert_exact(atom, 3, MILLION);
    assert_int_equal(reading_of(core, 3).state, STATE_ABSENT);
}

static void a_cycle_counter_that_stays_at_0_is_suspect(void **state)
{
    bench_open(ZEN ", 'events': [{'cpu': 1, 'rate': 0}]");
    const uint32_t generic = bench_add(generic_event(NULL, PERF_COUNT_HW_CPU_CYCLES));
    const uint32_t raw = bench_add(pmu_event(NULL, 0x76));
    const uint32_t other = bench_add(pmu_event(NULL, 1));
    struct event *user = generic_event(NULL, PERF_COUNT_HW_CPU_CYCLES);
    user->mode = MODE_USER;
    user->parts.items[0].encoding.exclude_kernel = true;
    const uint32_t idle = bench_add(user);
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_state(generic, 1, STATE_SUSPECT, "hypervisor");
    assert_state(raw, 1, STATE_SUSPECT, "hypervisor");
    assert_exact(generic, 0, 2000000000);
    assert_exact(other, 1, 0);
    assert_exact(idle, 1, 0);
}

static void for_a_task_only_while_it_runs(void **state)
{
    bench_open(ZEN ", 'allow': 'user', 'events': [{'type': 0, 'rate': 0}]");
    bench_aim(TARGET_PROCESSES, false);
    const uint32_t id = bench_add(generic_event(NULL, PERF_COUNT_HW_CPU_CYCLES));
    bench_start(COUNT_IN_CALLER);
    fake_move_tasks(FAKE_ANY);
    bench_run(1000);
    assert_exact(id, 0, 0);
    fake_move_tasks(0);
    bench_run(1000);
    assert_state(id, 0, STATE_SUSPECT, "hypervisor");
}

static void in_user_mode_what_would_read_0_has_no_permission(void **state)
{
    bench_open(ZEN ", 'allow': 'user', 'files': {" DEVICE("msr/type") ": '42'}");
    bench_aim(TARGET_PROCESSES, false);
    const uint32_t counted = bench_add(pmu_event(NULL, 1));
    const uint32_t clock = bench_add(software_event(PERF_COUNT_SW_TASK_CLOCK));
    struct event *in_kernel = tracepoint_event(1);
    in_kernel->kernel_only = true;
    const uint32_t refused[] = {bench_add(software_event(PERF_COUNT_SW_CONTEXT_SWITCHES)),
                                bench_add(in_kernel), bench_add(pmu_event("msr", 0))};
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_true(reading_of(counted, 0).count >= MILLION);
    assert_int_equal(column_of(counted)->mode, MODE_USER);
    assert_int_equal(column_of(clock)->mode, MODE_ALL);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_state(refused[i], 0, STATE_NO_PERMISSION, "sysctl kernel.perf_event_paranoid");
}

static void rights_that_shrink_after_the_start_narrow_new_counters(void **state)
{
    bench_open(ZEN);
    bench_aim(TARGET_PROCESSES, false);
    fake.rights = FAKE_ALLOW_USER_MODE;
    const uint32_t faults = bench_add(software_event(PERF_COUNT_SW_PAGE_FAULTS));
    const uint32_t switches = bench_add(software_event(PERF_COUNT_SW_CONTEXT_SWITCHES));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_int_equal(column_of(faults)->mode, MODE_USER);
    assert_int_equal(reading_of(switches, 0).state, STATE_NO_PERMISSION);
}

static void a_target_that_is_not_allowed_is_refused_with_the_fix(void **state)
{
    bench_open(ZEN ", 'allow': 'nothing'");
    for (enum target_kind kind = TARGET_CPUS; kind <= TARGET_USER; kind++) {
        struct error error;
        assert_null(count_create(bench.machine, &(struct target){.kind = kind}, 10, &error));
        assert_contains(error.text, "sysctl kernel.perf_event_paranoid");
    }
}

/* Ice Lake under KVM, which offers three fixed counters and so none for slots. */
static void a_guest_that_lists_slots_and_refuses_it_names_the_hypervisor(void **state)
{
    bench_open("'machine': {'arch': 'x86_64', 'files': {" DEVICE(
        "cpu/type") ": '4'}, 'cpuid': {"
                    "'0x0': ['0x1b', '0x756e6547', '0x6c65746e', '0x49656e69'], "
                    "'0x1': ['0x606a6', 0, '0x80000000', 0], '0xa': ['0x08300802', 0, 0, "
                    "'0x8603']}}, "
                    "'cpus': 1");
    const uint32_t retiring = bench_add(pmu_event(NULL, 0x8000));
    uint32_t ids[2];
    bench_add_together(pmu_event(NULL, 0x8100), pmu_event(NULL, 0x100d), ids);
    bench_start(COUNT_IN_CALLER);
    const uint32_t slots = bench_add(pmu_event(NULL, 0x400));
    count_commit(bench.counting);
    bench_run(1000);
    assert_state(retiring, 0, STATE_UNSUPPORTED, "hypervisor");
    assert_state(slots, 0, STATE_UNSUPPORTED, "hypervisor");
    assert_exact(ids[1], 0, MILLION);
}

#define PARTITION                                                     \
    "'machine': 'z15', 'cpus': 2, 'files': {'/proc/service_levels': " \
    "'CPU-MF: Counter facility: version=3.6 authorization=0007'}"

static void s390_names_its_own_causes(void **state)
{
    bench_open(PARTITION);
    const uint32_t crypto = bench_add(pmu_event(NULL, 64));
    const uint32_t gap = bench_add(pmu_event(NULL, 300));
    const uint32_t generic = bench_add(generic_event(NULL, PERF_COUNT_HW_CACHE_MISSES));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_state(crypto, 0, STATE_NOT_AUTHORIZED, "activation profile");
    assert_state(gap, 0, STATE_UNSUPPORTED, "encoding");
    assert_state(generic, 0, STATE_UNSUPPORTED, "this CPU model");
}

static void s390_has_only_cycles_and_instructions_in_user_mode(void **state)
{
    bench_open(PARTITION ", 'allow': 'user'");
    bench_aim(TARGET_PROCESSES, false);
    const uint32_t cycles = bench_add(generic_event(NULL, PERF_COUNT_HW_CPU_CYCLES));
    const uint32_t other = bench_add(pmu_event(NULL, 2));
    bench_start(COUNT_IN_CALLER);
    bench_run(1000);
    assert_true(reading_of(cycles, 0).count > 0);
    assert_state(other, 0, STATE_NO_PERMISSION, "cannot leave out kernel mode");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        counting_test(every_errno_has_a_state_and_a_reason_and_spares_the_rest),
        counting_test(no_failure_of_any_one_call_gives_a_false_number_or_a_leak),
        counting_test(interruptions_and_forks_are_retried),
        counting_test(after_a_failed_read_the_counts_come_late_and_say_so),
        counting_test(a_cpu_that_goes_keeps_what_it_counted_and_counts_again),
        counting_test(a_quick_off_and_on_is_never_exact),
        counting_test(a_hybrid_cpu_that_was_offline_at_the_start_finds_its_pmu),
        counting_test(a_cycle_counter_that_stays_at_0_is_suspect),
        counting_test(for_a_task_only_while_it_runs),
        counting_test(in_user_mode_what_would_read_0_has_no_permission),
        counting_test(rights_that_shrink_after_the_start_narrow_new_counters),
        counting_test(a_target_that_is_not_allowed_is_refused_with_the_fix),
        counting_test(a_guest_that_lists_slots_and_refuses_it_names_the_hypervisor),
        counting_test(s390_names_its_own_causes),
        counting_test(s390_has_only_cycles_and_instructions_in_user_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
