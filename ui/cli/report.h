/* The printed rows of `stat` and `replay`: one write for each whole interval. */
#ifndef PMTOP_CLI_REPORT_H
#define PMTOP_CLI_REPORT_H

#include "cli/options.h"
#include "monitor/monitor.h"

struct report;

/* Refuses options that do not go together, before anything is touched. `recording` is a file that
 * -o must leave alone, or NULL. */
bool report_check(const struct options *options, const char *recording, struct error *err);

/* Opens -o, and writes nothing yet. Without `has_intervals` there will be one total. */
struct report *report_open(const struct options *options, struct monitor *monitor,
                           bool has_intervals, struct error *err);

enum report_result {
    REPORT_WRITTEN,
    REPORT_READER_GONE,
    REPORT_FAILED
};

/* Prints the monitor's latest frame. Says, once each, why a watch has no value. */
enum report_result report_frame(struct report *report, struct error *err);

/* Takes NULL. False when the last of the output could not be written. */
bool report_close(struct report *report, struct error *err);

/* Says why each watch that cannot count cannot, and returns how many can. */
size_t report_idle_watches(const struct selection *selection);

enum group_by report_grouping(enum row_split split);

#endif
