/* One line of the self-test: what was expected, what was counted, and the verdict. */
#ifndef PMTOP_SELFTEST_CHECK_H
#define PMTOP_SELFTEST_CHECK_H

#include "machine/machine.h"

enum check_result {
    CHECK_PASSED,
    CHECK_FAILED,
    CHECK_SKIPPED,
};

/* A number that is not known is NaN, as all are in a check that was skipped. */
struct check {
    const char *name;
    bool is_hardware;
    const struct pmu *core_type; /* on a hybrid CPU; else NULL */

    enum check_result result;
    const char *unit; /* NULL for a plain count */
    double got, expected;
    double low, high;    /* it passes from one to the other */
    double tolerance;    /* where those are just that share of `expected` away from it; else 0 */
    bool may_be_chance;  /* a busy machine can spoil it, so a failure is tried again */
    struct error reason; /* cause and fix, unless it passed */
};

/* "passed" */
const char *check_result_name(enum check_result result);

/* These set the result. `got` is set before. */
void check_skip(struct check *check, const char *reason);
void check_range(struct check *check, const struct machine *machine, double low, double high);
void check_near(struct check *check, const struct machine *machine, double expected,
                double tolerance);

/* Fails it for that symptom, and adds the likely cause and what to do. */
void check_fail(struct check *check, const struct machine *machine, const char *symptom);

#endif
