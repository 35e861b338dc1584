#include "selftest/selftest.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "catalog/metrics/topdown.h"
#include "selftest/measure.h"

enum {
    PAGES = 10000,
    SLEEPS = 500,
    LOOP_MS = 80,

    /* The kernel moves on by one event a tick, which is 10 ms at most, and all need a turn. */
    MULTIPLEXED_LOOP_MS = 320,
    FEWEST_COPIES = 8,

    INSTRUCTIONS_PER_ROUND = 2,
    TRIES = 3,
};

/* Counting starts a little before the work and ends a little after it, and interrupts add some. */
static const double count_tolerance = 0.01;
static const double switch_tolerance = 0.02;
static const double clock_tolerance = 0.05;
static const double multiplexing_tolerance = 0.05;
static const double estimate_tolerance = 0.1;
static const double topdown_tolerance = 0.1;
static const double least_retiring_percent = 1;
static const double slowest_ghz = 0.1, fastest_ghz = 8;

/* User mode alone, so that the kernel's work is left out and an ordinary user may count it. */
static const char instructions[] = "instructions:u";

const char *check_result_name(enum check_result result)
{
    static const char *const names[] = {
        [CHECK_PASSED] = "passed", [CHECK_FAILED] = "failed", [CHECK_SKIPPED] = "skipped"};
    return names[result];
}

/* These four set the result. `got` is set before. */
static void check_skip(struct check *check, const char *reason)
{
    check->result = CHECK_SKIPPED;
    check->got = check->expected = check->low = check->high = NAN;
    error_set(&check->reason, "%s", reason);
}

static const char *advice(const struct check *check, const struct machine *machine)
{
    if (!check->is_hardware)
        return "perf and the scheduler's accounts disagree, which is a bug in the kernel or in "
               "pmtop; please report it";
    if (machine->under_hypervisor)
        return "the hypervisor probably filters events or shares the counters; give this machine "
               "a full virtual PMU, or count on the host";
    return "the firmware may be using the counters, or this is a bug in the kernel or in pmtop; "
           "please report it";
}

/* Fails it for that symptom, and adds the likely cause and what to do. */
static void check_fail(struct check *check, const struct machine *machine, const char *symptom)
{
    check->result = CHECK_FAILED;
    error_set(&check->reason, "%s: %s", symptom, advice(check, machine));
}

static void check_range(struct check *check, const struct machine *machine, double low, double high)
{
    check->low = low;
    check->high = high;
    if (check->got >= low && check->got <= high)
        check->result = CHECK_PASSED;
    else if (check->got == 0)
        check_fail(check, machine, "it counts nothing");
    else
        check_fail(check, machine, check->got < low ? "it reads too low" : "it reads too high");
}

static void check_near(struct check *check, const struct machine *machine, double expected,
                       double tolerance)
{
    check->expected = expected;
    check->tolerance = tolerance;
    check_range(check, machine, expected * (1 - tolerance), expected * (1 + tolerance));
}

/* Each judge_ function takes the measurement of one check. */

/* A count that had to share its counter with another program's is only an estimate. */
static void judge_count(struct check *check, const struct measure_request *request,
                        const struct measurement *measurement, uint64_t expected, double tolerance)
{
    const struct measured *count = measurement->values.items;
    check->got = count->value;
    check->may_be_chance = count->state == STATE_ESTIMATED;
    check_near(check, request->machine, (double)expected,
               check->may_be_chance ? estimate_tolerance : tolerance);
}

static void judge_faults(struct check *check, const struct measure_request *request,
                         const struct measurement *measurement)
{
    judge_count(check, request, measurement, measurement->usage.faults, count_tolerance);
}

static void judge_switches(struct check *check, const struct measure_request *request,
                           const struct measurement *measurement)
{
    judge_count(check, request, measurement, measurement->usage.switches, switch_tolerance);
    check->may_be_chance = true; /* it can be preempted just before and after the work */
}

/* task-clock runs on through interrupts and while a hypervisor has taken the CPU away. The
 * scheduler's CPU time may not, so that is only the lower bound. */
static void judge_clock(struct check *check, const struct measure_request *request,
                        const struct measurement *measurement)
{
    const double cpu_ms = (double)measurement->usage.cpu_ns / (double)NS_PER_MS;
    const double scheduled_ms = (double)measurement->usage.scheduled_ns / (double)NS_PER_MS;
    check->unit = "msec";
    check->got = measurement->values.items[0].value;
    check->expected = cpu_ms;
    check->may_be_chance = true; /* the CPU can be taken away just before and after the work */
    check_range(check, request->machine, cpu_ms * (1 - clock_tolerance),
                fmax(cpu_ms, scheduled_ms) * (1 + clock_tolerance));
}

/* The CPU's speed changes as it runs, so cycles have no known answer, only a possible one. */
static void judge_cycles(struct check *check, const struct measure_request *request,
                         const struct measurement *measurement)
{
    check->unit = "GHz";
    check->got = measurement->values.items[0].value / (double)measurement->usage.cpu_ns;
    check_range(check, request->machine, slowest_ghz, fastest_ghz);
}

static void judge_instructions(struct check *check, const struct measure_request *request,
                               const struct measurement *measurement)
{
    judge_count(check, request, measurement, measurement->usage.rounds * INSTRUCTIONS_PER_ROUND,
                count_tolerance);
}

static void judge_branches(struct check *check, const struct measure_request *request,
                           const struct measurement *measurement)
{
    judge_count(check, request, measurement, measurement->usage.rounds, count_tolerance);
}

/* The whole count of the loop's instructions, for each round. */
static bool count_whole(const struct measure_request *multiplexed, double *per_round,
                        struct error *err)
{
    struct measure_request request = *multiplexed;
    struct measurement measurement;
    request.copies = 0;
    request.amount = LOOP_MS;
    if (!measure(&request, &measurement, err))
        return false;
    const struct measured whole = measurement.values.items[0];
    *per_round = whole.value / (double)measurement.usage.rounds;
    measurement_free(&measurement);
    if (whole.state == STATE_ESTIMATED)
        return error_set(err, "another program uses the counters, so there is no whole count to "
                              "compare with; stop it and try again");
    return whole.value > 0 || error_set(err, "instructions read 0, so there is nothing to scale");
}

/* One copy's estimate is rightly off when the loop runs faster during its turn than outside it, as
 * happens on a busy machine. At every moment some copies are counting, though, so their mean by
 * the time that each counted is right whatever the loop's speed. */
static void judge_multiplexing(struct check *check, const struct measure_request *request,
                               const struct measurement *measurement)
{
    double sum = 0, weight = 0, per_round = 0;
    bool took_turns = measurement->values.count < request->copies;
    vec_each(copy, &measurement->values) {
        sum += copy->value * copy->coverage;
        weight += copy->coverage;
        took_turns |= copy->coverage < 1;
    }
    struct error err;
    if (!took_turns) {
        check_skip(check, "this PMU counted every event at once, so none was multiplexed");
    } else if (!count_whole(request, &per_round, &err)) {
        check_skip(check, err.text);
    } else {
        check->got = sum / weight;
        check->may_be_chance = true;
        check_near(check, request->machine, per_round * (double)measurement->usage.rounds,
                   multiplexing_tolerance);
    }
}

/* The workload's row must hold what it did, and all rows together what was counted. */
static void judge_attribution(struct check *check, const struct measure_request *request,
                              const struct measurement *measurement)
{
    if (check->is_hardware)
        judge_instructions(check, request, measurement);
    else
        judge_faults(check, request, measurement);
    check->may_be_chance = true;

    if (fabs(measurement->sum_of_rows - measurement->total) >
        measurement->total * count_tolerance) {
        check->got = measurement->sum_of_rows;
        check_near(check, request->machine, measurement->total, count_tolerance);
        check_fail(check, request->machine, "the processes' rows do not add up to the total");
    } else if (check->got < check->low && check->got + measurement->unattributed >= check->low) {
        check_skip(check, "the workload's counts were unattributed, as happens with very many "
                          "processes or context switches; try again when the machine is quieter");
    }
}

/* Many CPUs' formulas make one share the rest of the others, so that the sum is 100% even when
 * every event reads 0. A loop that retires nothing gives that away. */
static void judge_topdown(struct check *check, const struct measure_request *request,
                          const struct measurement *measurement)
{
    bool retires = true, is_defined = true;
    double sum = 0;
    for (size_t i = 0; i < measurement->values.count; i++) {
        const struct measured *share = &measurement->values.items[i];
        sum += share->value;
        is_defined &= share->state != STATE_UNDEFINED;
        check->may_be_chance |= share->state == STATE_ESTIMATED;
        if (strcasestr(request->metrics.items[i]->definition.name, "retir"))
            retires = share->value >= least_retiring_percent;
    }
    check->unit = "%";
    check->got = is_defined ? sum : NAN;
    check_near(check, request->machine, 100, topdown_tolerance);
    if (!is_defined)
        check_fail(check, request->machine, "the cycles or slots that it divides by read 0");
    else if (check->result == CHECK_PASSED && !retires)
        check_fail(check, request->machine, "by these shares the loop retired next to nothing");
}

/* These complete a request, or say why the check cannot run. */

static bool need_known_loop(struct measure_request *request, struct error *err)
{
    (void)request;
    return WORKLOAD_LOOP_IS_KNOWN ||
           error_set(err, "pmtop has a loop of known length only for x86-64, arm64 and s390x");
}

static bool ask_for_copies(struct measure_request *request, struct error *err)
{
    (void)err;
    const struct pmu *pmu =
        request->core_type ? request->core_type : machine_core_pmu(request->machine, 0);
    const unsigned twice_the_counters = 2 * (pmu->general_counters + pmu->fixed_counters);
    request->copies = twice_the_counters > FEWEST_COPIES ? twice_the_counters : FEWEST_COPIES;
    return true;
}

/* The first level of the tree that the Top-down view shows. */
static bool ask_for_topdown(struct measure_request *request, struct error *err)
{
    const struct catalog *catalog = catalogs_full(request->catalogs);
    struct topdown_forest forest;
    topdown_build(catalog, &forest);
    vec_each(tree, &forest) {
        if (request->core_type && !text_equal(tree->core_type, request->core_type->name))
            continue;
        vec_each(node, &tree->nodes) {
            if (node->depth == 0)
                vec_push(&request->metrics, node->entry);
        }
    }
    topdown_free(&forest);
    const char *hint = catalog_hint(catalog);
    return request->metrics.count ||
           error_set(err, "no top-down metrics are known for this CPU%s%s", hint ? ". " : "",
                     hint ? hint : "");
}

struct check_spec {
    const char *name, *event;
    enum workload_kind workload;
    unsigned amount;
    bool attributed;
    bool (*prepare)(struct measure_request *request, struct error *err); /* or NULL */
    void (*judge)(struct check *check, const struct measure_request *request,
                  const struct measurement *measurement);
};

static const struct check_spec software_checks[] = {
    {"page-faults", "page-faults", WORKLOAD_TOUCH_PAGES, PAGES, .judge = judge_faults},
    {"context-switches", "context-switches", WORKLOAD_SLEEP, SLEEPS, .judge = judge_switches},
    {"task-clock", "task-clock", WORKLOAD_LOOP, LOOP_MS, .judge = judge_clock},
    {"attribution", "page-faults", WORKLOAD_TOUCH_PAGES, PAGES, .attributed = true,
     .judge = judge_attribution},
};

static const struct check_spec hardware_checks[] = {
    {"cycles", "cycles:u", WORKLOAD_LOOP, LOOP_MS, .judge = judge_cycles},
    {"instructions", instructions, WORKLOAD_LOOP, LOOP_MS, .prepare = need_known_loop,
     .judge = judge_instructions},
    {"branches", "branches:u", WORKLOAD_LOOP, LOOP_MS, .prepare = need_known_loop,
     .judge = judge_branches},
    {"multiplexing", instructions, WORKLOAD_LOOP, MULTIPLEXED_LOOP_MS, .prepare = ask_for_copies,
     .judge = judge_multiplexing},
    {"hardware-attribution", instructions, WORKLOAD_LOOP, LOOP_MS, .attributed = true,
     .prepare = need_known_loop, .judge = judge_attribution},
    {"top-down", NULL, WORKLOAD_LOOP, MULTIPLEXED_LOOP_MS, .prepare = ask_for_topdown,
     .judge = judge_topdown},
};

static struct check try_check(const struct check_spec *spec, struct measure_request request,
                              bool is_hardware)
{
    struct check check = {.name = spec->name,
                          .is_hardware = is_hardware,
                          .core_type = request.core_type,
                          .expected = NAN};
    request.event = spec->event;
    request.workload = spec->workload;
    request.amount = spec->amount;
    request.attributed = spec->attributed;

    struct measurement measurement;
    struct error err;
    if (is_hardware && request.machine->no_pmu_reason) {
        check_skip(&check, request.machine->no_pmu_reason);
    } else if ((spec->prepare && !spec->prepare(&request, &err)) ||
               !measure(&request, &measurement, &err)) {
        check_skip(&check, err.text);
    } else {
        spec->judge(&check, &request, &measurement);
        measurement_free(&measurement);
    }
    vec_free(&request.metrics);
    return check;
}

static struct check run_check(const struct check_spec *spec, const struct measure_request *request,
                              bool is_hardware)
{
    for (int tries = 1;; tries++) {
        const struct check check = try_check(spec, *request, is_hardware);
        if (check.result == CHECK_PASSED || !check.may_be_chance || tries == TRIES)
            return check;
    }
}

void selftest_run(const struct machine *machine, struct catalogs *catalogs, struct checks *checks)
{
    struct measure_request request = {.machine = machine, .catalogs = catalogs};
    for (size_t i = 0; i < COUNT_OF(software_checks); i++)
        vec_push(checks, run_check(&software_checks[i], &request, false));

    const bool is_hybrid = machine->core_pmu_count > 1;
    for (size_t type = 0; type < (is_hybrid ? machine->core_pmu_count : 1); type++) {
        request.core_type = is_hybrid ? machine_core_pmu(machine, type) : NULL;
        for (size_t i = 0; i < COUNT_OF(hardware_checks); i++)
            vec_push(checks, run_check(&hardware_checks[i], &request, true));
    }
}
