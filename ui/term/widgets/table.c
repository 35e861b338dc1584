#include "term/widgets/table.h"

#include "term/widgets/list.h"

enum {
    NARROWEST_COLUMN = FIGURE_WIDTH + 1,
    WIDEST_COLUMN = 22
};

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

/* A core's or a socket's count stands in the row of its first CPU. */
static const struct aggr_group *group_in_row(const struct app *app, const struct watch *watch,
                                             const struct aggr_group *row)
{
    const struct grouping *own = results_rows(app->results, watch, row->by);
    if (own == results_grouping(app->results, row->by))
        return row;
    return vec_find(wider, own, wider->members[0] == row->members[0]);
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

/* Scrolls so that the chosen watch shows. Each heading is a hotspot with the item -1 less its
 * watch's number. */
static void draw_columns(struct table *table, struct app *app, struct rect area, struct rect box)
{
    const struct glyphs *glyphs = app->canvas.glyphs;
    const char *const marks[ORDER_COUNT] = {glyphs->pointer, glyphs->down_arrow, glyphs->up};
    const int count = pane_count(app) - !pane_watch(app, pane_count(app) - 1);
    const int shown = clamp_int(area.width / NARROWEST_COLUMN, 1, count);
    const int width = min_int(area.width / shown, WIDEST_COLUMN);
    const int first = clamp_int(clamp_int(table->first_column, app->pane - shown + 1, app->pane), 0,
                                count - shown);
    table->first_column = first;
    for (int i = first; i < first + shown; i++) {
        struct rect field = rect_take_left(&area, width);
        rect_take_left(&field, 1);
        const struct rect heading = rect_take_top(&field, HEADING_LINES);
        canvas_hot_item(&app->canvas, heading, -1 - i);
        table_draw_heading(app, heading, i, i == app->pane ? marks[app->order] : NULL);
        draw_column(table, app, field, i);
    }
    struct rect edge = canvas_bottom_edge(box);
    if (shown < count)
        canvas_title_right(&app->canvas, &edge,
                           TEXT_OF("columns %d-%d of %d", first + 1, first + shown, count),
                           ROLE_MUTED);
}

void table_draw(struct table *table, struct app *app, struct rect area)
{
    struct rect inside = canvas_box(&app->canvas, area, ROLE_BORDER);
    struct evaluator chosen;
    results_bind(app->results, &chosen, pane_watch(app, app->pane));
    rows_collect(&table->rows, app, &chosen, ROWS_OF_ANY_WATCH);
    const int label_width = max_int(rows_label_width(&table->rows, app),
                                    rows_are_processes(app, chosen.watch) ? COMM_SIZE + 6 : 0);
    table->height = inside.height - HEADING_LINES - 1;
    table->top = clamp_int(table->top, 0, (int)table->rows.count - table->height);
    draw_labels(table, app, rect_take_left(&inside, min_int(label_width, inside.width / 2)));
    draw_columns(table, app, inside, area);
    rect_take_top(&area, HEADING_LINES + 1);
    list_draw_scrollbar(&app->canvas, rect_inset(area, 0, 1), table->top, (int)table->rows.count);
}
