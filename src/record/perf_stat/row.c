#include "record/perf_stat/row.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    TIME_DECIMALS = 9
};

const struct perf_row perf_row_blank = {
    .kind = AGGR_ANYWHERE, .scope = "", .unit = "", .event = "", .cgroup = "", .coverage = 1};

/* A number with a decimal point or comma. `*billionths` is its fraction. */
static bool parse_decimal(const char *text, uint64_t *whole, uint32_t *billionths)
{
    const size_t digits = strspn(text, PERF_DIGITS);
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
    const size_t seconds = strspn(text, PERF_DIGITS);
    const bool is_time =
        seconds && text[seconds] == '.' && strspn(text + seconds + 1, PERF_DIGITS) == TIME_DECIMALS;
    return is_time ? seconds + 1 + TIME_DECIMALS : 0;
}

bool perf_parse_time(const char *text, struct perf_row *row)
{
    uint64_t seconds = 0;
    uint32_t ns = 0;
    row->has_time = parse_decimal(text, &seconds, &ns) && seconds <= UINT32_MAX;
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
    const bool parsed = parse_decimal(text, &row->whole, &billionths);
    row->millionths = billionths / 1000;
    return parsed;
}

bool perf_parse_percent(const char *text, struct perf_row *row)
{
    uint64_t whole = 0;
    uint32_t billionths = 0;
    if (!parse_decimal(text, &whole, &billionths) || whole > 999)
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

bool perf_is_digits(const char *text)
{
    return *text && !text[strspn(text, PERF_DIGITS)];
}

enum aggr_kind perf_scope_kind(const char *scope)
{
    if (strncasecmp(scope, "CPU", strlen("CPU")) == 0 && perf_is_digits(scope + strlen("CPU")))
        return AGGR_CPU;
    if (*scope == 'N' && perf_is_digits(scope + 1))
        return AGGR_NODE;
    const char *last = strrchr(scope, '-');
    if (last && perf_is_digits(last + 1))
        return AGGR_PROCESS;
    if (*scope != 'S' || !strspn(scope + 1, PERF_DIGITS) ||
        scope[strspn(scope, "SDCLI-" PERF_DIGITS)])
        return AGGR_ANYWHERE;
    return last && last[1] == 'C' && perf_is_digits(last + 2) ? AGGR_CORE : AGGR_SOCKET;
}
