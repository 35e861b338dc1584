#include "record/perf_stat/text_line.h"

#include <ctype.h>
#include <limits.h>

#include "base/text.h"

const char *perf_text_line_plain(struct strbuf *copy, const char *line)
{
    strbuf_truncate(copy, 0);
    strbuf_add(copy, "");
    for (const char *at = line; *at;) {
        const char *start = at;
        const uint32_t character = text_next_char(&at);
        if (character == '\t')
            strbuf_add(copy, "  ");
        else if (character == u'\u00A0' || character == u'\u2009' || character == u'\u202F')
            strbuf_add_char(copy, ' ');
        else if (character == u'\u2019' || character == u'\u066C')
            strbuf_add_char(copy, '\'');
        else if (character == u'\u066B')
            strbuf_add_char(copy, '.');
        else
            strbuf_add_bytes(copy, start, (size_t)(at - start));
    }
    return copy->text + strspn(copy->text, "> ");
}

static char *skip_blanks(char *at)
{
    return at + strspn(at, " ");
}

static char *word_end(char *at)
{
    return at + strcspn(at, " ");
}

/* The command may have left a line open before it. Returns what follows the time. */
static char *take_time(char *text, struct perf_row *row)
{
    for (char *at = text; *at; at = skip_blanks(word_end(at))) {
        const size_t length = perf_time_length(at);
        if (!length || at[length] != ' ')
            continue;
        if (at != text && at[-2] != ' ') /* perf pads it */
            continue;
        at[length] = '\0';
        perf_parse_time(at, row);
        row->follows_text = at != text;
        return skip_blanks(at + length + 1);
    }
    return text;
}

/* "(83.33%)"; older perfs wrote "[83.33%]" and "(scaled from 83.33%)". */
static void find_percent(const char *text, struct perf_text_line *line)
{
    for (const char *at = text; (at = strpbrk(at, "(["));) {
        at += text_starts_with(at, "(scaled from") ? strlen("(scaled from") : 1;
        at += strspn(at, " ");
        char number[sizeof("100.00")] = "";
        const size_t whole = strspn(at, PERF_DIGITS), length = strspn(at, PERF_DIGITS ".,");
        if (length != whole + strlen(".00") || length >= sizeof(number) || at[length] != '%' ||
            (at[length + 1] != ')' && at[length + 1] != ']'))
            continue;
        if (perf_parse_percent(memcpy(number, at, length), &line->row)) {
            line->has_percent = true;
            line->decimal_mark = at[whole];
        }
    }
}

const char *perf_text_line_open_percent(const char *text)
{
    const char *at = text + strlen(text);
    while (at > text && strchr(PERF_DIGITS ".,% ", at[-1]))
        at--;
    const bool is_open = at > text && strchr("([", at[-1]) && (at - 1 == text || at[-2] == ' ');
    return is_open ? at + strspn(at, " ") : NULL;
}

/* Where the count that starts here ends; NULL if none does. */
static char *count_end(char *at)
{
    if (strncasecmp(at, "<not ", strlen("<not ")) == 0)
        return strchr(at, '>') ? strchr(at, '>') + 1 : NULL;
    if (!isdigit((uint8_t)*at))
        return NULL;
    for (;;) {
        at += strspn(at, PERF_DIGITS ".,'");
        if (*at != ' ' || !isdigit((uint8_t)at[1]) ||
            !strchr(" ", at[strspn(at + 1, PERF_DIGITS ".,") + 1]))
            return *at == ' ' ? at : NULL;
        at++;
    }
}

static bool is_name(const char *word, size_t length)
{
    bool has_letter = false;
    for (size_t i = 0; i < length; i++) {
        if (!isgraph((uint8_t)word[i]))
            return false;
        has_letter |= isalpha((uint8_t)word[i]) != 0;
    }
    return has_letter && (isalnum((uint8_t)*word) || *word == '_');
}

/* A word that is followed by another is a unit and an event, or an event and a cgroup. Units other
 * than these belong to events that are named with their PMU. */
static bool is_unit(char *word)
{
    static const char *const units[] = {"msec ", "ns ", "Joules ", "MiB ", "Bytes "};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strncasecmp(word, units[i], strlen(units[i])) == 0)
            return true;
    }
    char *next = skip_blanks(word_end(word));
    const size_t length = strcspn(next, " ");
    return word[strcspn(word, " /:-_")] == ' ' && length > 1 && next[length - 1] == '/';
}

static bool ends_as_thread(const char *word, const char *end)
{
    const char *dash = memrchr(word, '-', (size_t)(end - word));
    return dash && dash + 1 + strspn(dash + 1, PERF_DIGITS) == end;
}

static bool is_tail(const char *at)
{
    return !*at || strchr("#([", *at);
}

/* Changes the text only if all of it fits. */
static bool take_count_and_names(char *count, struct perf_text_line *line)
{
    char *ends[] = {count_end(count), NULL, NULL, NULL};
    if (!ends[0] || *ends[0] != ' ')
        return false;
    char *event = skip_blanks(ends[0]), *unit = NULL;
    const bool has_gap = event - ends[0] > 1;
    if (is_unit(event)) {
        unit = event;
        event = skip_blanks(ends[1] = word_end(unit));
    }
    ends[2] = word_end(event);
    if (!is_name(event, (size_t)(ends[2] - event)))
        return false;
    if (!has_gap && !unit && ends_as_thread(event, ends[2])) /* as in "7 up-42" */
        return false;
    if (text_starts_with(ends[2], " [") && isalpha((uint8_t)ends[2][2])) /* "[uncore_imc_0]" */
        ends[2] = word_end(ends[2] + 1);
    const bool has_old_unit = text_starts_with(ends[2], " (msec)");
    char *last = ends[2] + (has_old_unit ? strlen(" (msec)") : 0), *cgroup = skip_blanks(last);
    if (!is_tail(cgroup))
        last = ends[3] = word_end(cgroup);
    if (!is_tail(skip_blanks(last)))
        return false;

    line->has_comment = *skip_blanks(last) == '#';
    line->ends_at_name = !*last;
    line->has_unit_gap = has_gap && !unit;
    line->count = count;
    line->row.unit = unit ? unit : has_old_unit ? "msec" : "";
    line->row.event = event;
    line->row.cgroup = ends[3] ? cgroup : "";
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i])
            *ends[i] = '\0';
    }
    return true;
}

/* "# 0.5 stalled cycles per insn", "TopdownL1 (cpu_core) # 32.0 % ..." or just "(83.33%)". */
static bool take_comment(char *at, struct perf_text_line *line)
{
    char *next = skip_blanks(word_end(at));
    if (*next == '(')
        next = skip_blanks(word_end(next));
    line->is_comment = *at == '#' || *at == '(';
    line->is_metric_group = isupper((uint8_t)*at) && *next == '#';
    return line->is_comment || line->is_metric_group;
}

/* The number of CPUs in a core, socket or node. perf leaves it out for an event that is itself
 * counted by core, and then the first digits of "1 234" are not it. */
static char *take_cpu_count(char *at, struct perf_text_line *line)
{
    enum {
        FULL_COUNT = 15 /* bytes from which perf's padding may leave a single blank before it */
    };
    char *end = at + strspn(at, PERF_DIGITS), *next = skip_blanks(end);
    const char *count = count_end(next);
    if (end == at || *end != ' ' || (!count && !take_comment(next, line)))
        return at;
    if (count && next == end + 1 && at[-2] == ' ' && strspn(next, PERF_DIGITS) == 3 &&
        count - next < FULL_COUNT)
        return at;
    line->row.cpu_count = (int)(strtoul(at, NULL, 10) & USHRT_MAX);
    return next;
}

/* A thread's name may hold blanks, so each of the first words may be the scope's last. */
static void take_scope_and_rest(char *scope, struct perf_text_line *line)
{
    enum {
        LONGEST_SCOPE = 80
    };
    for (char *end = word_end(scope); *end && end - scope < LONGEST_SCOPE;
         end = word_end(skip_blanks(end))) {
        *end = '\0';
        const enum aggr_kind kind = perf_scope_kind(scope);
        *end = ' ';
        if (kind == AGGR_ANYWHERE)
            continue;
        char *rest = skip_blanks(end);
        if (kind != AGGR_CPU && kind != AGGR_PROCESS)
            rest = take_cpu_count(rest, line);
        if (take_comment(rest, line) || take_count_and_names(rest, line)) {
            *end = '\0';
            line->row.scope = scope;
            line->row.kind = kind;
            return;
        }
    }
}

/* perf prints two decimals or six, and no locale ends a number with a group of that many digits. */
static const char *find_decimal_mark(const char *count)
{
    const char *mark = count + strlen(count);
    while (mark > count && isdigit((uint8_t)mark[-1]))
        mark--;
    const size_t digits = strlen(mark);
    return mark > count && strchr(".,", mark[-1]) && digits != 3 && digits != 4 ? mark - 1 : NULL;
}

struct perf_text_line perf_text_line_split(const char *text, struct strbuf *copy)
{
    struct perf_text_line line = {.row = perf_row_blank};
    line.row.is_untimed = true;
    strbuf_truncate(copy, 0);
    strbuf_add(copy, text);
    char *rest = take_time(copy->text, &line.row);
    find_percent(rest, &line);
    if (!take_count_and_names(rest, &line))
        take_scope_and_rest(rest, &line);
    if (!line.count && !*line.row.scope)
        take_comment(rest, &line);
    const char *mark = line.count ? find_decimal_mark(line.count) : NULL;
    if (mark && !line.decimal_mark)
        line.decimal_mark = *mark;
    return line;
}

/* In threes, in fours as in Taiwan, or in twos before a last three as in India. */
static bool is_grouped_well(const char *count, const char *end)
{
    const char *at = count + strspn(count, PERF_DIGITS), separator = *at;
    if (at == end)
        return true;
    const size_t first = (size_t)(at - count), size = strspn(at + 1, PERF_DIGITS);
    for (size_t digits = 0; at < end; at += 1 + digits) {
        digits = strspn(at + 1, PERF_DIGITS);
        const bool is_last = at + 1 + digits == end;
        if (*at != separator || digits != (is_last && size == 2 ? 3 : size))
            return false;
    }
    return size >= 2 && size <= 4 && first <= size && *count != '0' && separator != *end;
}

bool perf_text_line_read_count(struct perf_text_line *line, char decimal_mark, struct error *err)
{
    const char *count = line->count, *mark = find_decimal_mark(count), *unit = line->row.unit;
    const char *end = mark ? mark : count + strlen(count), *first = strpbrk(count, ".,");
    char plain[64];
    size_t length = 0;
    for (const char *at = count; *at && length < sizeof(plain) - 1; at++) {
        if (*count == '<' || at >= end || isdigit((uint8_t)*at))
            plain[length++] = *at;
    }
    plain[length] = '\0';
    if ((*count != '<' && !is_grouped_well(count, end)) || !perf_parse_value(plain, &line->row))
        return error_set(err, "'%s' is no count of '%s' as perf writes it in any locale", count,
                         line->row.event);

    const bool may_have_fraction = *unit && !text_equal(unit, "ns");
    const bool is_clear = mark           ? !decimal_mark || *mark == decimal_mark
                          : !first       ? true
                          : decimal_mark ? *first != decimal_mark
                                         : !may_have_fraction || strchr(first + 1, *first);
    return is_clear ||
           error_set(err,
                     "cannot tell whether '%s' has decimals or thousands; write it without a "
                     "separator of thousands, or run perf with LC_ALL=C",
                     count);
}
