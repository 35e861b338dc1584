#include "term/widgets/table.h"

#include "term/widgets/list.h"

enum {
    NARROWEST_COLUMN = FIGURE_WIDTH + 1,
    WIDEST_COLUMN = 22
};

/* Scrolls so that the watch `chosen` shows in `room` columns. */
static void columns_fit(struct columns *columns, const struct app *app, int room, int chosen)
{
    columns->count = pane_count(app);
    columns->count -= columns->count && !pane_watch(app, columns->count - 1);
    columns->shown = min_int(columns->count, max_int(room / NARROWEST_COLUMN, 1));
    columns->width = min_int(room / max_int(columns->shown, 1), WIDEST_COLUMN);
    columns->first = clamp_int(columns->first, chosen - columns->shown + 1, chosen);
    columns->first = clamp_int(columns->first, 0, columns->count - columns->shown);
}

static struct rect columns_field(const struct columns *columns, struct rect area, int watch)
{
    rect_take_left(&area, (watch - columns->first) * columns->width + 1);
    return rect_take_left(&area, columns->width - 1);
}

/* After the last punctuation that fits, where the name is too long for one line. */
static size_t name_break(const char *name, int width)
{
    if (columns_of(name) <= width)
        return 0;
    size_t at = 0;
    for (size_t i = 1; name[i] && i < (size_t)width; i++)
        at = strchr("-_.:/ ", name[i]) ? i + 1 : at;
    return at;
}

void table_draw_heading(struct app *app, struct rect field, int pane, const char *mark)
{
    struct canvas *canvas = &app->canvas;
    const struct watch *watch = pane_watch(app, pane);
    const enum style style = pane_colour(pane) | BOLD | (mark ? UNDERLINED : 0);
    char name[TITLE_SIZE], unit[FIGURE_SIZE];
    const size_t split = name_break(figure_title(name, sizeof(name), watch), field.width);
    canvas_text_right(canvas, rect_take_top(&field, 1), TEXT_OF("%.*s", (int)split, name), style);
    canvas_text_right(canvas, rect_take_top(&field, 1), name + split, style);

    canvas_write_right(canvas, &field, units_label(unit, watch, app->figures), ROLE_MUTED);
    rect_take_right(&field, unit[0] && unit[0] != ' ');
    canvas_text_right(canvas, field, mark ? mark : "", pane_colour(pane) | BOLD);
}

/* Each heading is a hotspot with the item -1 less its watch's number. */
static void columns_draw_headings(const struct columns *columns, struct app *app, struct rect area,
                                  int chosen, const char *mark)
{
    for (int i = columns->first; i < columns->first + columns->shown; i++) {
        const struct rect field = columns_field(columns, area, i);
        canvas_hot_item(&app->canvas, field, -1 - i);
        table_draw_heading(app, field, i, i == chosen ? mark : NULL);
    }
}

static void columns_draw_position(const struct columns *columns, struct canvas *canvas,
                                  struct rect box)
{
    const char *text = TEXT_OF("columns %d-%d of %d", columns->first + 1,
                               columns->first + columns->shown, columns->count);
    struct rect edge = canvas_bottom_edge(box);
    canvas_title_right(canvas, &edge, columns->shown < columns->count ? text : "", ROLE_MUTED);
}

/* A core's or a socket's count stands in the row of its first CPU. */
static const struct aggr_group *group_in_row(const struct app *app, const struct watch *watch,
                                             const struct aggr_group *row)
{
    const struct grouping *own = results_rows(app->results, watch, row->by);
    if (own == results_grouping(app->results, row->by))
        return row;
    vec_each(wider, own) {
        if (wider->members[0] == row->members[0])
            return wider;
    }
    return NULL;
}

static double column_peak(const struct table *table, const struct app *app,
                          const struct evaluator *evaluator)
{
    double peak = 0;
    vec_each(row, &table->rows) {
        const struct aggr_group *group = group_in_row(app, evaluator->watch, row->group);
        const double number =
            group ? units_number(evaluator->watch, app_value(app, evaluator, group), app->figures)
                  : 0;
        peak = number > peak ? number : peak;
    }
    return peak;
}

static void draw_column(const struct table *table, struct app *app, struct rect field, int pane)
{
    struct canvas *canvas = &app->canvas;
    const struct watch *watch = pane_watch(app, pane);
    const enum style colour = pane_colour(pane);
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    char text[FIGURE_SIZE];
    const struct value total = app_value(app, &evaluator, results_all(app->results));
    canvas_text_right(canvas, rect_take_top(&field, 1),
                      figure_short(text, canvas->glyphs, watch, total, app->figures),
                      figure_style(total) | BOLD);

    const double peak = column_peak(table, app, &evaluator);
    for (size_t i = (size_t)table->top; i < table->rows.count && field.height; i++) {
        const struct rect line = rect_take_top(&field, 1);
        const struct aggr_group *group = group_in_row(app, watch, table->rows.items[i].group);
        const struct pane_row row =
            group ? rows_read(app, &evaluator, group) : (struct pane_row){0};
        const struct value value = row.value;
        const bool is_highest = watch_is_count(watch) && peak > 0 && row.number >= peak;
        const enum style style =
            is_highest ? colour | BOLD : figure_judged_style(value, row.standing);
        if (value.state != STATE_ABSENT)
            canvas_text_right(canvas, line,
                              figure_short(text, canvas->glyphs, watch, value, app->figures),
                              style);
    }
}

static void draw_labels(const struct table *table, struct app *app, struct rect field)
{
    rect_take_top(&field, HEADING_LINES);
    canvas_text(&app->canvas, rect_take_top(&field, 1), "all", BOLD);
    for (size_t i = (size_t)table->top; i < table->rows.count && field.height; i++) {
        char label[ROW_LABEL_SIZE];
        canvas_text(&app->canvas, rect_take_top(&field, 1),
                    rows_label(label, app, table->rows.items[i].group), ROLE_MUTED);
    }
}

void table_draw(struct table *table, struct app *app, struct rect area)
{
    struct rect inside = canvas_box(&app->canvas, area, ROLE_BORDER);
    struct evaluator chosen;
    results_bind(app->results, &chosen, pane_watch(app, app->pane));
    rows_collect_every(&table->rows, app, &chosen);
    int label_width = rows_are_processes(app, chosen.watch) ? COMM_SIZE + 6 : 3;
    vec_each(row, &table->rows) {
        char label[ROW_LABEL_SIZE];
        label_width = max_int(label_width, columns_of(rows_label(label, app, row->group)));
    }
    table->height = inside.height - HEADING_LINES - 1;
    table->top = clamp_int(table->top, 0, (int)table->rows.count - table->height);
    draw_labels(table, app, rect_take_left(&inside, min_int(label_width, inside.width / 2)));

    struct columns *columns = &table->columns;
    const struct glyphs *glyphs = app->canvas.glyphs;
    const char *const marks[ORDER_COUNT] = {glyphs->pointer, glyphs->down_arrow, glyphs->up};
    columns_fit(columns, app, inside.width, app->pane);
    columns_draw_headings(columns, app, rect_take_top(&inside, HEADING_LINES), app->pane,
                          marks[app->order]);
    for (int i = columns->first; i < columns->first + columns->shown; i++)
        draw_column(table, app, columns_field(columns, inside, i), i);

    columns_draw_position(columns, &app->canvas, area);
    rect_take_top(&area, HEADING_LINES + 1);
    list_draw_scrollbar(&app->canvas, rect_inset(area, 0, 1), table->top, (int)table->rows.count);
}
