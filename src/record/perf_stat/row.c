#include "record/perf_stat/row.h"

#include <ctype.h>
#include <limits.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "event/name.h"
#include "record/scan.h"

#define DIGITS "0123456789"

enum {
    TIME_DECIMALS = 9,
    PADDED_SECONDS_WIDTH = 6
};

bool perf_parse_decimal(const char *text, uint64_t *whole, uint32_t *billionths)
{
    const size_t digits = strspn(text, DIGITS);
    *whole = 0;
    *billionths = 0;
    for (size_t i = 0; i < digits; i++) {
        if (__builtin_mul_overflow(*whole, 10, whole) ||
            __builtin_add_overflow(*whole, text[i] - '0', whole))
            return false;
    }
    const char *at = text + digits;
    at += *at == '.' || *at == ',';
    for (uint32_t weight = NS_PER_SECOND / 10; *at >= '0' && *at <= '9'; at++, weight /= 10)
        *billionths += weight * (uint32_t)(*at - '0');
    return digits && !*at;
}

size_t perf_time_length(const char *text)
{
    const size_t seconds = strspn(text, DIGITS);
    const bool is_time =
        seconds && text[seconds] == '.' && strspn(text + seconds + 1, DIGITS) == TIME_DECIMALS;
    return is_time ? seconds + 1 + TIME_DECIMALS : 0;
}

bool perf_parse_time(const char *text, struct perf_row *row)
{
    uint64_t seconds = 0;
    uint32_t ns = 0;
    row->has_time = perf_parse_decimal(text, &seconds, &ns) && seconds <= UINT32_MAX;
    row->time_ns = row->has_time ? seconds * NS_PER_SECOND + ns : 0;
    return row->has_time;
}

bool perf_parse_value(const char *text, struct perf_row *row)
{
    if (strncasecmp(text, "<not", strlen("<not")) == 0 && text[strlen("<not")]) {
        const char *word = text + strlen("<not ");
        row->state = text_equal_any_case(word, "counted>") ? STATE_NOT_COUNTED : STATE_UNSUPPORTED;
        return row->state == STATE_NOT_COUNTED || text_equal_any_case(word, "supported>");
    }
    uint32_t billionths = 0;
    row->state = STATE_EXACT;
    row->is_real = strpbrk(text, ".,") != NULL;
    const bool parsed = perf_parse_decimal(text, &row->whole, &billionths);
    row->millionths = billionths / 1000;
    return parsed;
}

bool perf_parse_percent(const char *text, struct perf_row *row)
{
    uint64_t whole = 0;
    uint32_t billionths = 0;
    if (!perf_parse_decimal(text, &whole, &billionths) || whole > 999)
        return false;
    row->coverage = whole >= 100 ? 1 : ((double)whole + billionths / 1e9) / 100;
    return true;
}

uint64_t perf_row_enabled_ns(const struct perf_row *row)
{
    const double least_coverage = 0.00005, longest_ns = 1e19;
    if (row->coverage >= 1)
        return row->running_ns;
    const double enabled =
        (double)row->running_ns / (row->coverage > 0 ? row->coverage : least_coverage);
    return (uint64_t)(enabled < longest_ns ? enabled : longest_ns);
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

enum aggr_kind perf_scope_kind(const char *scope)
{
    if (strncasecmp(scope, "CPU", strlen("CPU")) == 0 && is_digits(scope + strlen("CPU")))
        return AGGR_CPU;
    if (*scope == 'N' && is_digits(scope + 1))
        return AGGR_NODE;
    const char *last = strrchr(scope, '-');
    if (last && is_digits(last + 1))
        return AGGR_PROCESS;
    if (*scope != 'S' || !strspn(scope + 1, DIGITS) || scope[strspn(scope, "SDCLI-" DIGITS)])
        return AGGR_ANYWHERE;
    return last && last[1] == 'C' && is_digits(last + 2) ? AGGR_CORE : AGGR_SOCKET;
}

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
        return text_equal(value, "null") || number_parse(value, &row->running_ns);
    if (text_equal_any_case(key, "pcnt-running")) {
        row->is_partial = text_equal(value, "null");
        return row->is_partial || perf_parse_percent(value, row);
    }
    if (IS_ONE_OF(key, "cpu", "thread", "core", "socket", "die", "cache", "cluster", "node")) {
        row->scope = value;
        row->kind =
            text_equal_any_case(key, "cpu") && is_digits(value) ? AGGR_CPU : perf_scope_kind(value);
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
    for (const char *at = line; (at = strpbrk(at, DIGITS)); at += strspn(at, DIGITS)) {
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
    const size_t digits = strspn(time, DIGITS);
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
        const struct perf_row blank = *row;
        const enum perf_line result = read_after_text(dialect, line, time, row, err);
        if (result != PERF_FOREIGN)
            return result;
        *row = blank;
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
    struct spelling spelling;
    spelling_parse(&spelling, row->event);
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

enum perf_line perf_row_read(struct perf_dialect *dialect, const char *line, struct perf_row *row,
                             struct error *err)
{
    *row = (struct perf_row){
        .kind = AGGR_ANYWHERE, .scope = "", .unit = "", .event = "", .cgroup = "", .coverage = 1};
    const enum perf_line result = read_line(dialect, line, row, err);
    if (result == PERF_ROW) {
        put_clock_in_msec(row);
        dialect->time_ns = row->has_time ? row->time_ns : dialect->time_ns;
    }
    return result;
}
