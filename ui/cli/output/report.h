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

/* The same for a frame that is the sum of those before it. */
const struct strbuf *report_sum(struct report *report);

/* For -r. The report goes on with the next run's session. */
void report_follow(struct report *report, const struct session *session);

/* Takes the session's latest frame as one run's total. The text of their means has the rows of
 * the session that is followed, whether or not its run was added. */
void report_add_run(struct report *report);
const struct strbuf *report_means(struct report *report);

/* Takes NULL. */
void report_close(struct report *report);

/* Says why each watch that cannot count cannot, and returns how many can. */
size_t report_idle_watches(const struct selection *selection);

#endif
