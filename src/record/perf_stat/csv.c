/* perf stat -x has no header and no quoting, so each field is known by its shape and neighbours:
 *
 *     [time] [scope [cpus]] value unit event [cgroup] [variance%] running percent [metric...] */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "record/perf_stat/csv.h"

enum {
    FIELD_LIMIT = 64
};

struct csv_fields {
    char *items[FIELD_LIMIT];
    size_t count, next;
    const char *separator;
    bool is_of_thread;
    bool split_value; /* its decimal comma was taken for a separator */
};

/* A spreadsheet that saved the file may have quoted a field. */
static char *cut_field(char **cursor, const char *separator)
{
    char *field = *cursor;
    char *quote = *field == '"' ? strchr(field + 1, '"') : NULL;
    char *end = strstr(quote ? quote : field, separator);
    *cursor = end ? end + strlen(separator) : NULL;
    if (end)
        *end = '\0';
    if (!quote)
        return field;
    *quote = '\0';
    return field + 1;
}

static void split(struct csv_fields *fields, struct strbuf *copy, const char *line)
{
    strbuf_truncate(copy, 0);
    strbuf_add(copy, line + strspn(line, " "));
    for (char *at = copy->text; (at = strcasestr(at, "<not ")); at++)
        at[strlen("<not")] = '_';
    for (char *at = copy->text; at && fields->count < FIELD_LIMIT;)
        fields->items[fields->count++] = text_trim(cut_field(&at, fields->separator));
}

static const char *ahead(const struct csv_fields *fields, size_t distance)
{
    return fields->next + distance < fields->count ? fields->items[fields->next + distance] : "";
}

static const char *take(struct csv_fields *fields)
{
    const char *field = ahead(fields, 0);
    fields->next++;
    return field;
}

/* Puts the separator back between the next field and the one after it. */
static void join(struct csv_fields *fields)
{
    if (fields->next + 1 >= fields->count)
        return;
    char *first = fields->items[fields->next], **second = &fields->items[++fields->next];
    const size_t length = strlen(first), gap = strlen(fields->separator);
    memmove(first + length + gap, *second, strlen(*second) + 1);
    memcpy(first + length, fields->separator, gap);
    *second = first;
}

static bool is_value(const char *text)
{
    return perf_parse_value(text, &(struct perf_row){0});
}

/* Whether the next two fields are one number, with a decimal comma that is also the separator. */
static bool is_split_number(const struct csv_fields *fields)
{
    const char *fraction = ahead(fields, 1);
    const size_t digits = strspn(fraction, "0123456789");
    return text_equal(fields->separator, ",") && perf_is_digits(ahead(fields, 0)) &&
           (digits == 2 || digits == 6) && (!fraction[digits] || fraction[digits] == '%');
}

/* A time has nine decimals, unless a spreadsheet has dropped some; no unit looks like a value. */
static void read_time(struct csv_fields *fields, struct perf_row *row)
{
    const char *point = strpbrk(ahead(fields, 0), ".,"), *second = ahead(fields, 1);
    const bool is_time = (point && strlen(point) == strlen(".123456789")) ||
                         perf_scope_kind(second) != AGGR_ANYWHERE ||
                         (is_value(second) && !is_split_number(fields));
    if (is_time && perf_parse_time(ahead(fields, 0), row))
        fields->next++;
}

static void read_scope(struct csv_fields *fields, struct perf_row *row)
{
    if (is_value(ahead(fields, 0)))
        return;
    size_t extra = 0; /* a thread's name may hold the separator */
    while (extra < COMM_SIZE && (perf_scope_kind(ahead(fields, extra)) == AGGR_ANYWHERE))
        extra++;
    if (extra == COMM_SIZE || (extra && perf_scope_kind(ahead(fields, extra)) != AGGR_PROCESS))
        return;
    for (; extra; extra--)
        join(fields);
    row->scope = take(fields);
    row->kind = perf_scope_kind(row->scope);
    uint64_t cpus = 0;
    if (row->kind >= AGGR_CORE && number_parse(take(fields), &cpus))
        row->cpu_count = (int)(cpus & USHRT_MAX);
}

static bool is_open_name(const char *name)
{
    size_t slashes = 0, ats = 0;
    for (const char *at = name; *at; at++) {
        slashes += *at == '/';
        ats += *at == '@';
    }
    return slashes % 2 || ats % 2 || text_ends_with(name, "\\");
}

static bool is_in_names(const char *separator)
{
    return !separator[1] && strchr(":-_", *separator);
}

/* pmtop's own -x leaves out a running time or a percentage that is not known. */
static bool is_at_own_tail(const struct csv_fields *fields, size_t distance)
{
    enum {
        TAIL_FIELDS = 4
    };
    const char *running = ahead(fields, distance), *percent = ahead(fields, distance + 1);
    if (fields->next + distance + TAIL_FIELDS != fields->count)
        return false;
    if (*running)
        return perf_is_digits(running) && !*percent;
    if (!fields->is_of_thread && is_in_names(fields->separator))
        return false;
    return *percent ? strchr(percent, '.') && perf_parse_percent(percent, &(struct perf_row){0})
                    : fields->is_of_thread;
}

static bool is_at_tail(const struct csv_fields *fields, size_t distance)
{
    return is_at_own_tail(fields, distance) ||
           (perf_is_digits(ahead(fields, distance)) &&
            perf_parse_percent(ahead(fields, distance + 1), &(struct perf_row){0}));
}

/* A percentage with perf's two decimals, after a running time or before the two fields of a
 * metric. Other text hardly has that, so a row that has it is perf's, however damaged. */
static bool has_perfs_tail(const struct csv_fields *fields)
{
    enum {
        FIELDS_BEFORE = 4,
        METRIC_FIELDS = 2
    };
    struct csv_fields rest = *fields;
    /* Where the percentage itself is damaged, all else has to fit. */
    if (rest.count == FIELDS_BEFORE + 1 + METRIC_FIELDS && is_value(rest.items[0]) &&
        !*rest.items[1] && isalpha((uint8_t)*rest.items[2]) && perf_is_digits(rest.items[3]))
        return true;
    for (rest.next = FIELDS_BEFORE; rest.next < rest.count; rest.next++) {
        const char *percent = ahead(&rest, 0), *point = strpbrk(percent, ".,");
        const bool is_split = is_split_number(&rest) && text_equal(percent, "100") &&
                              text_equal(ahead(&rest, 1), "00");
        const bool has_two_decimals = point && strlen(point) == strlen(".00") &&
                                      perf_parse_percent(percent, &(struct perf_row){0});
        if (is_split || (has_two_decimals && (perf_is_digits(rest.items[rest.next - 1]) ||
                                              rest.next + 1 + METRIC_FIELDS == rest.count)))
            return true;
    }
    return false;
}

static void read_event(struct csv_fields *fields, struct perf_row *row)
{
    /* Where the separator is a part of many names, it is not taken to start a cgroup. */
    while (fields->next + 1 < fields->count && !is_at_tail(fields, 1) &&
           (is_open_name(ahead(fields, 0)) ||
            (is_in_names(fields->separator) && !text_ends_with(ahead(fields, 1), "%"))))
        join(fields);
    row->event = take(fields);
}

static bool skip_variance(struct csv_fields *fields)
{
    if (is_split_number(fields) && text_ends_with(ahead(fields, 1), "%"))
        join(fields);
    const bool found = text_ends_with(ahead(fields, 0), "%");
    fields->next += found;
    return found;
}

/* Without the two decimals, which a spreadsheet drops, all the rest has to be as perf has it. */
static bool ends_as_perfs(const struct csv_fields *fields, const struct perf_row *row)
{
    const char *point = strpbrk(ahead(fields, 0), ".,"), *unit = row->unit;
    if (point && strlen(point) == strlen(".00"))
        return true;
    const bool is_usual_unit =
        !*unit || text_equal(unit, "msec") || text_equal(unit, "ns") || strchr(row->event, '/');
    return is_usual_unit && !text_equal(ahead(fields, 0), "00") &&
           fields->next + 2 < fields->count && !is_value(ahead(fields, 2)) &&
           !*ahead(fields, 1) == !*ahead(fields, 2);
}

static bool read_tail(struct csv_fields *fields, struct perf_row *row, struct error *err)
{
    if (!skip_variance(fields) && fields->next < fields->count && !is_at_tail(fields, 0)) {
        row->cgroup = take(fields);
        skip_variance(fields);
    }
    if (is_at_own_tail(fields, 0)) {
        row->is_untimed = !number_parse(take(fields), &row->running_ns);
        row->is_partial = !perf_parse_percent(take(fields), row);
        return true;
    }
    if (!is_at_tail(fields, 0) || !number_parse(take(fields), &row->running_ns))
        return error_set(
            err,
            "cannot tell where the name '%s' ends: no whole number of nanoseconds and percentage "
            "follow. If the name holds the separator, run perf with another, such as -x';'",
            row->event);
    const bool split_percent = is_split_number(fields);
    if (split_percent)
        join(fields);
    if (fields->split_value && !split_percent)
        return error_set(err, "cannot tell whether a comma is a decimal comma or a separator; run "
                              "perf with LC_ALL=C, or with -x';'");
    return (ends_as_perfs(fields, row) && perf_parse_percent(take(fields), row)) ||
           error_set(err, "the share of time that '%s' ran is no percentage", row->event);
}

/* perf's own metrics, and the headings of their groups, stand in rows without a count. */
static bool is_metric_row(const struct csv_fields *fields)
{
    if (*ahead(fields, 0) || fields->count <= 3)
        return false;
    struct csv_fields rest = *fields;
    rest.next++;
    const bool is_blank = !*ahead(&rest, 0) && !*ahead(&rest, 1);
    const size_t variance = text_ends_with(ahead(&rest, 0), "%")   ? 1
                            : text_ends_with(ahead(&rest, 1), "%") ? 2
                                                                   : 0;
    return is_blank || is_at_tail(&rest, variance);
}

/* Only the name of its PMU, as in "cas_count [uncore_imc_0]", brings a blank into one. */
static bool is_name(const char *text)
{
    return *text && !is_value(text) && (!strchr(text, ' ') || text_ends_with(text, "]"));
}

static bool read_count(struct csv_fields *fields, struct perf_row *row, struct error *err)
{
    fields->split_value = is_split_number(fields);
    if (fields->split_value)
        join(fields);
    const char *value = take(fields);
    if (*value && !perf_parse_value(value, row))
        return error_set(err,
                         "'%s' stands where a count should; if the command's output ran into the "
                         "row, keep them apart with perf's -o FILE",
                         value);
    row->unit = take(fields);
    read_event(fields, row);
    if (!is_name(row->event) || is_value(row->unit))
        return error_set(err, "this row names no event; if perf ran with --metric-only, which "
                              "prints no counts, run it without");
    if (!*value)
        return error_set(err, "this row has no count for '%s'", row->event);
    return read_tail(fields, row, err);
}

static enum perf_line read_with(struct perf_dialect *dialect, const char *separator,
                                const char *line, struct perf_row *row, struct error *err)
{
    struct csv_fields fields = {.separator = separator};
    split(&fields, &dialect->copy, line);
    if (text_equal(ahead(&fields, 0), "summary"))
        fields.next++; /* in place of a time, with or without -I */
    else
        read_time(&fields, row);
    const bool has_perfs_time = row->has_time && perf_time_length(fields.items[0]);
    read_scope(&fields, row);
    fields.is_of_thread = row->kind == AGGR_PROCESS;
    if (is_metric_row(&fields))
        return PERF_NOTHING;
    if (read_count(&fields, row, err))
        return PERF_ROW;

    /* Reading has joined fields. */
    fields = (struct csv_fields){.separator = separator};
    split(&fields, &dialect->copy, line);
    return has_perfs_time || has_perfs_tail(&fields) ? PERF_WRONG : PERF_FOREIGN;
}

/* Tries the start of each run of punctuation, the shortest first. */
static enum perf_line find_separator(struct perf_dialect *dialect, const char *line,
                                     struct perf_row *row, struct error *err)
{
    enum {
        RUNS_TRIED = 12
    };
    enum perf_line result = PERF_FOREIGN;
    const char *at = line + strspn(line, " ");
    for (size_t runs = 0; *at && runs < RUNS_TRIED; at++) {
        if (isalnum((uint8_t)*at) || strchr(".<>\"", *at))
            continue;
        runs++;
        for (int length = 1; length < PERF_SEPARATOR_SIZE && at[length - 1]; length++) {
            char separator[PERF_SEPARATOR_SIZE];
            snprintf(separator, sizeof(separator), "%.*s", length, at);
            struct error why;
            *row = perf_row_blank;
            const enum perf_line tried = read_with(dialect, separator, line, row, &why);
            if (tried == PERF_ROW) {
                memcpy(dialect->separator, separator, sizeof(separator));
                return PERF_ROW;
            }
            if (tried == PERF_FOREIGN || result != PERF_FOREIGN || length > 1 || *at == ' ')
                continue;
            result = tried;
            if (tried == PERF_WRONG)
                *err = why;
        }
    }
    return result;
}

enum perf_line perf_csv_read(struct perf_dialect *dialect, const char *line, struct perf_row *row,
                             struct error *err)
{
    return *dialect->separator ? read_with(dialect, dialect->separator, line, row, err)
                               : find_separator(dialect, line, row, err);
}
