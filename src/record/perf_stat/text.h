/* Which lines of a log in perf stat's default layout are perf's rows.
 *
 * Such a row is little more than a number and a word, which a command may print too. So the start
 * of the file is surveyed before it is read. Without -I, rows count only between perf's heading and
 * its "seconds time elapsed". With -I they start with perf's time. Either way a row has to be
 * padded as the others are, though a paste may have lost the padding of them all. */
#ifndef PMTOP_RECORD_PERF_STAT_TEXT_H
#define PMTOP_RECORD_PERF_STAT_TEXT_H

#include "record/perf_stat/row.h"

/* What the rows of one part of a log, its intervals or its totals, have in common. */
struct perf_text_style {
    uint64_t first_line;  /* of the rows; 0 if there are none */
    char first_event[64]; /* perhaps cut short */
    char decimal_mark;
    bool has_unit_gaps, has_old_rows, has_comments;
    uint64_t padded_rows; /* those that end in blanks */
};

/* A zeroed one has seen nothing. Line numbers are 0 for what has not come. */
struct perf_text {
    struct perf_text_style intervals, totals;
    uint64_t header_line; /* above the intervals */
    uint64_t heading_line, footer_line;
    uint64_t blank_line; /* the first after a row of the totals */
    uint64_t other_line; /* the first that is not perf's */
    uint64_t time_ns, interval_count;
    bool is_heading_open; /* the command in it goes on in the next line */

    bool follows_row;   /* a percentage by itself would belong to the latest row */
    bool continues_row; /* no blank line has come since a row with a comment, which mail may wrap */
    bool is_in_summary; /* of the intervals */
    bool is_bracket_open; /* at the end of the latest line, where the percentage may stand */
    uint64_t elapsed_ns;  /* from the footer */
    struct strbuf plain;  /* the latest line */
    struct strbuf copy;   /* the row's strings point here */
};

/* Takes the file's lines from its first, until it returns false: then more would tell nothing. */
bool perf_text_survey(struct perf_text *text, const char *line, uint64_t number);

/* After the survey: whether the file is in this layout. */
bool perf_text_is_found(const struct perf_text *text);

/* Whether the line is one that only this layout has. */
bool perf_text_is_landmark(const char *line);

/* After the survey, for any line. PERF_COVERAGE sets only the coverage of `row`. */
enum perf_line perf_text_read(struct perf_text *text, const char *line, uint64_t number,
                              struct perf_row *row, struct error *err);

void perf_text_free(struct perf_text *text);

#endif
