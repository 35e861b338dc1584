/* The format for people. */
#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/output/writer.h"

enum {
    TIME_WIDTH = 9,
    VALUE_WIDTH = 19,
    RATE_WIDTH = 9
};

static int scope_width(const struct sheet *sheet)
{
    static const int widths[] = {
        [SPLIT_NONE] = 5,   [SPLIT_CPU] = 7,  [SPLIT_CORE] = 15,
        [SPLIT_SOCKET] = 7, [SPLIT_NODE] = 7, [SPLIT_PROCESS] = 12 + COMM_SIZE,
    };
    return widths[sheet->options->split];
}

static void measure_units(struct sheet *sheet)
{
    size_t width = 0;
    vec_each(watch, &sheet->selection->watches) {
        const size_t own = (*watch)->unit ? text_width((*watch)->unit) : 0;
        width = own > width ? own : width;
    }
    sheet->unit_width = width;
}

static void table_start(struct sheet *sheet)
{
    strbuf_addf(&sheet->text, "%*s  %-*s %*s %*s %*s  name\n", TIME_WIDTH, "time",
                scope_width(sheet), "scope", VALUE_WIDTH, "value", (int)sheet->unit_width, "",
                RATE_WIDTH + 1, "rate");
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

static void add_rate(struct strbuf *out, const struct value *value)
{
    char text[NUMBER_SHORT_SIZE];
    if (state_has_value(value->state) && isfinite(value->rate))
        strbuf_addf(out, "%s/s", number_short(text, value->rate));
}

static void add_notes(struct strbuf *out, const struct row *row)
{
    const struct value *value = &row->value;
    if (row->watch->core_type) {
        strbuf_add(out, " [");
        text_add_printable(out, row->watch->core_type);
        strbuf_add(out, "]");
    }
    if (!state_has_value(value->state))
        return;
    if (value->state == STATE_SUSPECT || isnan(value->coverage))
        strbuf_addf(out, "  (%s)", state_label(value->state));
    else if (value->state != STATE_EXACT)
        strbuf_addf(out, "  (%s, %d%% counted)", state_label(value->state),
                    (int)(100 * value->coverage));
    if (row->mode != MODE_ALL)
        strbuf_addf(out, "  (%s mode only)", mode_name(row->mode));
}

static void table_row(struct sheet *sheet, const struct row *row)
{
    struct strbuf *out = &sheet->text;
    size_t start = out->length;
    cell_add_time(sheet);
    align_right(out, start, TIME_WIDTH);

    strbuf_add(out, "  ");
    if (row->entry) {
        text_add_padded(out, row->scope, (size_t)scope_width(sheet) - COMM_SIZE);
        text_add_padded(out, row->entry->process_comm, COMM_SIZE);
    } else {
        text_add_padded(out, row->scope, (size_t)scope_width(sheet));
    }

    start = out->length;
    add_value(out, row);
    align_right(out, start, VALUE_WIDTH + 1);
    strbuf_add_char(out, ' ');
    const bool with_unit = row->watch->unit && state_has_value(row->value.state);
    text_add_padded(out, with_unit ? row->watch->unit : "", sheet->unit_width + 1);

    start = out->length;
    add_rate(out, &row->value);
    align_right(out, start, RATE_WIDTH + 1);
    strbuf_add(out, "  ");
    text_add_printable(out, row->watch->name);
    add_notes(out, row);
    strbuf_add_char(out, '\n');
}

const struct writer table_writer = {.measure = measure_units,
                                    .start = table_start,
                                    .passes = {{.row = table_row}},
                                    .time_decimals = 3};
