#include "term/widgets/pane.h"

#include "base/text.h"
#include "term/widgets/graph.h"
#include "term/widgets/heat.h"
#include "term/widgets/window.h"

enum {
    NARROWEST_GRAPH = 4,
    TALLEST_PROCESS_BAND = 1
};

int pane_count(const struct app *app)
{
    int counting = 0;
    vec_each(watch, selection_watches(app->selection))
        counting += (*watch)->state == STATE_AVAILABLE;
    return counting + (counting < (int)selection_watches(app->selection)->count);
}

const struct watch *pane_watch(const struct app *app, int pane)
{
    vec_each(watch, selection_watches(app->selection)) {
        if ((*watch)->state == STATE_AVAILABLE && !pane--)
            return *watch;
    }
    return NULL;
}

enum style pane_colour(int pane)
{
    return ROLE_SERIES + (unsigned)pane % SERIES_COLOURS;
}

static void draw_name(struct canvas *canvas, struct rect *edge, const char *name, enum style colour,
                      bool chosen)
{
    canvas_title(canvas, edge, chosen ? TEXT_OF("%s %s", canvas->glyphs->pointer, name) : name,
                 colour | BOLD);
}

static bool alarms_anywhere(const struct app *app, const struct evaluator *evaluator)
{
    const struct watch *watch = evaluator->watch;
    if (!watch->threshold)
        return false;
    const struct grouping *groups = results_rows(app->results, watch, BY_AGGR_ID);
    return vec_any(group, groups, rows_read(app, evaluator, group).standing == STANDING_ALARM);
}

struct rect pane_draw_frame(struct app *app, struct rect area, const struct evaluator *evaluator,
                            enum style colour, bool chosen)
{
    enum {
        TITLE_PADDING = 6
    };
    struct canvas *canvas = &app->canvas;
    const struct watch *watch = evaluator->watch;
    const bool alarms = alarms_anywhere(app, evaluator);
    const struct rect inside = canvas_box(canvas, area,
                                          alarms   ? ROLE_WARN
                                          : chosen ? colour
                                                   : ROLE_BORDER);
    const struct pane_row all = rows_read(app, evaluator, results_all(app->results));
    const struct value total = all.value;
    struct rect top = canvas_top_edge(area), bottom = canvas_bottom_edge(area);
    char name[TITLE_SIZE], text[FIGURE_SIZE];
    figure_title(name, sizeof(name), watch);

    /* A long unit gives way to the name, and goes under the pane. */
    const char *unit = units_label(text, watch, app->figures);
    const bool unit_below =
        unit[0] == ' ' &&
        columns_of(name) + columns_of(unit) + NUMBER_WIDTH + TITLE_PADDING > top.width;
    if (unit_below)
        canvas_title(canvas, &bottom, unit + 1, ROLE_MUTED);
    (unit_below ? figure_short : figure_long)(text, canvas->glyphs, watch, total, app->figures);
    canvas_title_right(canvas, &top, app_has_numbers(app) ? text : "",
                       all.standing == STANDING_ALARM ? ROLE_ALERT | BOLD
                                                      : figure_style(total) | BOLD);
    draw_name(canvas, &top, name, alarms ? ROLE_WARN : colour, chosen);

    if (session_counts_machine(app->session, watch))
        canvas_title(canvas, &bottom, "whole machine", ROLE_ACCENT);
    const bool is_coarse = watch_reads_accounts(watch) && total.state == STATE_ESTIMATED;
    canvas_title(canvas, &bottom,
                 is_coarse ? "10 ms steps" : figure_caveat(text, total, evaluator_mode(evaluator)),
                 total.state > STATE_ESTIMATED ? ROLE_WARN : ROLE_MUTED);
    return inside;
}

/* The widths that every row of a pane shares. */
struct band_style {
    int label_width, figure_width, graph_width;
    enum style colour;
};

static struct band_style measure_bands(const struct app *app, const struct evaluator *evaluator,
                                       const struct pane_rows *rows, int width)
{
    struct band_style style = {.label_width = rows_label_width(rows, app),
                               .figure_width = NUMBER_WIDTH};
    vec_each(row, rows) {
        char text[FIGURE_SIZE];
        figure_short(text, app->canvas.glyphs, evaluator->watch, row->value, app->figures);
        /* A formula comes and goes on a quiet CPU, and the graph must not shift each time. */
        const int least =
            evaluator->watch->kind == KIND_METRIC ? columns_of(state_label(STATE_UNDEFINED)) : 0;
        style.figure_width = max_int(style.figure_width, max_int(least, columns_of(text)));
    }
    if (rows_are_processes(app, evaluator->watch))
        style.label_width = min_int(COMM_SIZE + 7, width * 2 / 5);
    style.graph_width = width - style.label_width - style.figure_width - 2;
    return style;
}

static void draw_band(struct app *app, struct rect band, const struct evaluator *evaluator,
                      const struct pane_row *row, const struct trace *trace,
                      const struct band_style *style, double top)
{
    struct canvas *canvas = &app->canvas;
    struct rect line = {band.x, band.y + band.height - 1, band.width, 1};
    char text[FIGURE_SIZE];
    const bool is_all = row->group->by == BY_ALL;
    canvas_text(canvas, rect_take_left(&line, style->label_width),
                rows_label(text, app, row->group),
                row->standing == STANDING_ALARM ? ROLE_ALERT | BOLD
                : is_all                        ? BOLD
                                                : ROLE_MUTED);
    canvas_text_right(
        canvas, line,
        figure_short(text, canvas->glyphs, evaluator->watch, row->value, app->figures),
        figure_judged_style(row->value, row->standing) | (is_all ? BOLD : 0));
    if (style->graph_width < NARROWEST_GRAPH)
        return;
    graph_draw(canvas, (struct rect){line.x + 1, band.y, style->graph_width, band.height}, trace,
               top, row->standing == STANDING_ALARM ? ROLE_WARN : style->colour);
}

/* The numbers that fill the graphs. A count's total needs one of its own. */
struct scales {
    double rows, all;
};

static void draw_scales(struct canvas *canvas, struct rect box, const struct watch *watch,
                        struct scales scales)
{
    if (!(scales.rows > 0 || scales.all > 0))
        return;
    char rows[FIGURE_SIZE], all[FIGURE_SIZE];
    const char *up = canvas->glyphs->up;
    figure_plain(rows, watch, scales.rows);
    figure_plain(all, watch, scales.all);
    const bool differ = scales.all > 0 && scales.rows > 0 && !text_equal(rows, all);
    if (differ &&
        (canvas_footnote(canvas, box, TEXT_OF("all %s%s, rows %s%s", up, all, up, rows)) ||
         canvas_footnote(canvas, box, TEXT_OF("%s%s %s%s", up, all, up, rows))))
        return;
    /* What the caveats leave no room for goes into the top border, the total's scale first. */
    const char *last = TEXT_OF("%s%s", up, scales.rows > 0 ? rows : all);
    if (!canvas_footnote(canvas, box, last))
        canvas_title_in_gap(canvas, canvas_top_edge(box), last, ROLE_MUTED);
    if (differ)
        canvas_title_in_gap(canvas, canvas_top_edge(box), TEXT_OF("%s%s", up, all), ROLE_MUTED);
}

/* The rows share a scale, and the lines that are left over show the total. */
static struct scales draw_bands(struct app *app, struct rect area,
                                const struct evaluator *evaluator, struct pane_rows *rows,
                                enum style colour)
{
    const bool of_processes = rows_are_processes(app, evaluator->watch);
    const int most = of_processes ? area.height - area.height / 4 : area.height;
    rows->count = (size_t)min_int((int)rows->count, most);
    const int count = (int)rows->count;
    const bool with_total = (count != 1 || of_processes) && count < area.height;
    const int height =
        of_processes ? TALLEST_PROCESS_BAND : area.height / max_int(count + with_total, 1);

    struct band_style style = measure_bands(app, evaluator, rows, area.width);
    style.colour = colour;
    const struct watch *watch = evaluator->watch;
    struct scales scales = {.rows =
                                rows_scale(watch, rows_read_traces(rows, 0, rows->count, app,
                                                                   evaluator, style.graph_width))};
    if (with_total) {
        const struct pane_row total = rows_read(app, evaluator, results_all(app->results));
        struct trace trace;
        trace_read(&trace, app, evaluator, total.group, style.graph_width);
        scales.all = trace_peak(&trace);
        if (!watch_is_count(watch))
            scales.all = scales.rows = fmax(scales.all, scales.rows);
        draw_band(app, rect_take_top(&area, area.height - count * height), evaluator, &total,
                  &trace, &style, scales.all);
    }
    for (size_t i = 0; i < rows->count; i++)
        draw_band(app, rect_take_top(&area, height), evaluator, &rows->items[i],
                  &rows->traces.items[i], &style, scales.rows);
    return scales;
}

static bool is_unavailable_for(const struct watch *watch, const char *reason)
{
    return watch->state != STATE_AVAILABLE && text_equal(watch->reason, reason);
}

/* For the first watch that cannot count for its reason, names all that share it. Else false. */
static bool name_unavailable(const struct app *app, const struct watch *first,
                             struct strbuf *heading)
{
    strbuf_truncate(heading, 0);
    if (first->state == STATE_AVAILABLE)
        return false;
    vec_each(watch, selection_watches(app->selection)) {
        char title[TITLE_SIZE];
        if (*watch != first && !is_unavailable_for(*watch, first->reason))
            continue;
        if (*watch != first && !heading->length)
            return false;
        strbuf_add(heading, heading->length ? ", " : "");
        strbuf_add(heading, figure_title(title, sizeof(title), *watch));
    }
    strbuf_add(heading, ": ");
    strbuf_add(heading, state_label(first->state));
    return true;
}

void pane_describe_unavailable(struct app *app, struct document *text)
{
    vec_each(watch, selection_watches(app->selection)) {
        if (name_unavailable(app, *watch, &app->scratch)) {
            document_add(text, NULL, app->scratch.text, BOLD);
            document_add(text, NULL, (*watch)->reason, ROLE_MUTED);
        }
    }
}

static void draw_unavailable(struct app *app, struct rect area, bool chosen)
{
    struct rect edge = canvas_top_edge(area);
    struct rect inside = canvas_box(&app->canvas, area, chosen ? ROLE_WARN : ROLE_BORDER);
    draw_name(&app->canvas, &edge, "cannot count here", ROLE_WARN, chosen);
    vec_each(watch, selection_watches(app->selection)) {
        if (inside.height > 0 && name_unavailable(app, *watch, &app->scratch)) {
            document_draw_text(&app->canvas, &inside, app->scratch.text, BOLD);
            document_draw_text(&app->canvas, &inside, (*watch)->reason, ROLE_MUTED);
        }
    }
}

/* Also one that has never got a counter, where the cause is known. */
static bool has_failed(const struct app *app, const struct evaluator *evaluator)
{
    const struct aggr_group *all = results_all(app->results);
    const enum state state = app_value(app, evaluator, all).state;
    return state > STATE_AVAILABLE ||
           (state == STATE_NOT_COUNTED && evaluator_reason(evaluator) &&
            evaluator_total(evaluator, all, results_shown_frame(app->results)).state ==
                STATE_NOT_COUNTED);
}

void pane_draw(struct app *app, struct rect area, int pane, bool heat, struct pane_rows *scratch)
{
    const struct watch *watch = pane_watch(app, pane);
    const bool chosen = pane == app->pane && app->view == VIEW_LIVE;
    if (watch)
        pane_draw_watch(app, area, watch, pane_colour(pane), chosen, heat, scratch);
    else
        draw_unavailable(app, area, chosen);
}

void pane_draw_watch(struct app *app, struct rect area, const struct watch *watch,
                     enum style colour, bool chosen, bool heat, struct pane_rows *scratch)
{
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    struct rect inside = pane_draw_frame(app, area, &evaluator, colour, chosen);
    if (!app_has_numbers(app) || has_failed(app, &evaluator)) {
        document_draw_text(&app->canvas, &inside,
                           app_has_numbers(app) ? evaluator_reason(&evaluator) : watch->description,
                           ROLE_MUTED);
        return;
    }
    rows_collect(scratch, app, &evaluator, ROWS_OF_WATCH);
    const bool rows_serve =
        (int)scratch->count <= inside.height && (app->style != STYLE_HEAT || scratch->count < 2);
    /* Beside processes, the layout has made no room for a row for each CPU. */
    if (rows_can_be_processes(app))
        heat = !rows_are_processes(app, watch);
    if (heat && !rows_serve) {
        heat_draw(app, inside, &evaluator, scratch, colour);
        return;
    }
    draw_scales(&app->canvas, area, watch, draw_bands(app, inside, &evaluator, scratch, colour));
}
