/* The printed rows of `stat` and `replay`, as one text for each whole interval. */
#ifndef PMTOP_CLI_OUTPUT_REPORT_H
#define PMTOP_CLI_OUTPUT_REPORT_H

#include "cli/options/options.h"
#include "session/session.h"

struct report;

/* Refuses options that do not go together. */
bool report_check(const struct options *options, struct error *err);

/* Refuses a --sort that is not in the selection. */
bool report_check_sort(const struct options *options, const struct selection *selection,
                       struct error *err);

/* Whether each interval's text takes the place of the last in a file, rather than following it. */
bool report_replaces_file(const struct options *options);

/* Without `has_intervals` there will be one total. */
struct report *report_open(const struct options *options, const struct session *session,
                           bool has_intervals);

/* The text of the session's latest frame, which lasts until the next call. Says, once each, why a
 * watch has no value. */
const struct strbuf *report_frame(struct report *report);

/* Takes NULL. */
void report_close(struct report *report);

/* Says why each watch that cannot count cannot, and returns how many can. */
size_t report_idle_watches(const struct selection *selection);

enum group_by report_grouping(enum row_split split);

#endif
