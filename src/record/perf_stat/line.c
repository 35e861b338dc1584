#include "record/perf_stat/line.h"

#include <ctype.h>
#include <limits.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "event/name.h"
#include "record/perf_stat/csv.h"
#include "record/scan.h"

enum {
    PADDED_SECONDS_WIDTH = 6
};

/* perf's numbers follow the locale even in JSON, and may be "nan". */
static const char *read_json_value(struct scan *scan, bool *more)
{
    if (scan_peek(scan) == '"') {
        char *text = scan_string(scan);
        *more = scan_more(scan, "{}");
        return text_trim(text);
    }
    char *start = scan->at;
    scan->at += strcspn(scan->at, ",}");
    if (scan->at[0] == ',' && scan->at[1] >= '0' && scan->at[1] <= '9')
        scan->at += 1 + strcspn(scan->at + 1, ",}");
    char *end = scan->at;
    *more = scan_more(scan, "{}");
    *end = '\0';
    return text_trim(start);
}

static bool is_one_of(const char *key, const char *const *names)
{
    while (*names && !text_equal_any_case(key, *names))
        names++;
    return *names != NULL;
}

#define IS_ONE_OF(key, ...) is_one_of(key, (const char *const[]){__VA_ARGS__, NULL})

static bool take_json_member(const char *key, const char *value, struct perf_row *row)
{
    uint64_t number = 0;
    if (IS_ONE_OF(key, "interval", "timestamp"))
        return perf_parse_time(value, row);
    if (text_equal_any_case(key, "counter-value"))
        return text_equal(value, "none") || !*value || perf_parse_value(value, row);
    if (IS_ONE_OF(key, "event-runtime", "runtime"))
        return (row->is_untimed = text_equal(value, "null")) ||
               number_parse(value, &row->running_ns);
    if (text_equal_any_case(key, "pcnt-running")) {
        row->is_partial = text_equal(value, "null");
        return row->is_partial || perf_parse_percent(value, row);
    }
    if (IS_ONE_OF(key, "cpu", "thread", "core", "socket", "die", "cache", "cluster", "node")) {
        row->scope = value;
        row->kind = text_equal_any_case(key, "cpu") && perf_is_digits(value)
                        ? AGGR_CPU
                        : perf_scope_kind(value);
        return row->kind != AGGR_ANYWHERE;
    }
    if (IS_ONE_OF(key, "aggregate-number", "counters") && number_parse(value, &number))
        row->cpu_count = (int)(number & USHRT_MAX);
    else if (text_equal_any_case(key, "unit"))
        row->unit = value;
    else if (text_equal_any_case(key, "event"))
        row->event = value;
    else if (text_equal_any_case(key, "cgroup"))
        row->cgroup = value;
    return true;
}

static enum perf_line read_json(struct perf_dialect *dialect, const char *line,
                                struct perf_row *row, struct error *err)
{
    row->is_json = true;
    strbuf_truncate(&dialect->copy, 0);
    strbuf_add(&dialect->copy, line);
    struct scan scan = {.at = dialect->copy.text};
    for (bool more = scan_open(&scan, "{}"); more && scan_peek(&scan) != '}';) {
        const char *key = scan_key(&scan), *value = read_json_value(&scan, &more);
        if (!scan.failed && !take_json_member(key, value, row)) {
            error_set(err, "'%s' is no value for \"%s\"", value, key);
            return PERF_WRONG;
        }
    }
    if (scan.failed) {
        error_set(err, "this is not JSON from column %td on", scan.at - dialect->copy.text + 1);
        return PERF_WRONG;
    }
    /* Every value has decimals here. */
    row->is_real = row->millionths || (*row->unit && !text_equal(row->unit, "ns"));
    return *row->event && row->state != STATE_ABSENT ? PERF_ROW : PERF_NOTHING;
}

/* Where the row's object opens; NULL if the line has no count in JSON. */
static const char *find_json_row(const char *line)
{
    const char *key = strchr(line, '{') ? strcasestr(line, "\"counter-value\"") : NULL;
    const char *start = NULL;
    for (const char *at = line; key && (at = strchr(at, '{')) && at < key; at++) {
        const char *next = at + 1 + strspn(at + 1, " \t");
        if (!start || (next[0] == '"' && isalpha((uint8_t)next[1])))
            start = at;
    }
    return start;
}

static const char *find_time(const char *line)
{
    for (const char *at = line; (at = strpbrk(at, PERF_DIGITS)); at += strspn(at, PERF_DIGITS)) {
        if (perf_time_length(at))
            return at;
    }
    return NULL;
}

/* Newer perfs do not pad the time, so its first digits may be the command's. The time is then
 * the shortest that does not go back. NULL where no earlier row decides it. */
static const char *skip_foreign_digits(const struct perf_dialect *dialect, const char *line,
                                       const char *time)
{
    const size_t digits = strspn(time, PERF_DIGITS);
    size_t width = digits;
    for (const char *at = time; at > line && at[-1] == ' '; at--)
        width++;
    if (digits == 1 || (width > digits && width >= PADDED_SECONDS_WIDTH))
        return time;
    if (!dialect->time_ns)
        return NULL;
    const char *start = time + digits - 1;
    while (start > time && strtoull(start, NULL, 10) < dialect->time_ns / NS_PER_SECOND)
        start--;
    return start;
}

/* The command shares perf's standard error, and may have left its line open. */
static enum perf_line read_after_text(struct perf_dialect *dialect, const char *line,
                                      const char *time, struct perf_row *row, struct error *err)
{
    const char *start = skip_foreign_digits(dialect, line, time);
    if (perf_csv_read(dialect, start ? start : time, row, err) != PERF_ROW || !row->has_time)
        return PERF_FOREIGN;
    row->follows_text = true;
    if (start)
        return PERF_ROW;
    error_set(err, "cannot tell where the command's output ends and perf's row starts; keep them "
                   "apart with perf's -o FILE");
    return PERF_WRONG;
}

static enum perf_line read_line(struct perf_dialect *dialect, const char *line,
                                struct perf_row *row, struct error *err)
{
    const char *start = line + strspn(line, " \t");
    if (!*start || (start[0] == '#' && start[1] != '#')) /* more of them may be a progress bar */
        return PERF_NOTHING;
    const char *object = find_json_row(start);
    if (object) {
        row->follows_text = object != start;
        return read_json(dialect, object, row, err);
    }
    if (*start == '{' && (strcasestr(line, "\"metric") || strcasestr(line, "\"interval\"")))
        return PERF_NOTHING;

    const char *time = find_time(start);
    if (time && time != start + (*start == '"')) {
        const enum perf_line result = read_after_text(dialect, line, time, row, err);
        if (result != PERF_FOREIGN)
            return result;
        *row = perf_row_blank;
    }
    return *start == '#'   ? PERF_NOTHING
           : *start == '{' ? PERF_FOREIGN
                           : perf_csv_read(dialect, line, row, err);
}

/* A clock without a unit is in milliseconds if it has a fraction, and else in nanoseconds. */
static void put_clock_in_msec(struct perf_row *row)
{
    if (!strcasestr(row->event, "-clock") || (*row->unit && !text_equal(row->unit, "ns")))
        return;
    struct event_name spelling;
    event_name_parse(&spelling, row->event);
    if (!IS_ONE_OF(spelling.name, "cpu-clock", "task-clock", "software/cpu-clock/",
                   "software/task-clock/"))
        return;
    if (*row->unit || !row->is_real) {
        row->millionths = (uint32_t)(row->whole % NS_PER_MS);
        row->whole /= NS_PER_MS;
    }
    row->unit = "msec";
    row->is_real = true;
}

enum perf_line perf_row_read(struct perf_parser *parser, const char *line, uint64_t number,
                             struct perf_row *row, struct error *err)
{
    *row = perf_row_blank;
    const enum perf_line result = parser->is_text
                                      ? perf_text_read(&parser->text, line, number, row, err)
                                      : read_line(&parser->dialect, line, row, err);
    if (result == PERF_ROW) {
        put_clock_in_msec(row);
        parser->dialect.time_ns = row->has_time ? row->time_ns : parser->dialect.time_ns;
    }
    return result;
}

void perf_parser_free(struct perf_parser *parser)
{
    strbuf_free(&parser->dialect.copy);
    perf_text_free(&parser->text);
}
