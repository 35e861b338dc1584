/* The shape of one line in perf stat's default layout, the one for people:
 *
 *     [time] [scope [cpus]] count [unit] event [cgroup] [# metric] [( +- spread% )] [(running%)]
 *
 * A command's output can have that shape too; text.h decides which lines are perf's. */
#ifndef PMTOP_RECORD_PERF_STAT_TEXT_LINE_H
#define PMTOP_RECORD_PERF_STAT_TEXT_LINE_H

#include "record/perf_stat/row.h"

struct perf_text_line {
    /* Its time and coverage hold for any line, and the rest if there is a `count`, which has not
     * been read into the row yet. */
    struct perf_row row;
    const char *count;    /* as written; NULL if the line has no row's shape */
    bool has_percent;     /* of the time that the counter ran */
    bool has_comment;     /* a metric of perf's own, after # */
    bool is_comment;      /* and nothing before it but the time and the scope */
    bool is_metric_group; /* or only the name of a group of metrics */
    bool has_unit_gap;    /* blanks stand where the unit would */
    bool ends_at_name;    /* not even a blank follows the event or its cgroup */
    char decimal_mark;    /* '.' or ',' where a number shows it; else 0 */
};

/* The line without its margin or a mail's quoting, with only ASCII between the digits of a number,
 * and only ' ' between words. It points into `copy`. */
const char *perf_text_line_plain(struct strbuf *copy, const char *line);

/* What a plain line has after a bracket that it leaves open, if that may be the start of a
 * percentage: "49.9" of "(49.9", or "" of "(". Else NULL. */
const char *perf_text_line_open_percent(const char *text);

/* Takes a plain line. The result's strings point into `copy`. */
struct perf_text_line perf_text_line_split(const char *text, struct strbuf *copy);

/* Reads the count into the row, in any locale's spelling. `decimal_mark` is the log's, or 0. False,
 * with the error, if the count is no number or could be two. */
bool perf_text_line_read_count(struct perf_text_line *line, char decimal_mark, struct error *err);

#endif
