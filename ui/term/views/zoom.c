#include "term/views/zoom.h"

#include <math.h>

#include "base/clock.h"
#include "base/time_of_day.h"
#include "term/views/page.h"
#include "term/views/processes.h"
#include "term/views/row_actions.h"
#include "term/widgets/about.h"
#include "term/widgets/graph.h"
#include "term/widgets/list.h"
#include "term/widgets/pane.h"
#include "term/widgets/window.h"

enum {
    AXIS_WIDTH = 9,
    COLUMN_WIDTH = FIGURE_WIDTH + 1,
    LEAST_GRAPH_LINES = 4,
    NARROWEST_SPARKLINE = 6
};
enum statistic {
    NOW,
    MEAN,
    PEAK,
    TOTAL,
    COLUMN_COUNT
};

struct zoom {
    struct list list; /* the total, then the rows */
    struct pane_rows rows;
    const struct aggr_group *chosen; /* stays under the cursor when the rows are sorted anew */
};

/* The worst row that is past the threshold, or NULL. */
static const struct aggr_group *row_to_look_at(struct app *app, const struct watch *watch)
{
    struct zoom *zoom = app->states[VIEW_ZOOM];
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    rows_collect(&zoom->rows, app, &evaluator, ROWS_OF_WATCH);
    const struct pane_row *worst = NULL;
    vec_each(row, &zoom->rows) {
        if (row->standing == STANDING_ALARM &&
            (!worst || alarm_is_worse(watch, row->number, worst->number)))
            worst = row;
    }
    return worst ? worst->group : NULL;
}

void zoom_open(struct app *app)
{
    struct zoom *zoom = app->states[VIEW_ZOOM];
    if (pane_watch(app, app->pane)) {
        zoom->list = (struct list){0};
        zoom->chosen = row_to_look_at(app, pane_watch(app, app->pane));
        app_show(app, VIEW_ZOOM);
    } else if (pane_count(app)) {
        pane_describe_unavailable(app, page_open(app, "Cannot count here"));
    }
}

static const struct aggr_group *group_of_row(const struct app *app, int row)
{
    const struct zoom *zoom = app->states[VIEW_ZOOM];
    return row > 0 && row <= (int)zoom->rows.count ? zoom->rows.items[row - 1].group
                                                   : results_all(app->results);
}

/* The next round number whose half is round too. */
static double round_top(double peak)
{
    static const double steps[] = {1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10};
    if (!(peak > 0))
        return 1;
    const double unit = pow(10, floor(log10(peak)));
    size_t step = 0;
    while (step + 1 < COUNT_OF(steps) && steps[step] * unit < peak)
        step++;
    return steps[step] * unit;
}

static void draw_value_axis(struct app *app, struct rect axis, const struct watch *watch,
                            double top)
{
    struct canvas *canvas = &app->canvas;
    const struct rect rule = rect_take_right(&axis, 1);
    rect_take_right(&axis, 1);
    canvas_fill(canvas, rule, canvas->glyphs->down, ROLE_BORDER);
    const int halves = axis.height >= 7 ? 2 : 1;
    for (int i = 0; i <= halves; i++) {
        char text[FIGURE_SIZE];
        const int y = axis.y + (i == halves ? axis.height - 1 : axis.height * i / halves);
        canvas_text_right(canvas, (struct rect){axis.x, y, axis.width, 1},
                          figure_plain(text, watch, top * (halves - i) / halves), ROLE_MUTED);
        canvas_put(canvas, rule.x, y, canvas->glyphs->tick, ROLE_BORDER);
    }
}

static enum time_style time_style_of(const struct window *window)
{
    return figure_time_style(window_start(window).wall_ns, window_moment(window, 0).wall_ns);
}

/* Intervals can change and clocks can step, so each label is read from its own frame. A log that
 * has no time of day gets the time before the frame on show. */
static void draw_time_axis(struct app *app, struct rect line, const struct window *window,
                           int columns)
{
    enum {
        SPACING = 20
    };
    for (int age = 0; age < columns; age += SPACING) {
        const struct moment moment = window_moment(window, age);
        char time[FIGURE_SIZE];
        figure_duration(time, window_moment(window, 0).time_ns - moment.time_ns);
        const char *text = age ? TEXT_OF("-%s", time) : "now";
        if (moment.wall_ns)
            text = time_of_day_text(time, moment.wall_ns, time_style_of(window));
        if (line.width - age >= columns_of(text))
            canvas_text_right(&app->canvas, (struct rect){line.x, line.y, line.width - age, 1},
                              text, ROLE_MUTED);
    }
}

static void draw_graph(struct app *app, struct rect area, const struct window *window,
                       const struct evaluator *evaluator, const struct aggr_group *group)
{
    struct rect times = rect_take_bottom(&area, 1);
    const struct rect axis = rect_take_left(&area, AXIS_WIDTH);
    struct trace trace;
    window_trace(window, evaluator, group, &trace);
    const double top = round_top(rows_scale(evaluator->watch, trace_peak(&trace)));
    draw_value_axis(app, axis, evaluator->watch, top);
    graph_draw(&app->canvas, area, &trace, top, pane_colour(app->pane));
    rect_take_left(&times, AXIS_WIDTH);
    draw_time_axis(app, times, window, trace.count);
}

/* What the mean, the peak and the total cover. The length leaves out a recording's gaps. */
static void draw_span(struct app *app, struct rect box, const struct window *window,
                      const struct evaluator *evaluator)
{
    struct stretch all;
    window_sum(window, evaluator, results_all(app->results), &all);
    if (!window->frames.end || !(all.seconds > 0))
        return;
    const struct moment first = window_start(window), last = window_moment(window, 0);
    const enum time_style style = time_style_of(window);
    const char *what = watch_is_count(evaluator->watch) ? "mean, peak and total" : "mean and peak";
    char length[FIGURE_SIZE], from[TIME_OF_DAY_SIZE], to[TIME_OF_DAY_SIZE];
    figure_duration(length, (uint64_t)(all.seconds * (double)NS_PER_SECOND));
    time_of_day_text(from, first.wall_ns - first.duration_ns, style);
    time_of_day_text(to, last.wall_ns, style);
    if (last.wall_ns &&
        canvas_footnote(&app->canvas, box, TEXT_OF("%s of %s, %s to %s", what, length, from, to)))
        return;
    if (!canvas_footnote(&app->canvas, box, TEXT_OF("%s of %s", what, length)))
        canvas_footnote(&app->canvas, box, TEXT_OF("of %s", length));
}

static int columns_shown(struct rect line, int label_width)
{
    return clamp_int((line.width - label_width) / COLUMN_WIDTH, 1, COLUMN_COUNT);
}

static void draw_headings(struct app *app, struct rect line, const struct watch *watch,
                          int label_width)
{
    static const char *const names[COLUMN_COUNT] = {"now", "mean", "peak", "total"};
    for (int column = columns_shown(line, label_width); column-- > 0;) {
        const struct rect field = rect_take_right(&line, COLUMN_WIDTH);
        if (column != TOTAL || watch_is_count(watch))
            canvas_text_right(&app->canvas, field, names[column], ROLE_MUTED | UNDERLINED);
    }
}

static void draw_row(struct app *app, struct rect line, const struct window *window,
                     const struct evaluator *evaluator, const struct aggr_group *group,
                     int label_width, double top)
{
    struct canvas *canvas = &app->canvas;
    const struct watch *watch = evaluator->watch;
    const uint64_t frame = results_shown_frame(app->results);
    struct stretch stretch;
    window_sum(window, evaluator, group, &stretch);
    const struct value now = evaluator_read(evaluator, group, frame),
                       total = stretch_total(&stretch, evaluator, group);
    struct trace trace;
    window_trace(window, evaluator, group, &trace);

    char texts[COLUMN_COUNT][FIGURE_SIZE] = {{0}}, label[ROW_LABEL_SIZE];
    figure_short(texts[NOW], canvas->glyphs, watch, now, AS_RATE);
    figure_short(texts[MEAN], canvas->glyphs, watch, total, AS_RATE);
    trace_name_peak(texts[PEAK], &trace, canvas->glyphs, watch);
    if (watch_is_count(watch))
        figure_short(texts[TOTAL], canvas->glyphs, watch, total, AS_TOTAL);
    const enum standing standing = results_judge(app->results, evaluator, group, now, false);
    for (int column = columns_shown(line, label_width); column-- > 0;)
        canvas_text_right(canvas, rect_take_right(&line, COLUMN_WIDTH), texts[column],
                          column == NOW ? figure_judged_style(now, standing) : figure_style(total));

    rect_take_left(&line, 2);
    canvas_text(canvas, rect_take_left(&line, label_width - 2), rows_label(label, app, group),
                standing == STANDING_ALARM ? ROLE_ALERT | BOLD
                : group->by == BY_ALL      ? BOLD
                                           : ROLE_PLAIN);
    if (line.width >= NARROWEST_SPARKLINE && group->by != BY_ALL)
        graph_draw(canvas, line, &trace, top, pane_colour(app->pane));
}

static void draw_rows(struct app *app, struct rect area, const struct window *window,
                      const struct evaluator *evaluator)
{
    struct zoom *zoom = app->states[VIEW_ZOOM];
    const int label_width = rows_label_width(&zoom->rows, app) + 3;
    const struct rect headings = rect_take_top(&area, 1);
    draw_headings(app, headings, evaluator->watch, label_width);
    const int end = list_open(&app->canvas, &zoom->list, (int)zoom->rows.count + 1,
                              (struct rect){area.x, area.y, area.width + 2, area.height});

    const int first_row = max_int(zoom->list.top - 1, 0), end_row = max_int(end - 1, first_row);
    const int graph_width = area.width - label_width - COLUMN_COUNT * COLUMN_WIDTH;
    const double top = rows_scale(evaluator->watch,
                                  rows_read_traces(&zoom->rows, (size_t)first_row, (size_t)end_row,
                                                   app, evaluator, graph_width));
    char scale[FIGURE_SIZE];
    if (end_row > first_row && top > 0 && graph_width >= NARROWEST_SPARKLINE)
        canvas_printf(
            &app->canvas,
            &(struct rect){headings.x + label_width, headings.y, graph_width, headings.height},
            ROLE_MUTED, "%s%s", app->canvas.glyphs->up, figure_plain(scale, evaluator->watch, top));
    for (int row = zoom->list.top; row < end; row++) {
        const struct rect line = rect_take_top(&area, 1);
        draw_row(app, line, window, evaluator, group_of_row(app, row), label_width, top);
        list_finish_row(&app->canvas, &zoom->list, line, row);
    }
}

static void follow_choice(struct zoom *zoom)
{
    for (size_t i = 0; i < zoom->rows.count; i++) {
        if (zoom->rows.items[i].group == zoom->chosen)
            zoom->list.cursor = (int)i + 1;
    }
}

static void draw(struct app *app, struct rect area)
{
    struct zoom *zoom = app->states[VIEW_ZOOM];
    const struct watch *watch = pane_watch(app, app->pane);
    if (!watch) {
        app_show(app, VIEW_LIVE);
        app->views[VIEW_LIVE]->draw(app, area);
        return;
    }
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    struct rect inside = pane_draw_frame(app, area, &evaluator, pane_colour(app->pane), true);
    rows_collect(&zoom->rows, app, &evaluator, ROWS_OF_WATCH);
    if (zoom->rows.count == 1 && group_kind(zoom->rows.items[0].group) == AGGR_ANYWHERE)
        zoom->rows.count = 0;
    follow_choice(zoom);
    const struct aggr_group *group = group_of_row(app, zoom->list.cursor);

    AUTO_FREE(document) about = {0};
    about_watch(app, watch, &about);
    about_inputs(app, watch, group, &about);
    const int lines = app_has_numbers(app)
                          ? min_int(document_height(&about, inside.width), inside.height / 3)
                          : inside.height;
    document_draw(&about, &app->canvas, rect_take_bottom(&inside, lines));
    if (!app_has_numbers(app))
        return;

    rect_take_bottom(&inside, lines && inside.height > 12);
    const int table_lines = min_int((int)zoom->rows.count + 2, max_int(inside.height / 2, 2));
    const struct window window =
        window_open(app, &evaluator, group_of_row(app, 1), inside.width - AXIS_WIDTH);
    draw_span(app, area, &window, &evaluator);
    if (inside.height - table_lines >= LEAST_GRAPH_LINES)
        draw_graph(app, rect_take_top(&inside, inside.height - table_lines), &window, &evaluator,
                   group);
    draw_rows(app, inside, &window, &evaluator);
}

static void open_processes(struct app *app)
{
    const struct zoom *zoom = app->states[VIEW_ZOOM];
    processes_view_focus(app, group_of_row(app, zoom->list.cursor));
}

static void click(struct app *app, int item)
{
    struct zoom *zoom = app->states[VIEW_ZOOM];
    zoom->list.cursor = item;
    zoom->chosen = group_of_row(app, item);
}

static bool act(struct app *app, enum action action)
{
    struct zoom *zoom = app->states[VIEW_ZOOM];
    const int neighbour = app->pane + (action == DO_RIGHT) - (action == DO_LEFT);
    if (action == DO_OPEN)
        open_processes(app);
    else if (neighbour != app->pane)
        app->pane = pane_watch(app, neighbour) ? neighbour : app->pane;
    else if (list_move(&zoom->list, action))
        click(app, zoom->list.cursor);
    else
        return row_actions_act(app, action);
    return true;
}

static bool offers(const struct app *app, enum action action)
{
    if (action == DO_OPEN)
        return app_has_numbers(app) && !session_target(app->session)->accounts_only;
    if (action == DO_STEP_ON)
        return app->replay || results_show_the_past(app->results);
    return row_actions_offer(app, action);
}

static void destroy(struct app *app)
{
    rows_free(&((struct zoom *)app->states[VIEW_ZOOM])->rows);
}

const struct view zoom_view = {.state_size = sizeof(struct zoom),
                               .draw = draw,
                               .act = act,
                               .offers = offers,
                               .click = click,
                               .destroy = destroy};
