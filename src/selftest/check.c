#include "selftest/check.h"

#include <math.h>

const char *check_result_name(enum check_result result)
{
    static const char *const names[] = {
        [CHECK_PASSED] = "passed", [CHECK_FAILED] = "failed", [CHECK_SKIPPED] = "skipped"};
    return names[result];
}

void check_skip(struct check *check, const char *reason)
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

void check_fail(struct check *check, const struct machine *machine, const char *symptom)
{
    check->result = CHECK_FAILED;
    error_set(&check->reason, "%s: %s", symptom, advice(check, machine));
}

void check_range(struct check *check, const struct machine *machine, double low, double high)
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

void check_near(struct check *check, const struct machine *machine, double expected,
                double tolerance)
{
    check->expected = expected;
    check->tolerance = tolerance;
    check_range(check, machine, expected * (1 - tolerance), expected * (1 + tolerance));
}
