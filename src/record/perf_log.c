#include "record/perf_log.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/perf_table.h"

enum {
    LOG_LINE_LIMIT = MIB,
    FOREIGN_LINES_AT_START = 10000
};

struct perf_log {
    struct tape *tape;
    struct perf_dialect dialect;
    struct perf_table table;

    bool has_layout, has_time; /* as the first row shows */
    enum place_kind kind;
    uint64_t first_line;

    bool has_row; /* read, but not yet in the table */
    struct perf_row row;
    struct line_mark row_start;
    bool has_frame; /* the first, read but not yet handed out */
    bool cut;       /* the file stops within a row */
};

struct perf_log *perf_log_create(struct tape *tape, const struct topology *topology)
{
    struct perf_log *log = mem_alloc(sizeof(*log));
    log->tape = tape;
    log->table.topology = topology;
    return log;
}

void perf_log_free(struct perf_log *log)
{
    if (!log)
        return;
    strbuf_free(&log->dialect.copy);
    perf_table_free(&log->table);
    free(log);
}

static bool check_layout(struct perf_log *log, struct error *err)
{
    if (!log->has_layout) {
        log->has_layout = true;
        log->has_time = log->row.has_time;
        log->kind = log->row.kind;
        log->first_line = log->tape->lines.mark.number;
    }
    return (log->has_time == log->row.has_time && log->kind == log->row.kind) ||
           error_set(err,
                     "this row is laid out unlike the one in line %" PRIu64
                     "; keep each run of perf in a file of its own",
                     log->first_line);
}

static bool check_other_line(const struct perf_log *log, const char *line, struct error *err)
{
    if (log->has_layout && log->tape->lines.mark.number > log->first_line &&
        text_starts_with(line, "# started on"))
        return error_set(err, "another run of perf starts here; keep each in a file of its own");
    if (!log->has_layout && (strstr(line, "Performance counter stats for") ||
                             (*line == '#' && strstr(line, " counts ") && strstr(line, " events"))))
        return error_set(err, "this is perf's layout for people; run perf stat with -x, or -j");
    return true;
}

/* Sets `has_row` if the tape's line is one. */
static bool take_line(struct perf_log *log, struct error *err)
{
    const struct lines *lines = &log->tape->lines;
    const enum perf_line result = perf_row_read(&log->dialect, lines->text, &log->row, err);
    const bool is_summary = result == PERF_ROW && log->has_time && !log->row.has_time;
    const bool lost_tail = result == PERF_ROW && !log->row.running_ns && log->has_layout &&
                           !strmap_get(&log->table.events_by_name, log->row.event);
    if (lines->unterminated && log->has_layout &&
        (result == PERF_WRONG || result == PERF_FOREIGN || (lost_tail && log->has_time))) {
        log->cut = true;
        return true;
    }
    log->has_row = result == PERF_ROW && !is_summary;
    if (result == PERF_FOREIGN && !log->tape->warning)
        tape_warn(log->tape,
                  "%s:%" PRIu64 ": lines such as this one are not perf's rows, and were "
                  "passed over",
                  lines->name, lines->mark.number);
    const bool fine =
        result != PERF_WRONG &&
        (log->has_row ? check_layout(log, err) : check_other_line(log, lines->text, err));
    return fine || lines_blame(lines, err);
}

/* Leaves `has_row` unset at the end of the file. */
static bool find_row(struct perf_log *log, struct error *err)
{
    struct lines *lines = &log->tape->lines;
    while (!log->has_row && (log->has_layout || lines->mark.number < FOREIGN_LINES_AT_START)) {
        log->row_start = lines->mark;
        const enum line_result result = lines_next(lines, err);
        if (result != LINE_READ)
            return result == LINE_END;
        if (!take_line(log, err))
            return false;
    }
    return true;
}

static bool fail_backwards(const struct perf_log *log, struct error *err)
{
    error_set(err, "the time goes back here; keep each run of perf in a file of its own");
    return lines_blame(&log->tape->lines, err);
}

static bool fill_table(struct perf_log *log, struct error *err)
{
    if (log->row.time_ns < log->tape->time_ns)
        return fail_backwards(log, err);
    perf_table_begin(&log->table, log->row.time_ns);
    while (log->has_row && log->row.time_ns == log->table.time_ns) {
        if (!perf_table_add(&log->table, &log->row, err))
            return lines_blame(&log->tape->lines, err);
        log->has_row = false;
        if (!find_row(log, err))
            return false;
    }
    return true;
}

enum tape_result perf_log_next(struct perf_log *log, struct error *err)
{
    struct tape *tape = log->tape;
    if (log->has_frame) {
        log->has_frame = false;
        return TAPE_FRAME;
    }
    if (!find_row(log, err))
        return TAPE_FAILED;
    if (!log->has_row)
        return TAPE_END;
    if (!fill_table(log, err))
        return TAPE_FAILED;

    const bool partial = !log->has_row && (!perf_table_is_whole(&log->table) ||
                                           (log->cut && log->table.by_thread && tape->time_ns));
    if (partial || log->cut)
        tape_warn(tape, "%s was cut off in line %" PRIu64 "; it ends at its last whole %s",
                  tape->lines.name, tape->lines.mark.number, tape->time_ns ? "interval" : "row");
    if (partial)
        return TAPE_END;
    perf_table_finish(&log->table, log->table.time_ns - tape->time_ns, &tape->setup, &tape->store);
    return TAPE_FRAME;
}

bool perf_log_start(struct perf_log *log, struct error *err)
{
    struct tape *tape = log->tape;
    tape->lines.limit = LOG_LINE_LIMIT;
    if (strlen(tape->lines.text) <= LOG_LINE_LIMIT && !take_line(log, err))
        return false;
    const enum tape_result result = perf_log_next(log, err);
    if (result == TAPE_END)
        return error_set(err,
                         "%s is neither a recording nor a log of perf stat -x or -j: it has no "
                         "row with a count and an event",
                         tape->lines.name);
    const uint64_t interval_ms = (log->table.time_ns + NS_PER_MS / 2) / NS_PER_MS;
    if (log->has_time)
        tape->setup.interval_ms = interval_ms < INTERVAL_MIN_MS   ? INTERVAL_MIN_MS
                                  : interval_ms > INTERVAL_MAX_MS ? INTERVAL_MAX_MS
                                                                  : (uint32_t)interval_ms;
    log->has_frame = result == TAPE_FRAME;
    return log->has_frame;
}

struct line_mark perf_log_mark(const struct perf_log *log)
{
    if (log->has_frame)
        return log->tape->lines.first;
    return log->has_row ? log->row_start : log->tape->lines.mark;
}

void perf_log_forget_row(struct perf_log *log)
{
    log->has_row = log->has_frame = log->cut = false;
}
