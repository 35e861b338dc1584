/* Counts one workload the way that `stat` counts a process: by name, through the catalog and the
 * session. Nothing else in the self-test touches a session. */
#ifndef PMTOP_SELFTEST_MEASURE_H
#define PMTOP_SELFTEST_MEASURE_H

#include "selftest/workload.h"
#include "session/catalogs.h"

/* What to count: an event, or else metrics. */
struct measure_request {
    const struct machine *machine;
    struct catalogs *catalogs;
    const struct pmu *core_type; /* on a hybrid CPU, where to run and to count; else NULL */
    enum workload_kind workload;
    unsigned amount;

    const char *event;
    struct entry_list metrics;

    /* Counts it so many times at once, each with a session of its own, since one session would
     * share a single counter among them. 0 means once. */
    unsigned copies;

    /* Counts all that this user may, as the Processes view does, and takes the workload's row. */
    bool attributed;
};

struct measured {
    enum state state; /* one with a value, or STATE_UNDEFINED */
    double value;     /* in the event's unit; a metric in percent */
    double coverage;
};

struct measurement {
    struct work_done usage;

    /* One for each metric, or for each copy that had a turn on a counter. Never empty. */
    VEC(struct measured) values;

    /* With `attributed`: the count of everything, the sum of all rows, and the unattributed row. */
    double total, sum_of_rows, unattributed;
};

/* False, with the cause and the fix and nothing to free, when it cannot be counted here. */
bool measure(const struct measure_request *request, struct measurement *measurement,
             struct error *err);
void measurement_free(struct measurement *measurement);

#endif
