/* A line for each scope and a column for each event: a log for people to read. */
#include <math.h>

#include "base/containers/sort.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/output/formats/cell.h"
#include "cli/output/formats/writer.h"
#include "stats/units.h"
#include "term/widgets/figure.h"

enum {
    GAP = 2,
    LINE_WIDTH = 100,       /* past this, long names are broken over several lines */
    BROKEN_WIDTH = 9,       /* of their pieces, where they can be broken */
    LINES_PER_HEADING = 20, /* so that one is in sight on a small terminal */
};

#define NONE SIZE_MAX

struct wide_column {
    const struct row *first; /* in this interval; NULL for a watch without rows */
    size_t width;            /* it only grows, so that the lines of a log stay aligned */
    size_t place;
};

struct wide {
    VEC(struct wide_column) by_watch;
    VEC(size_t) columns;            /* watch numbers, from the left */
    VEC(size_t) line_of;            /* by scope */
    VEC(const struct row *) lines;  /* the first row of each */
    VEC(const struct row *) cells;  /* by line and column; NULL for none */
    size_t time_width, scope_width; /* these only grow, too */
    size_t name_width;              /* at which names are broken */
    size_t lines_since_heading;
    struct strbuf piece, heading, last_heading;
};

static void widen(size_t *width, size_t needed)
{
    *width = needed > *width ? needed : *width;
}

static struct strbuf *start_piece(struct wide *wide)
{
    strbuf_truncate(&wide->piece, 0);
    return &wide->piece;
}

static const char *spell_cell(struct wide *wide, const struct row *row)
{
    struct strbuf *out = start_piece(wide);
    const struct value *value = &row->value;
    char number[NUMBER_SHORT_SIZE];
    if (!state_has_value(value->state))
        return state_label(value->state);
    strbuf_add(out, value->state == STATE_ESTIMATED ? "~" : "");
    strbuf_add(out, figure_number(number, units_number(row->watch, *value, AS_TOTAL)));
    if (row->mean && isfinite(row->mean->spread)) {
        strbuf_add(out, " +-");
        number_add_fixed(out, 100 * row->mean->spread, 1);
        strbuf_add_char(out, '%');
    }
    const bool has_coverage = value->coverage < 1 && value->state != STATE_SUSPECT;
    if (value->state > STATE_ESTIMATED)
        strbuf_addf(out, " (%s%s", state_label(value->state), has_coverage ? ", " : ")");
    if (value->state != STATE_EXACT && has_coverage)
        strbuf_addf(out, "%s%d%%)", value->state == STATE_ESTIMATED ? " (" : "",
                    cell_percent_counted(value->coverage));
    return out->text;
}

static const char *spell_scope(struct wide *wide, const struct row *row)
{
    struct strbuf *out = start_piece(wide);
    strbuf_add(out, row->scope);
    if (*row->comm) {
        strbuf_add_char(out, ' ');
        strbuf_add(out, row->comm);
    }
    return out->text;
}

/* The time of day where it is known, without the date and the offset. */
static const char *spell_time(struct wide *wide, const struct sheet *sheet)
{
    const char *date_end = strchr(sheet->timestamp, 'T');
    if (sheet->is_sum)
        return "summary";
    if (!date_end)
        return strbuf_text(&sheet->time);
    const size_t length = strspn(date_end + 1, "0123456789:."), most = strlen("23:59:59.999");
    strbuf_add_bytes(start_piece(wide), date_end + 1, length < most ? length : most);
    return wide->piece.text;
}

/* What stands under the name. */
static const char *spell_unit(struct wide *wide, const struct row *row)
{
    struct strbuf *out = start_piece(wide);
    char label[UNITS_LABEL_SIZE];
    units_label(label, row->watch, AS_TOTAL);
    strbuf_add(out, text_trim(label));
    if (watch_pmu(row->watch))
        strbuf_addf(out, "%s[%s]", out->length ? " " : "", watch_pmu(row->watch));
    if (watch_filter(row->watch))
        strbuf_addf(out, "%sif %s", out->length ? " " : "", watch_filter(row->watch));
    if (row->mode != MODE_ALL)
        strbuf_addf(out, "%s(%s)", out->length ? " " : "", mode_name(row->mode));
    return out->text;
}

/* A name breaks after a separator. Returns the length of its first piece. */
static size_t first_piece(const char *name, size_t width)
{
    size_t length = 0;
    do {
        size_t end = length + strcspn(name + length, "_-.:/,");
        end += name[end] != '\0';
        if (length && end > width)
            break;
        length = end;
    } while (name[length]);
    return length;
}

static size_t count_pieces(const char *name, size_t width)
{
    size_t count = 0;
    for (; *name; count++)
        name += first_piece(name, width);
    return count;
}

/* Piece 0 is the last, so that all names end on the same line. */
static const char *spell_piece(struct wide *wide, const char *name, size_t from_end)
{
    const size_t count = count_pieces(name, wide->name_width);
    if (from_end >= count)
        return "";
    for (size_t i = from_end + 1; i < count; i++)
        name += first_piece(name, wide->name_width);
    strbuf_add_bytes(start_piece(wide), name, first_piece(name, wide->name_width));
    return wide->piece.text;
}

static int compare_numbers(const void *left, const void *right, void *unused)
{
    (void)unused;
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

/* Lines come in the order of the rows, and so do the columns of a single line. */
static void find_lines_and_columns(struct wide *wide, const struct sheet *sheet)
{
    while (wide->by_watch.count < selection_watches(sheet->selection)->count)
        vec_add(&wide->by_watch);
    vec_each(column, &wide->by_watch)
        column->first = NULL;
    wide->columns.count = wide->lines.count = wide->line_of.count = 0;
    while (wide->line_of.count < sheet->rows.scope_count)
        vec_push(&wide->line_of, NONE);
    vec_each(row, &sheet->rows) {
        if (!wide->by_watch.items[row->watch_number].first) {
            wide->by_watch.items[row->watch_number].first = row;
            vec_push(&wide->columns, row->watch_number);
        }
        if (wide->line_of.items[row->scope_number] == NONE) {
            wide->line_of.items[row->scope_number] = wide->lines.count;
            vec_push(&wide->lines, row);
        }
    }
    if (wide->lines.count > 1)
        sort_in_place(wide->columns.items, wide->columns.count, sizeof(size_t), compare_numbers,
                      NULL);
}

static struct wide_column *column_at(const struct wide *wide, size_t place)
{
    return &wide->by_watch.items[wide->columns.items[place]];
}

static void place_cells(struct wide *wide, const struct sheet *sheet)
{
    for (size_t i = 0; i < wide->columns.count; i++)
        column_at(wide, i)->place = i;
    wide->cells.count = 0;
    while (wide->cells.count < wide->lines.count * wide->columns.count)
        vec_add(&wide->cells);
    vec_each(row, &sheet->rows) {
        struct wide_column *column = &wide->by_watch.items[row->watch_number];
        const size_t line = wide->line_of.items[row->scope_number];
        wide->cells.items[line * wide->columns.count + column->place] = row;
        widen(&column->width, text_width(spell_cell(wide, row)));
    }
}

/* Returns how many lines the names take. */
static size_t measure(struct wide *wide, const struct sheet *sheet)
{
    widen(&wide->time_width, strlen("time"));
    widen(&wide->time_width, strlen(spell_time(wide, sheet)));
    widen(&wide->scope_width, strlen("scope"));
    vec_each(line, &wide->lines)
        widen(&wide->scope_width, text_width(spell_scope(wide, *line)));

    size_t unbroken = wide->time_width + GAP + wide->scope_width, height = 1;
    for (size_t i = 0; i < wide->columns.count; i++) {
        struct wide_column *column = column_at(wide, i);
        widen(&column->width, NUMBER_WIDTH);
        widen(&column->width, text_width(spell_unit(wide, column->first)));
        const size_t name = text_width(column->first->watch->name);
        unbroken += GAP + (name > column->width ? name : column->width);
    }
    wide->name_width = unbroken > LINE_WIDTH ? BROKEN_WIDTH : SIZE_MAX;
    for (size_t i = 0; i < wide->columns.count; i++) {
        struct wide_column *column = column_at(wide, i);
        const size_t count = count_pieces(column->first->watch->name, wide->name_width);
        widen(&height, count);
        for (size_t piece = 0; piece < count; piece++)
            widen(&column->width, text_width(spell_piece(wide, column->first->watch->name, piece)));
    }
    return height;
}

static void add_right(struct strbuf *out, const char *text, size_t width)
{
    strbuf_repeat(out, ' ', width - text_width(text));
    text_add_printable(out, text);
}

static void start_line(const struct wide *wide, struct strbuf *out, const char *time)
{
    add_right(out, time, wide->time_width);
    strbuf_repeat(out, ' ', GAP);
}

/* A line with nothing on it is left out. */
static void end_line(struct strbuf *out)
{
    while (out->length && out->text[out->length - 1] == ' ')
        strbuf_truncate(out, out->length - 1);
    if (out->length && out->text[out->length - 1] != '\n')
        strbuf_add_char(out, '\n');
}

static void write_heading(struct wide *wide, size_t height)
{
    struct strbuf *out = &wide->heading;
    strbuf_truncate(out, 0);
    for (size_t left = height + 1; left-- > 0;) {
        start_line(wide, out, left == 1 ? "time" : "");
        text_add_padded(out, left == 1 ? "scope" : "", wide->scope_width);
        for (size_t i = 0; i < wide->columns.count; i++) {
            const struct row *row = column_at(wide, i)->first;
            add_right(out,
                      left ? spell_piece(wide, row->watch->name, left - 1) : spell_unit(wide, row),
                      GAP + column_at(wide, i)->width);
        }
        end_line(out);
    }
}

static void add_heading_if_due(struct wide *wide, struct strbuf *out)
{
    if (text_equal(wide->heading.text, wide->last_heading.text) &&
        wide->lines_since_heading + wide->lines.count <= LINES_PER_HEADING)
        return;
    strbuf_add(out, wide->last_heading.length ? "\n" : "");
    strbuf_add(out, wide->heading.text);
    strbuf_truncate(&wide->last_heading, 0);
    strbuf_add(&wide->last_heading, wide->heading.text);
    wide->lines_since_heading = 0;
}

static void wide_start(struct sheet *sheet)
{
    sheet->own = mem_alloc(sizeof(struct wide));
}

static void wide_finish(struct sheet *sheet)
{
    struct wide *wide = sheet->own;
    struct strbuf *out = &sheet->text;
    find_lines_and_columns(wide, sheet);
    place_cells(wide, sheet);
    write_heading(wide, measure(wide, sheet));
    add_heading_if_due(wide, out);
    const struct row *const *cell = wide->cells.items;
    vec_each(line, &wide->lines) {
        start_line(wide, out, spell_time(wide, sheet));
        text_add_padded(out, spell_scope(wide, *line), wide->scope_width);
        for (size_t i = 0; i < wide->columns.count; i++, cell++)
            add_right(out, *cell ? spell_cell(wide, *cell) : "-", GAP + column_at(wide, i)->width);
        end_line(out);
    }
    wide->lines_since_heading += wide->lines.count;
}

static void wide_free(struct sheet *sheet)
{
    struct wide *wide = sheet->own;
    vec_free(&wide->by_watch);
    vec_free(&wide->columns);
    vec_free(&wide->line_of);
    vec_free(&wide->lines);
    vec_free(&wide->cells);
    strbuf_free(&wide->piece);
    strbuf_free(&wide->heading);
    strbuf_free(&wide->last_heading);
    free(wide);
}

const struct writer wide_writer = {.start = wide_start,
                                   .finish = wide_finish,
                                   .free = wide_free,
                                   .time_decimals = 3,
                                   .has_timestamp = true};
