/* Whether this machine's counters tell the truth: workloads with known answers, counted as any
 * process would be. docs/selftest.md gives each check's workload and tolerance. */
#ifndef PMTOP_SELFTEST_SELFTEST_H
#define PMTOP_SELFTEST_SELFTEST_H

#include "selftest/check.h"
#include "session/catalogs.h"

struct checks {
    VEC_OF(struct check);
};

/* Adds the software checks, then the hardware checks of each core type. It takes a second or two,
 * and forks, so no other thread may be running. The machine must outlive the list. */
void selftest_run(const struct machine *machine, struct catalogs *catalogs, struct checks *checks);

#endif
