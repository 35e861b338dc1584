#include "cli/compare/table.h"

#include <math.h>

#include "base/containers/strlist.h"
#include "base/number.h"
#include "base/text.h"

#define PLAIN ""
#define BOLD "1"
#define DIM "2"
#define MORE_COST "1;31"
#define LESS_COST "1;32"
#define CHANGED "1;36" /* a metric, of which more may be better or worse */

enum table_column {
    COLUMN_NAME,
    COLUMN_BEFORE,
    COLUMN_BEFORE_RANGE,
    COLUMN_AFTER,
    COLUMN_AFTER_RANGE,
    COLUMN_CHANGE,
    COLUMN_LOW,
    COLUMN_HIGH,
    COLUMN_VERDICT,
    COLUMN_COUNT
};

struct table_line {
    struct strbuf cells[COLUMN_COUNT];
    const char *change_color;
    bool is_heading;
};

struct table {
    VEC_OF(struct table_line);
    size_t widths[COLUMN_COUNT];
    bool has_color;
    struct strlist notes; /* for below it */
};

void compare_add_change(struct strbuf *out, double ratio)
{
    const double percent = 100 * (ratio - 1), size = fabs(percent);
    const int decimals = size < 1e-9 || size >= 100 ? 0 : size >= 1 ? 1 : size >= 0.01 ? 2 : 4;
    if (isinf(ratio))
        strbuf_add(out, "from 0");
    else if (ratio >= 10)
        strbuf_addf(out, "%.*fx", ratio < 100, ratio);
    else if (size < 1e-9)
        strbuf_add(out, "0%");
    else if (!isnan(ratio))
        strbuf_addf(out, "%+.*f%%", decimals, percent);
}

/* How the values of one row are written, so that they can be told apart by eye. */
struct notation {
    double factor;
    const char *unit;
    int decimals;
};

static struct notation choose_notation(const struct compared *measure, double size)
{
    static const char *const time_units[] = {"ns", "us", "ms", "s"};
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    const bool is_msec = text_equal(measure->unit, "msec");
    const bool is_time = is_msec || text_equal(measure->unit, "ns");
    struct notation notation = {is_msec ? 1e6 : 1, measure->unit ? measure->unit : "", 0};
    const bool is_large = !measure->unit && size >= 1e7;
    if (!measure->unit && measure->is_count && !is_large)
        return notation;
    if (is_time || is_large) {
        const size_t last = (is_time ? COUNT_OF(time_units) : COUNT_OF(prefixes)) - 1;
        size_t step = is_time && !(size > 0) ? 2 : 0;
        for (; step < last && size * notation.factor >= 1000; step++)
            notation.factor /= 1000;
        notation.unit = is_time ? time_units[step] : prefixes[step];
    }
    size *= notation.factor;
    notation.decimals = size > 0 ? (int)fmax(0, fmin(9, 3 - floor(log10(size)))) : 0;
    return notation;
}

static void add_number(struct strbuf *out, const struct notation *notation, double value)
{
    const double scaled = value * notation->factor;
    const bool is_half = !notation->decimals && scaled < 100 && scaled != floor(scaled);
    number_add_grouped(out, scaled, is_half ? 1 : notation->decimals);
}

/* Fills a cell with the median, and the next with the extremes. */
static void add_runs(struct strbuf cells[static 2], const struct notation *notation,
                     const struct comparison_row *row)
{
    if (!row->runs) {
        strbuf_add(&cells[0], state_label(row->state));
        return;
    }
    strbuf_add(&cells[0], row->state == STATE_ESTIMATED ? "~" : "");
    add_number(&cells[0], notation, row->summary.median);
    if (*notation->unit) {
        strbuf_add_char(&cells[0], ' ');
        text_add_printable(&cells[0], notation->unit);
    }
    if (row->summary.min == row->summary.max)
        return;
    strbuf_add_char(&cells[1], '(');
    add_number(&cells[1], notation, row->summary.min);
    strbuf_add(&cells[1], " to ");
    add_number(&cells[1], notation, row->summary.max);
    strbuf_add_char(&cells[1], ')');
}

static void add_verdict(struct table_line *line, const struct comparison_row *row)
{
    const struct run_change *change = &row->change;
    strbuf_add(&line->cells[COLUMN_VERDICT], run_verdict_name(change->verdict));
    if (change->verdict == RUNS_HIGHER || change->verdict == RUNS_LOWER)
        line->change_color = !row->measure->is_count          ? CHANGED
                             : change->verdict == RUNS_HIGHER ? MORE_COST
                                                              : LESS_COST;
    if (change->verdict == RUNS_EQUAL)
        return;
    compare_add_change(&line->cells[COLUMN_CHANGE], change->ratio);
    if (!isfinite(change->low) || !isfinite(change->high))
        return;
    compare_add_change(&line->cells[COLUMN_LOW], change->low);
    strbuf_add(&line->cells[COLUMN_LOW], " to");
    compare_add_change(&line->cells[COLUMN_HIGH], change->high);
}

static void add_note(struct table *table, const char *note)
{
    if (!strlist_has(&table->notes, note))
        strlist_add(&table->notes, note);
}

/* Doubt about a row is marked at its name, and spelt out below the table. */
static void add_doubts(struct table *table, struct strbuf *name, enum state state, enum mode mode)
{
    if (state == STATE_ESTIMATED)
        add_note(table, "~ Estimated: it needs more counters than there are, so they took turns.");
    if (state > STATE_ESTIMATED) {
        strbuf_add_char(name, '*');
        add_note(table,
                 "* Some runs were partial or suspect, or had no value. Those are not compared.");
    }
    if (mode == MODE_USER && !strpbrk(name->text, ":/"))
        add_note(table, "Some events were counted in user mode only.");
}

static void add_measure(struct table *table, const struct comparison_row *before,
                        const struct comparison_row *after)
{
    const struct compared *measure = after->measure;
    struct table_line *line = vec_add(table);
    line->change_color = DIM;
    text_add_printable(&line->cells[COLUMN_NAME], measure->name);
    if (measure->core_type) {
        strbuf_add(&line->cells[COLUMN_NAME], " [");
        text_add_printable(&line->cells[COLUMN_NAME], measure->core_type);
        strbuf_add(&line->cells[COLUMN_NAME], "]");
    }
    if (measure->filter) {
        strbuf_add(&line->cells[COLUMN_NAME], " if ");
        text_add_printable(&line->cells[COLUMN_NAME], measure->filter);
    }
    /* The baseline decides, so that it reads alike beside each command, unless the other would
     * vanish. */
    const double a = fabs(before->summary.median), b = fabs(after->summary.median);
    const struct notation notation =
        choose_notation(measure, a > 0 && !(b > 0 && b < a / 100) ? a : b);
    add_runs(&line->cells[COLUMN_BEFORE], &notation, before);
    add_runs(&line->cells[COLUMN_AFTER], &notation, after);
    if (!before->runs || !after->runs)
        return;
    add_verdict(line, after);
    add_doubts(table, &line->cells[COLUMN_NAME], state_weakest(before->state, after->state),
               measure->mode);
}

/* A, B and so on, as far as letters go. */
static void add_label(struct strbuf *out, size_t command)
{
    if (command <= 'Z' - 'A')
        strbuf_add_char(out, (char)('A' + command));
    else
        strbuf_addf(out, "#%zu", command + 1);
}

static void add_block(struct table *table, const struct comparison *comparison, size_t command)
{
    struct table_line *line = vec_add(table);
    line->is_heading = true;
    add_label(&line->cells[COLUMN_BEFORE], 0);
    add_label(&line->cells[COLUMN_AFTER], command);
    strbuf_add(&line->cells[COLUMN_CHANGE], "change");
    strbuf_add(&line->cells[COLUMN_LOW], "95%");
    strbuf_add(&line->cells[COLUMN_HIGH], "interval");
    for (size_t i = 0; i < comparison->measures.count; i++) {
        const struct comparison_row before = comparison_row(comparison, i, 0);
        const struct comparison_row after = comparison_row(comparison, i, command);
        if (before.state < STATE_AVAILABLE) /* else a message has said why it cannot count */
            add_measure(table, &before, &after);
    }
}

static const size_t gap_before[COLUMN_COUNT] = {0, 2, 1, 2, 1, 2, 2, 1, 2};

/* The extremes are shown where the terminal has room for them. Where it is too narrow even
 * without, the longest names get a line to themselves. */
static void measure_columns(struct table *table, size_t room)
{
    size_t total = 0;
    for (enum table_column column = 0; column < COLUMN_COUNT; column++) {
        vec_each(line, table) {
            const size_t width = text_width(strbuf_text(&line->cells[column]));
            table->widths[column] = width > table->widths[column] ? width : table->widths[column];
        }
        total += gap_before[column] + table->widths[column];
    }
    if (room && total <= room)
        return;
    size_t *widths = table->widths;
    total -= widths[COLUMN_BEFORE_RANGE] + gap_before[COLUMN_BEFORE_RANGE] +
             widths[COLUMN_AFTER_RANGE] + gap_before[COLUMN_AFTER_RANGE];
    widths[COLUMN_BEFORE_RANGE] = widths[COLUMN_AFTER_RANGE] = 0;
    if (room && total > room && total - room < widths[COLUMN_NAME])
        widths[COLUMN_NAME] -= total - room;
}

static void add_colored(struct strbuf *out, const struct table *table, const char *color,
                        const char *text)
{
    if (table->has_color && *color)
        strbuf_addf(out, "\033[%sm%s\033[m", color, text);
    else
        strbuf_add(out, text);
}

static const char *color_of(const struct table_line *line, enum table_column column)
{
    if (line->is_heading)
        return BOLD;
    if (column == COLUMN_CHANGE || column == COLUMN_VERDICT)
        return line->change_color;
    if (column == COLUMN_LOW || column == COLUMN_HIGH)
        return text_equal(line->change_color, DIM) ? DIM : PLAIN;
    return column == COLUMN_BEFORE_RANGE || column == COLUMN_AFTER_RANGE ? DIM : PLAIN;
}

static void add_line(struct strbuf *out, const struct table *table, const struct table_line *line)
{
    size_t blanks = 0;
    for (enum table_column column = 0; column < COLUMN_COUNT; column++) {
        if (!table->widths[column])
            continue;
        const char *text = strbuf_text(&line->cells[column]);
        if (text_width(text) > table->widths[column]) {
            strbuf_addf(out, "%s\n", text);
            text = "";
        }
        const size_t padding = table->widths[column] - text_width(text);
        const bool is_right = column == COLUMN_BEFORE || column == COLUMN_AFTER ||
                              column == COLUMN_CHANGE || column == COLUMN_LOW;
        blanks += gap_before[column] + (is_right ? padding : 0);
        if (*text) {
            strbuf_repeat(out, ' ', blanks);
            add_colored(out, table, color_of(line, column), text);
            blanks = 0;
        }
        blanks += is_right ? 0 : padding;
    }
    strbuf_add_char(out, '\n');
}

void compare_add_table(struct strbuf *out, const struct comparison *comparison, size_t width,
                       bool has_color)
{
    struct table table = {.has_color = has_color};
    for (size_t i = 0; i < comparison->command_count; i++) {
        AUTO_FREE(strbuf) label = {0};
        add_label(&label, i);
        add_colored(out, &table, BOLD, label.text);
        strbuf_add(out, "  ");
        text_add_printable(out, comparison->commands[i]);
        strbuf_add_char(out, '\n');
        if (i)
            add_block(&table, comparison, i);
    }
    measure_columns(&table, width);
    vec_each(line, &table) {
        strbuf_add(out, line->is_heading ? "\n" : "");
        add_line(out, &table, line);
        for (enum table_column column = 0; column < COLUMN_COUNT; column++)
            strbuf_free(&line->cells[column]);
    }
    char *footer = mem_printf("Medians of %zu round%s in random order. The change is that of a "
                              "typical round.",
                              comparison->rounds, comparison->rounds == 1 ? "" : "s");
    strbuf_add_char(out, '\n');
    add_colored(out, &table, DIM, footer);
    strbuf_add_char(out, '\n');
    vec_each(note, &table.notes)
        strbuf_addf(out, "%s\n", *note);
    free(footer);
    strlist_free(&table.notes);
    vec_free(&table);
}
