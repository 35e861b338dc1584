/* The format for people. */
#include <math.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/options/split.h"
#include "cli/output/formats/cell.h"
#include "cli/output/formats/tree.h"
#include "cli/output/formats/writer.h"
#include "stats/units.h"

enum {
    TIME_WIDTH = 9,
    VALUE_WIDTH = 19,
    RATE_WIDTH = 9,
    SUMMARY_DECIMALS = 6
};

/* One total of a COMMAND has its times below the rows, in place of a column. */
static bool is_summary(const struct sheet *sheet)
{
    return !sheet->has_intervals && (session_command(sheet->session) ||
                                     session_target(sheet->session)->kind == TARGET_COMMAND);
}

static bool shows_scope(const struct sheet *sheet)
{
    return !is_summary(sheet) || (sheet->rows.count && sheet->rows.items[0].cgroup) ||
           sheet->rows.scope_count > 1 || sheet->options->split != SPLIT_NONE;
}

static size_t comm_width(const struct sheet *sheet)
{
    const enum row_split split = sheet->options->split;
    return split_is_by_task(split) && split != SPLIT_CGROUP ? COMM_SIZE : 0;
}

/* The scopes' column only grows, so that the rows of a log stay aligned. */
static void measure_columns(struct sheet *sheet)
{
    sheet->unit_width = 0;
    vec_each(watch, selection_watches(sheet->selection)) {
        const size_t own = (*watch)->unit ? text_width((*watch)->unit) : 0;
        sheet->unit_width = own > sheet->unit_width ? own : sheet->unit_width;
    }
    if (!sheet->scope_width)
        sheet->scope_width = strlen(comm_width(sheet) ? "unattributed" : "scope");
    vec_each(row, &sheet->rows) {
        const size_t own = (row->cgroup ? text_width(row->scope) : strlen(row->scope));
        sheet->scope_width = own > sheet->scope_width ? own : sheet->scope_width;
    }
}

static bool has_only_trees(const struct sheet *sheet)
{
    return vec_all(watch, selection_watches(sheet->selection), tree_has(sheet, *watch));
}

static void add_heading(struct sheet *sheet)
{
    if (sheet->options->topdown_levels && has_only_trees(sheet))
        return;
    if (is_summary(sheet))
        strbuf_add_char(&sheet->text, '\n');
    else
        strbuf_addf(&sheet->text, "%*s", TIME_WIDTH, "time");
    if (shows_scope(sheet))
        strbuf_addf(&sheet->text, "  %-*s", (int)(sheet->scope_width + comm_width(sheet)), "scope");
    strbuf_addf(&sheet->text, " %*s %*s %*s  name\n", VALUE_WIDTH, "value", (int)sheet->unit_width,
                "", RATE_WIDTH + 1, "rate");
}

/* Intervals share one heading. Each run's total has its own, as its times come between. */
static void table_measure(struct sheet *sheet)
{
    measure_columns(sheet);
    if (is_summary(sheet))
        add_heading(sheet);
}

static void table_start(struct sheet *sheet)
{
    if (!is_summary(sheet))
        add_heading(sheet);
}

/* Moves what was added since `start` to the right end of `width` columns. */
static void align_right(struct strbuf *out, size_t start, size_t width)
{
    const size_t length = out->length - start;
    if (length >= width)
        return;
    strbuf_repeat(out, ' ', width - length);
    memmove(out->text + start + width - length, out->text + start, length);
    memset(out->text + start, ' ', width - length);
}

static void add_value(struct strbuf *out, const struct row *row)
{
    const double number = row->value.number;
    char small[NUMBER_SHORT_SIZE];
    if (!state_has_value(row->value.state)) {
        strbuf_add(out, state_label(row->value.state));
        return;
    }
    strbuf_add(out, row->value.state == STATE_ESTIMATED ? "~" : "");
    if (number != 0 && fabs(number) < 0.1)
        strbuf_add(out, number_short(small, number));
    else
        number_add_grouped(out, number,
                           watch_is_count(row->watch) && row->watch->scale == 1 ? 0 : 2);
}

/* A second on a clock each second is one CPU in use. */
static void add_rate(struct strbuf *out, const struct row *row)
{
    char text[NUMBER_SHORT_SIZE];
    const double rate = row->value.rate;
    if (!state_has_value(row->value.state) || !isfinite(rate))
        return;
    if (row->watch->kind == KIND_EVENT && row->watch->inputs.items[0].is_clock) {
        const double cpus = units_number(row->watch, row->value, AS_RATE);
        number_add_fixed(out, cpus, cpus < 10 ? 3 : 1);
        strbuf_add(out, " CPUs");
    } else {
        strbuf_addf(out, "%s/s", number_short(text, rate));
    }
}

static void add_spread(struct strbuf *out, const struct mean *mean)
{
    if (!mean || !isfinite(mean->spread))
        return;
    strbuf_add(out, "  (+- ");
    number_add_fixed(out, 100 * mean->spread, 2);
    strbuf_add(out, "%)");
}

static void add_notes(struct strbuf *out, const struct row *row)
{
    const struct value *value = &row->value;
    if (watch_pmu(row->watch)) {
        strbuf_add(out, " [");
        text_add_printable(out, watch_pmu(row->watch));
        strbuf_add(out, "]");
    }
    if (watch_filter(row->watch)) {
        strbuf_add(out, " if ");
        text_add_printable(out, watch_filter(row->watch));
    }
    if (!state_has_value(value->state))
        return;
    add_spread(out, row->mean);
    if (value->state == STATE_SUSPECT || isnan(value->coverage))
        strbuf_addf(out, "  (%s)", state_label(value->state));
    else if (value->state != STATE_EXACT)
        strbuf_addf(out, "  (%s, %d%% counted)", state_label(value->state),
                    cell_percent_counted(value->coverage));
    if (row->mode != MODE_ALL)
        strbuf_addf(out, "  (%s mode only)", mode_name(row->mode));
}

static void table_row(struct sheet *sheet, const struct row *row)
{
    struct strbuf *out = &sheet->text;
    size_t start = out->length;
    if (!is_summary(sheet)) {
        strbuf_add(out, sheet->is_sum ? "summary" : "");
        cell_add_time(sheet);
        align_right(out, start, TIME_WIDTH);
    }
    if (shows_scope(sheet)) {
        strbuf_add(out, "  ");
        text_add_padded(out, row->scope, sheet->scope_width);
    }
    if (comm_width(sheet)) {
        strbuf_add_char(out, ' ');
        text_add_padded(out, row->comm, comm_width(sheet) - 1);
    }

    start = out->length;
    add_value(out, row);
    align_right(out, start, VALUE_WIDTH + 1);
    strbuf_add_char(out, ' ');
    const bool with_unit = row->watch->unit && state_has_value(row->value.state);
    text_add_padded(out, with_unit ? row->watch->unit : "", sheet->unit_width + 1);

    start = out->length;
    add_rate(out, row);
    align_right(out, start, RATE_WIDTH + 1);
    strbuf_add(out, "  ");
    text_add_printable(out, row->watch->name);
    add_notes(out, row);
    if (session_counts_machine(sheet->session, row->watch))
        strbuf_add(out, "  (whole machine)");
    strbuf_add_char(out, '\n');
}

static void add_seconds(struct sheet *sheet, double ns, const char *what, const struct mean *mean)
{
    struct strbuf *out = &sheet->text;
    const size_t start = out->length;
    const size_t indent = shows_scope(sheet) ? 2 + sheet->scope_width + comm_width(sheet) : 0;
    number_add_grouped(out, ns / (double)NS_PER_SECOND, SUMMARY_DECIMALS);
    align_right(out, start, indent + VALUE_WIDTH + 1);
    strbuf_addf(out, " seconds %s", what);
    add_spread(out, mean);
    strbuf_add_char(out, '\n');
}

/* With --control, rates are over the time for which counting was enabled. */
static const char *name_elapsed(const struct sheet *sheet)
{
    const bool has_counted = vec_any(row, &sheet->rows, state_has_value(row->value.state));
    return sheet->options->stat.control && has_counted ? "enabled" : "elapsed";
}

static void add_mean_times(struct sheet *sheet, const struct repeats *repeats, bool of_command)
{
    static const char *const names[] = {REPEATS_ELAPSED, REPEATS_USER, REPEATS_SYSTEM};
    for (size_t i = 0; i < (of_command ? COUNT_OF(names) : 1); i++) {
        const struct mean mean = repeats_mean(repeats, names[i]);
        if (mean.runs == repeats->run_count)
            add_seconds(sheet, mean.value.number, i ? names[i] : name_elapsed(sheet), &mean);
    }
    if (repeats->run_count > 1)
        strbuf_addf(&sheet->text, "\nMeans of %zu runs, with their standard error.\n",
                    repeats->run_count);
}

/* As in perf, the user and system time are given only where the COMMAND is what was counted. */
static void add_times(struct sheet *sheet)
{
    const struct history *history = results_shown_history(sheet->results);
    const struct child *command = session_command(sheet->session);
    if (!is_summary(sheet) || !sheet->time.length)
        return;
    strbuf_add_char(&sheet->text, '\n');
    const bool of_command = command && session_target(sheet->session)->kind == TARGET_COMMAND;
    if (sheet->rows.repeats) {
        add_mean_times(sheet, sheet->rows.repeats, of_command);
        return;
    }
    add_seconds(sheet, (double)history_moment(history, history->frame_count - 1)->time_ns,
                name_elapsed(sheet), NULL);
    if (of_command && command->ended) {
        add_seconds(sheet, (double)command->times.user_ns, "user", NULL);
        add_seconds(sheet, (double)command->times.system_ns, "system", NULL);
    }
}

static void table_finish(struct sheet *sheet)
{
    tree_add(sheet);
    add_times(sheet);
}

const struct writer table_writer = {.measure = table_measure,
                                    .start = table_start,
                                    .finish = table_finish,
                                    .free = tree_free,
                                    .leaves_out = tree_has,
                                    .passes = {{.row = table_row}},
                                    .time_decimals = 3};
