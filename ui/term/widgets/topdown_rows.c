#include "term/widgets/topdown_rows.h"

#include "term/widgets/graph.h"
#include "term/widgets/rows.h"
#include "term/widgets/window.h"

enum {
    WIDEST_TITLE = 44,
    WIDEST_BAR = 100,
    WIDEST_HISTORY = 60,
    HISTORY_FROM = 36,
    FLAG_WIDTH = 2
};

struct value topdown_share(const struct app *app, const struct watch *watch)
{
    struct value value = app_total(app, watch);
    value.number = level_one_percent(watch, value.number);
    return value;
}

bool topdown_is_idle(const struct app *app, const struct watch *watch)
{
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    bool has_idle = false;
    vec_each(group, results_rows(app->results, watch, BY_AGGR_ID)) {
        const struct pane_row row = rows_read(app, &evaluator, group);
        if (state_has_value(row.value.state) && row.standing != STANDING_IDLE)
            return false;
        has_idle |= row.standing == STANDING_IDLE;
    }
    return has_idle;
}

static void read_history(struct trace *trace, const struct app *app, const struct watch *watch,
                         int frames)
{
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    trace_read(trace, app, &evaluator, results_all(app->results), frames);
}

bool topdown_rows_are_counted(const struct app *app, const struct topdown_rows *rows)
{
    vec_each(row, rows) {
        if ((*row)->node && (*row)->view_watch->state == STATE_AVAILABLE)
            return app_has_numbers(app);
    }
    return false;
}

/* The percentage that fills every node's history. */
static int history_scale(const struct app *app, const struct topdown_rows *rows)
{
    vec_each(row, rows) {
        if (!(*row)->node)
            continue;
        struct trace trace;
        read_history(&trace, app, (*row)->view_watch, WIDEST_HISTORY);
        if (level_one_percent((*row)->view_watch, trace_peak(&trace)) > 50)
            return 100;
    }
    return 50;
}

static void draw_node(struct app *app, struct rect line, const struct topdown_row *row,
                      int title_width, int level_one, int scale)
{
    struct canvas *canvas = &app->canvas;
    const struct glyphs *glyphs = canvas->glyphs;
    const struct value value = topdown_share(app, row->view_watch);
    struct rect title = rect_take_left(&line, title_width);
    rect_take_left(&title, 2 + 2 * row->depth);
    canvas_printf(canvas, &title, ROLE_MUTED, "%s ",
                  !row->node->has_children ? " "
                  : row->open              ? glyphs->unfolded
                                           : glyphs->folded);
    canvas_text(canvas, title, row->node->title, row->depth ? ROLE_PLAIN : BOLD);
    if (!state_has_value(value.state) && (value.state != STATE_ABSENT || !app_has_numbers(app))) {
        canvas_write_right(canvas, &line, state_label(value.state), figure_style(value));
        rect_take_right(&line, 2);
        const char *description = row->node->entry->definition.description;
        canvas_text(canvas, line, description ? description : "", ROLE_MUTED);
        return;
    }
    char percent[] = "%", text[FIGURE_SIZE];
    const struct watch in_percent = {.kind = KIND_METRIC, .unit = percent};
    const enum style colour = ROLE_SERIES + (unsigned)level_one % SERIES_COLOURS;
    line = rect_take_left(&line, WIDEST_BAR + WIDEST_HISTORY);
    if (line.width >= HISTORY_FROM) {
        const struct rect graph =
            rect_take_right(&line, line.width * WIDEST_HISTORY / (WIDEST_BAR + WIDEST_HISTORY));
        struct trace trace;
        read_history(&trace, app, row->view_watch, graph.width);
        graph_draw(canvas, graph, &trace, scale / level_one_percent(row->view_watch, 1), colour);
        rect_take_right(&line, 1);
    }
    const enum style flagged = value.over_threshold && !topdown_is_idle(app, row->view_watch)
                                   ? ROLE_BAD | BOLD
                                   : ROLE_MUTED;
    canvas_text_right(canvas, rect_take_right(&line, FLAG_WIDTH),
                      value.over_threshold ? glyphs->flag : "", flagged);
    canvas_text_right(canvas, rect_take_right(&line, NUMBER_WIDTH + 2),
                      figure_short(text, glyphs, &in_percent, value, AS_RATE),
                      value.over_threshold ? flagged : figure_style(value));
    canvas_fill(canvas, line, glyphs->track, ROLE_BORDER);
    graph_draw_bar(canvas, line, state_has_value(value.state) ? value.number / 100 : 0, colour);
}

void topdown_rows_draw(struct app *app, const struct topdown_rows *rows, struct list *list,
                       struct rect area)
{
    int title_width = 0, level_one = -1;
    vec_each(row, rows)
        title_width =
            max_int(title_width,
                    (*row)->node ? 6 + 2 * (*row)->depth + columns_of((*row)->node->title) : 0);
    title_width = min_int(title_width, min_int(WIDEST_TITLE, area.width / 2));
    const int scale = history_scale(app, rows);
    const int graphs_width = min_int(area.width - 1 - title_width, WIDEST_BAR + WIDEST_HISTORY);
    if (topdown_rows_are_counted(app, rows) && graphs_width >= HISTORY_FROM && area.height > 1) {
        struct rect line = rect_take_bottom(&area, 1);
        canvas_text_right(&app->canvas, rect_take_left(&line, title_width + graphs_width),
                          TEXT_OF("history %s%d%%", app->canvas.glyphs->up, scale), ROLE_MUTED);
    }
    const int spacing = 1 + (2 * (int)rows->count <= area.height);
    list_fit(list, (int)rows->count, area.height / spacing);
    list_draw_scrollbar(&app->canvas, area, list->top, list->count);
    rect_take_right(&area, 1);

    for (int i = 0; i < list->count && area.height; i++) {
        const struct topdown_row *row = rows->items[i];
        level_one = row->node ? level_one + !row->depth : -1;
        if (i < list->top)
            continue;
        rect_take_top(&area, spacing - 1);
        const struct rect line = rect_take_top(&area, 1);
        if (row->node)
            draw_node(app, line, row, title_width, level_one, scale);
        else
            canvas_text(&app->canvas, rect_inset(line, 2, 0), row->core_type ? row->core_type : "",
                        ROLE_ACCENT | BOLD);
        list_finish_row(&app->canvas, list, line, i);
    }
}
