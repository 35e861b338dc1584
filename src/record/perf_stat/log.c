#include "record/perf_stat/log.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/perf_stat/line.h"
#include "record/perf_stat/table.h"
#include "record/perf_stat/timing.h"

enum {
    LOG_LINE_LIMIT = MIB,
    FOREIGN_LINES_AT_START = 10000,
    PEEK_LIMIT = 64 * MIB
};

#define APART "keep each run of perf in a file of its own, with its -o FILE"

struct perf_log {
    struct open_file *file;
    struct perf_parser parser;
    struct perf_table table;
    struct perf_timing timing;
    struct perf_interval interval; /* the one in the table */

    bool has_layout, has_time, is_json; /* as the first row shows */
    enum aggr_kind kind;
    uint64_t first_line;
    bool has_start; /* perf has marked where its run starts */
    bool said_no_rate;

    /* Without -I: the first lines, after a row, with other text and with an event again; or 0. */
    uint64_t foreign_line, repeat_line;

    bool has_row; /* read, but not yet in the table */
    struct perf_row row;
    struct line_mark row_start;
    bool has_frame; /* the first, read but not yet handed out */
    bool cut;       /* the file stops within a row */
};

struct perf_log *perf_log_create(struct open_file *file, const struct topology *topology)
{
    struct perf_log *log = mem_alloc(sizeof(*log));
    log->file = file;
    log->table.topology = topology;
    return log;
}

void perf_log_free(struct perf_log *log)
{
    if (!log)
        return;
    perf_parser_free(&log->parser);
    perf_table_free(&log->table);
    free(log);
}

static bool fits_layout(const struct perf_log *log, const struct perf_row *row)
{
    return log->has_time == row->has_time && log->kind == row->kind && log->is_json == row->is_json;
}

static bool check_layout(struct perf_log *log, struct error *err)
{
    if (!log->has_layout) {
        log->has_layout = true;
        log->has_time = log->row.has_time;
        log->is_json = log->row.is_json;
        log->kind = log->row.kind;
        log->first_line = log->file->lines.mark.number;
    }
    if (!fits_layout(log, &log->row))
        return error_set(err, "this row is laid out unlike the one in line %" PRIu64 "; " APART,
                         log->first_line);
    /* perf prints its totals in one piece. */
    return !log->foreign_line ||
           error_set(err,
                     "other text, in line %" PRIu64 ", parts this row from those before it, so "
                     "they are another run's or the command's own; " APART,
                     log->foreign_line);
}

static bool take_other_line(struct perf_log *log, const char *line, struct error *err)
{
    const bool is_start = text_starts_with(line, "# started on");
    if (is_start && log->has_layout && log->file->lines.mark.number > log->first_line)
        return error_set(err, "another run of perf starts here; " APART);
    /* The second is from perf's --delay and --control. */
    log->has_start |= !log->has_layout && (is_start || text_equal(line, "Events disabled"));
    return log->parser.is_text || !perf_text_is_landmark(line + strspn(line, " ")) ||
           error_set(err, "this line is in perf's default layout, unlike those above; " APART);
}

static void pass_over_text(struct perf_log *log)
{
    const struct lines *lines = &log->file->lines;
    if (log->has_layout && !log->has_time && !log->foreign_line &&
        lines->mark.number > log->first_line && !log->parser.text.continues_row)
        log->foreign_line = lines->mark.number;
    if (!log->file->warning)
        open_file_warn(log->file,
                       "%s:%" PRIu64 ": text that is not perf's, as here, was passed over",
                       lines->name, lines->mark.number);
}

/* Sets `has_row` if the file's latest line, which is `line`, is one. */
static bool take_line(struct perf_log *log, const char *line, struct error *err)
{
    const struct lines *lines = &log->file->lines;
    const enum perf_line result =
        perf_row_read(&log->parser, line, lines->mark.number, &log->row, err);
    if (result == PERF_COVERAGE)
        perf_table_set_coverage(&log->table, &log->row);
    const bool has_ended = log->parser.is_text && !log->has_time && log->parser.text.footer_line;
    if (lines->unterminated && log->has_layout && !has_ended &&
        (result == PERF_WRONG || result == PERF_FOREIGN)) {
        log->cut = true;
        return true;
    }
    const bool is_summary = log->has_time && !log->row.has_time;
    log->has_row = result == PERF_ROW && !is_summary;
    if (result == PERF_FOREIGN || (log->has_row && log->row.follows_text))
        pass_over_text(log);
    const bool fine = log->has_row ? check_layout(log, err)
                                   : take_other_line(log, line, err) && result != PERF_WRONG;
    return fine || lines_blame(lines, err);
}

/* Leaves `has_row` unset at the end of the file. */
static bool find_row(struct perf_log *log, struct error *err)
{
    struct lines *lines = &log->file->lines;
    while (!log->has_row && (log->has_layout || lines->mark.number < FOREIGN_LINES_AT_START)) {
        log->row_start = lines->mark;
        const enum line_result result = lines_next(lines, err);
        if (result != LINE_READ)
            return result == LINE_END;
        if (!take_line(log, lines->text, err))
            return false;
    }
    return true;
}

static bool fail_at(const struct perf_log *log, uint64_t line, const char *cause, struct error *err)
{
    return error_set(err, "%s:%" PRIu64 ": %s; " APART, log->file->lines.name, line, cause);
}

/* Without -I, an event comes again either in another run, or in another group of the same. */
static bool check_repeat(struct perf_log *log, struct error *err)
{
    const enum perf_repeat repeat = log->has_time ? PERF_REPEAT_NONE : log->table.repeat;
    const uint64_t line = log->file->lines.mark.number;
    if (repeat > PERF_REPEAT_EQUAL && !log->repeat_line)
        log->repeat_line = line;
    return repeat != PERF_REPEAT_DISTANT || log->has_start ||
           fail_at(log, line, "this event was counted above, so another run starts here", err);
}

static bool fill_table(struct perf_log *log, struct error *err)
{
    const uint64_t line = log->file->lines.mark.number;
    if (log->row.time_ns < log->file->time_ns)
        return fail_at(log, line, "the time goes back here", err);
    perf_table_begin(&log->table, log->row.time_ns);
    log->interval = (struct perf_interval){.start_ns = log->file->time_ns};
    while (log->has_row && log->row.time_ns == log->table.time_ns) {
        if (!perf_table_add(&log->table, &log->row, err))
            return lines_blame(&log->file->lines, err);
        perf_interval_add(&log->interval, &log->row);
        log->has_row = false;
        if (!check_repeat(log, err) || !find_row(log, err))
            return false;
    }
    if (log->parser.is_text && !log->has_time && !log->interval.timer_ns)
        log->interval.timer_ns = log->parser.text.elapsed_ns;
    const bool is_one_run = log->parser.is_text && log->has_start && log->parser.text.footer_line;
    if (log->repeat_line && !is_one_run && perf_table_repeats_all(&log->table))
        return fail_at(log, log->repeat_line, "the events come again, so another run starts here",
                       err);
    return !perf_timing_restarts(&log->timing, &log->interval) ||
           fail_at(log, line, "the time starts afresh here", err);
}

static void make_frame(struct perf_log *log, uint64_t line)
{
    struct open_file *file = log->file;
    const struct perf_interval *interval = &log->interval;
    const uint64_t duration_ns = perf_timing_duration(&log->timing, interval);
    if (log->has_time && !duration_ns && !log->said_no_rate) {
        log->said_no_rate = true;
        open_file_warn(file,
                       "%s:%" PRIu64
                       ": lines may be missing before an interval such as this one, so "
                       "it has no rates; perf's event duration_time would tell its length",
                       file->lines.name, line);
    }
    log->table.may_lack_threads =
        perf_timing_has_gap(&log->timing, interval->start_ns, interval->end_ns) ||
        (log->has_row && perf_timing_has_gap(&log->timing, interval->end_ns, log->row.time_ns));
    perf_table_finish(&log->table, duration_ns, &file->header, &file->store);
}

enum read_result perf_log_next(struct perf_log *log, struct error *err)
{
    struct open_file *file = log->file;
    if (log->has_frame) {
        log->has_frame = false;
        return READ_FRAME;
    }
    if (!find_row(log, err))
        return READ_FAILED;
    if (!log->has_row)
        return READ_END;
    const uint64_t line = file->lines.mark.number;
    if (!fill_table(log, err))
        return READ_FAILED;

    const bool partial = !log->has_row && (!perf_table_is_whole(&log->table, file->time_ns) ||
                                           (log->cut && log->table.by_thread && file->time_ns));
    if (partial || log->cut)
        open_file_warn(file, "%s was cut off in line %" PRIu64 "; it ends at its last whole %s",
                       file->lines.name, file->lines.mark.number,
                       file->time_ns ? "interval" : "row");
    if (partial)
        return READ_END;
    make_frame(log, line);
    return READ_FRAME;
}

/* False at the end, and at any trouble, which is reported when its line is read in earnest. */
static bool peek_row(struct perf_log *log, struct perf_parser *parser, struct perf_row *row)
{
    struct lines *lines = &log->file->lines;
    struct error ignored;
    while (lines->peeked.length < PEEK_LIMIT && lines_next(lines, &ignored) == LINE_READ) {
        const enum perf_line result =
            perf_row_read(parser, lines->text, lines->mark.number, row, &ignored);
        if (result == PERF_WRONG || text_starts_with(lines->text, "# started on"))
            return false;
        if (result == PERF_ROW && row->has_time)
            return fits_layout(log, row);
    }
    return false;
}

/* The first interval may have lost its start. The next ones show how long it should be, and the
 * table learns from the second which rows it should have. */
static void peek_at_opening(struct perf_log *log)
{
    struct perf_parser parser = log->parser;
    parser.dialect.copy = parser.text.copy = parser.text.plain = (struct strbuf){0};
    struct perf_opening opening = {.count = 1};
    struct perf_interval *interval = opening.items;
    perf_interval_add(interval, &log->row);
    perf_table_begin(&log->table, 0);
    lines_begin_peek(&log->file->lines);
    struct perf_row row;
    struct error ignored;
    for (bool more = true;
         more && peek_row(log, &parser, &row) && row.time_ns >= interval->end_ns;) {
        const bool is_next = row.time_ns > interval->end_ns;
        if (is_next) {
            opening.items[opening.count].start_ns = interval->end_ns;
            interval = &opening.items[opening.count++];
        }
        perf_interval_add(interval, &row);
        if (opening.count == 2 && log->kind != AGGR_PROCESS)
            more = perf_table_add(&log->table, &row, &ignored);
        else if (is_next)
            more = !perf_opening_is_enough(&opening);
    }
    lines_end_peek(&log->file->lines);
    perf_parser_free(&parser);
    log->timing = perf_timing_learn(&opening, log->has_start);
}

static bool fail_no_rows(const struct lines *lines, struct error *err)
{
    const bool gave_up = lines->mark.number >= FOREIGN_LINES_AT_START;
    return error_set(err,
                     "%s is neither a recording nor a log of perf stat: it has no row of perf's "
                     "with a count and an event%s",
                     lines->name,
                     gave_up ? " in its first 10,000 lines; perf's -o FILE leaves out the "
                               "command's output"
                             : " (perf prints none with --metric-only)");
}

/* Reads ahead from the first line, until the file shows whether it is in the default layout. */
static void survey(struct perf_log *log, const char *first)
{
    struct lines *lines = &log->file->lines;
    struct perf_text *text = &log->parser.text;
    AUTO_FREE(perf_parser) others = {0};
    struct error ignored;
    bool is_other_layout = false;
    lines_begin_peek(lines);
    for (const char *line = first; perf_text_survey(text, line, lines->mark.number);
         line = lines->text) {
        is_other_layout =
            !text->heading_line && !text->header_line &&
            perf_row_read(&others, line, 0, &(struct perf_row){0}, &ignored) == PERF_ROW;
        if (is_other_layout || lines->peeked.length >= PEEK_LIMIT ||
            (lines->mark.number >= FOREIGN_LINES_AT_START && !perf_text_is_found(text)) ||
            lines_next(lines, &ignored) != LINE_READ)
            break;
    }
    lines_end_peek(lines);
    log->parser.is_text = !is_other_layout && perf_text_is_found(text);
    /* A header comes again every 25 intervals, so only totals have a sure mark of their start. */
    log->has_start = log->parser.is_text && text->heading_line && !text->intervals.first_line;
}

bool perf_log_start(struct perf_log *log, struct error *err)
{
    struct open_file *file = log->file;
    file->lines.limit = LOG_LINE_LIMIT;
    char *first = mem_strdup(strlen(file->lines.text) <= LOG_LINE_LIMIT ? file->lines.text : "");
    survey(log, first);
    const bool is_fine = take_line(log, first, err);
    free(first);
    if (!is_fine || !find_row(log, err))
        return false;
    if (!log->has_row)
        return fail_no_rows(&file->lines, err);
    if (log->has_time)
        peek_at_opening(log);
    const enum read_result result = perf_log_next(log, err);
    if (result == READ_END)
        return error_set(err, "%s has no whole interval", file->lines.name);
    const uint64_t period_ns = log->timing.period_ns ? log->timing.period_ns : log->table.time_ns;
    const uint64_t interval_ms = (period_ns + NS_PER_MS / 2) / NS_PER_MS;
    if (log->has_time)
        file->header.interval_ms = interval_ms < INTERVAL_MIN_MS   ? INTERVAL_MIN_MS
                                   : interval_ms > INTERVAL_MAX_MS ? INTERVAL_MAX_MS
                                                                   : (uint32_t)interval_ms;
    log->has_frame = result == READ_FRAME;
    return log->has_frame;
}

struct line_mark perf_log_mark(const struct perf_log *log)
{
    if (log->has_frame)
        return log->file->lines.first;
    return log->has_row ? log->row_start : log->file->lines.mark;
}

void perf_log_forget_row(struct perf_log *log)
{
    log->has_row = log->has_frame = log->cut = false;
    log->parser.dialect.time_ns = log->file->time_ns;
    log->foreign_line = log->repeat_line = 0;
    log->parser.text.follows_row = log->parser.text.is_in_summary = false;
    log->parser.text.is_bracket_open = false;
}
