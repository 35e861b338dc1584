#include "record/perf_stat/text.h"

#include "base/text.h"
#include "record/perf_stat/text_line.h"

#define HEADING "Performance counter stats for"
#define FOOTER "seconds time elapsed"

static bool is_header(const char *line)
{
    return strchr(line, '#') && strstr(line, " time ") && strstr(line, " counts ") &&
           strstr(line, " events");
}

/* "1.5 seconds time elapsed", or with -r "1.5 +- 0.1 seconds time elapsed". */
static bool is_footer(const char *line)
{
    const char *words = strstr(line, FOOTER);
    return words && words > line &&
           strcspn(line, "abcdefghijklmnopqrstuvwxyz") == (size_t)(words - line) && *line >= '0' &&
           *line <= '9';
}

bool perf_text_is_landmark(const char *line)
{
    return strstr(line, HEADING) || is_footer(line) || is_header(line);
}

/* What else perf prints around its rows. */
static bool is_remark(const char *line)
{
    static const char *const parts[] = {
        " seconds user",   " seconds sys",        "Events enabled",
        "Events disabled", "weren't counted",     "/nmi_watchdog",
        "perf stat ...",   "The events in group", ") #", /* a line of --table */
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strstr(line, parts[i]))
            return true;
    }
    return !*line || is_header(line);
}

/* One such row may be the last of a file that was cut off. */
static bool is_padded(const struct perf_text_style *style)
{
    return style->padded_rows > 1;
}

static void learn_style(struct perf_text_style *style, const struct perf_text_line *split,
                        const char *line, uint64_t number)
{
    if (!style->first_line) {
        style->first_line = number;
        text_copy(style->first_event, sizeof(style->first_event), split->row.event);
    }
    if (!style->decimal_mark || split->has_percent)
        style->decimal_mark =
            (char)(split->decimal_mark ? split->decimal_mark : style->decimal_mark);
    style->has_comments |= split->has_comment;
    style->has_unit_gaps |= split->has_unit_gap;
    style->has_old_rows |= split->has_comment && !split->has_unit_gap && !*split->row.unit;
    style->padded_rows += text_ends_with(line, "  ");
}

static void survey_footer(struct perf_text *text, const char *line, uint64_t number)
{
    enum {
        LONGEST_NUMBER = 32
    };
    char seconds[LONGEST_NUMBER];
    text_copy(seconds, sizeof(seconds), line);
    seconds[strcspn(seconds, " ")] = '\0';
    struct perf_row row = {0};
    text->footer_line = number;
    if (perf_parse_time(seconds, &row) && strpbrk(seconds, ".,")) {
        text->elapsed_ns = row.time_ns;
        text->totals.decimal_mark = *strpbrk(seconds, ".,");
    }
}

/* Whatever looked like totals before it was the command's, or the command itself. */
static void survey_heading(struct perf_text *text, const char *line, uint64_t number)
{
    text->heading_line = text->heading_line ? text->heading_line : number;
    text->is_heading_open = !strstr(line, "':") && !strstr(line, " runs):");
    text->totals = (struct perf_text_style){0};
    text->blank_line = 0;
}

bool perf_text_survey(struct perf_text *text, const char *line, uint64_t number)
{
    enum {
        INTERVALS_NEEDED = 3
    };
    line = perf_text_line_plain(&text->plain, line);
    if (strstr(line, HEADING) && text->heading_line)
        return false;
    if (strstr(line, HEADING) ||
        (text->is_heading_open && (strstr(line, "':") || strstr(line, " runs):")))) {
        survey_heading(text, line, number);
        return true;
    }
    if (is_footer(line)) {
        survey_footer(text, line, number);
        return false;
    }
    if (is_header(line) && !text->header_line && !text->heading_line) {
        text->header_line = number;
        if (!text->intervals.has_comments && !is_padded(&text->intervals))
            text->intervals = (struct perf_text_style){0};
    }
    if (!*line && text->totals.first_line && !text->blank_line)
        text->blank_line = number;

    const struct perf_text_line split = perf_text_line_split(line, &text->copy);
    if (split.count && !(split.row.has_time && text->heading_line))
        learn_style(split.row.has_time ? &text->intervals : &text->totals, &split, line, number);
    else if (!text->other_line && !split.is_comment && !split.is_metric_group && !is_remark(line))
        text->other_line = number;
    if (split.count && split.row.has_time && split.row.time_ns != text->time_ns) {
        text->time_ns = split.row.time_ns;
        text->interval_count++;
    }
    const bool is_sure =
        text->header_line || text->intervals.has_comments || is_padded(&text->intervals);
    return !is_sure || text->interval_count <= INTERVALS_NEEDED;
}

/* Totals after intervals are perf's --summary if they are of the same events. */
static bool has_intervals(const struct perf_text *text)
{
    const struct perf_text_style *style = &text->intervals;
    if (text->header_line || style->has_comments || is_padded(style))
        return true;
    if (text->heading_line)
        return style->first_line && text_equal(style->first_event, text->totals.first_event);
    return style->has_unit_gaps && !text->footer_line;
}

bool perf_text_is_found(const struct perf_text *text)
{
    return has_intervals(text) || text->heading_line || text->footer_line ||
           (text->totals.has_comments && text->totals.has_unit_gaps);
}

static bool is_in_totals(const struct perf_text *text, uint64_t number)
{
    const uint64_t end = text->footer_line ? text->footer_line : text->blank_line;
    return text->totals.first_line && number >= text->totals.first_line && (!end || number < end);
}

/* Since Linux 3.14 perf leaves room for a unit, and pads a row to the end of its metric. A row that
 * stops short has had the command's output written into it. */
static bool fits_style(const struct perf_text_style *style, const struct perf_text_line *line)
{
    if (line->has_comment)
        return true;
    if (line->row.has_time && is_padded(style) && line->ends_at_name)
        return false;
    return *line->row.unit ||
           line->has_unit_gap == (style->has_unit_gaps && !style->has_old_rows) ||
           (line->has_unit_gap && line->has_percent);
}

static enum perf_line read_landmark(const struct perf_text *text, const char *line, uint64_t number,
                                    struct error *err)
{
    if (has_intervals(text) || number == text->heading_line)
        return PERF_NOTHING;
    if (number == text->footer_line && is_footer(line))
        return PERF_NOTHING;
    error_set(err, "this line is from another run of perf; keep each run in a file of its own");
    return PERF_WRONG;
}

/* perf puts the percentage after an event's last metric, which may be lines further down. Mail may
 * have wrapped it there too. A line such as "TopdownL1 # ..." starts the metrics of events that
 * perf does not show. */
static enum perf_line read_other(struct perf_text *text, const struct perf_text_line *split,
                                 const char *line)
{
    const bool is_wrapped = !split->row.has_time && (strstr(line, "  (") || strstr(line, "  ["));
    if (split->is_metric_group || (split->row.has_time && !split->is_comment))
        text->follows_row = false;
    text->continues_row &= *line != '\0';
    if (split->has_percent && text->follows_row && (split->is_comment || is_wrapped)) {
        text->follows_row = false;
        return PERF_COVERAGE;
    }
    return split->is_comment || split->is_metric_group || is_remark(line) ? PERF_NOTHING
                                                                          : PERF_FOREIGN;
}

static enum perf_line read_plain(struct perf_text *text, const char *line, uint64_t number,
                                 struct perf_row *row, struct error *err)
{
    if (perf_text_is_landmark(line)) {
        text->follows_row = false;
        text->is_in_summary = !is_header(line);
        return read_landmark(text, line, number, err);
    }
    struct perf_text_line split = perf_text_line_split(line, &text->copy);
    const bool is_timed = has_intervals(text);
    const struct perf_text_style *style = is_timed ? &text->intervals : &text->totals;
    const bool is_in_place = is_timed ? split.row.has_time && number >= style->first_line
                                      : !split.row.has_time && is_in_totals(text, number);
    *row = split.row;
    if (!is_timed && is_in_place && !split.count && !split.is_comment && !split.is_metric_group &&
        strstr(line, "  # ")) {
        error_set(err, "this row does not start with a count and an event, as perf's do");
        return PERF_WRONG;
    }
    if (!split.count || !is_in_place || !fits_style(style, &split)) {
        const bool is_summary =
            is_timed && split.count && !split.row.has_time && text->is_in_summary;
        return is_summary ? PERF_NOTHING : read_other(text, &split, line);
    }
    if (!is_timed && !text->heading_line && text->other_line &&
        (!text->footer_line || text->other_line < text->footer_line)) {
        error_set(err,
                  "cannot tell perf's rows from the text around them; put perf's line '" HEADING
                  " ...' back above them");
        return PERF_WRONG;
    }
    text->follows_row = !split.has_percent;
    text->continues_row = split.has_comment;
    if (!perf_text_line_read_count(&split, style->decimal_mark, err))
        return PERF_WRONG;
    *row = split.row;
    return PERF_ROW;
}

static enum perf_line refuse_cut_percent(const char *where, struct error *err)
{
    error_set(err,
              "the percentage at the end of %s is cut, so an estimate would look exact; join the "
              "pieces, or paste the whole lines",
              where);
    return PERF_WRONG;
}

/* A bracket by itself may also open the spread of -r, and only the next line tells. */
enum perf_line perf_text_read(struct perf_text *text, const char *line, uint64_t number,
                              struct perf_row *row, struct error *err)
{
    line = perf_text_line_plain(&text->plain, line);
    const bool was_open = text->is_bracket_open;
    text->is_bracket_open = false;
    if (was_open && *line != '+')
        return refuse_cut_percent("the line above", err);
    const enum perf_line result = read_plain(text, line, number, row, err);
    const char *rest = text->follows_row ? perf_text_line_open_percent(line) : NULL;
    if (rest && *rest && result != PERF_WRONG)
        return refuse_cut_percent("this line", err);
    text->is_bracket_open = rest != NULL;
    return result;
}

void perf_text_free(struct perf_text *text)
{
    strbuf_free(&text->plain);
    strbuf_free(&text->copy);
}
