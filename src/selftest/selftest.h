/* Whether this machine's counters tell the truth: workloads with known answers, counted as any
 * process would be. docs/accuracy.md gives each check's workload and tolerance. */
#ifndef PMTOP_SELFTEST_SELFTEST_H
#define PMTOP_SELFTEST_SELFTEST_H

#include "machine/machine.h"
#include "session/catalogs.h"

enum check_result {
    CHECK_PASSED,
    CHECK_FAILED,
    CHECK_SKIPPED,
};

/* One line of the self-test. A number that is not known is NaN, as all are in a check that was
 * skipped. */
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

struct checks {
    VEC_OF(struct check);
};

/* Adds the software checks, then the hardware checks of each core type. It takes a second or two,
 * and forks, so no other thread may be running. The machine must outlive the list. */
void selftest_run(const struct machine *machine, struct catalogs *catalogs, struct checks *checks);

#endif
