/* One row of `perf stat`, and the fields that its layouts share. */
#ifndef PMTOP_RECORD_PERF_STAT_ROW_H
#define PMTOP_RECORD_PERF_STAT_ROW_H

#include "base/error.h"
#include "base/strbuf.h"
#include "stats/frame.h"

#define PERF_DIGITS "0123456789"

enum {
    PERF_SEPARATOR_SIZE = 9
};

/* What the rows so far have shown. A zeroed one knows nothing. */
struct perf_dialect {
    char separator[PERF_SEPARATOR_SIZE];
    uint64_t time_ns;   /* of the latest row */
    struct strbuf copy; /* the row's strings point here */
};

struct perf_row {
    bool is_json;
    bool follows_text; /* the command's, which had not ended its line */
    bool has_time;
    uint64_t time_ns;
    enum aggr_kind kind; /* AGGR_PROCESS for a thread */
    const char *scope;   /* "CPU3" or "3", "S0-D0-C1", "bash-4242"; "" for all */
    int cpu_count;

    enum state state; /* exact, not counted or unsupported */
    uint64_t whole;   /* the value */
    uint32_t millionths;
    bool is_real; /* perf scales this event, so it may have a fraction in any row */

    const char *unit, *event, *cgroup; /* "" where absent */
    uint64_t running_ns;
    bool is_untimed; /* the row does not give that */
    double coverage;
    bool is_partial; /* pmtop wrote it, and left the percentage out */
};

/* A row before anything has been read into it. */
extern const struct perf_row perf_row_blank;

enum perf_line {
    PERF_ROW,
    PERF_NOTHING,  /* a comment, a summary, a metric of perf's */
    PERF_FOREIGN,  /* not perf's: a message, or the command's own output */
    PERF_COVERAGE, /* the percentage of the row before, in a line of its own */
    PERF_WRONG,    /* like a row, but with the error */
};

/* perf gives the time that a counter ran and its share, from which this follows. */
uint64_t perf_row_enabled_ns(const struct perf_row *row);

bool perf_is_digits(const char *text);

/* The length of the time, with perf's nine decimals, that `text` starts with; or 0. */
size_t perf_time_length(const char *text);

/* These set their members of the row, or return false. */
bool perf_parse_time(const char *text, struct perf_row *row);
bool perf_parse_value(const char *text, struct perf_row *row);
bool perf_parse_percent(const char *text, struct perf_row *row);

/* What a label names; AGGR_ANYWHERE for text that is no label. */
enum aggr_kind perf_scope_kind(const char *scope);

#endif
