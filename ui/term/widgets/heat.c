#include "term/widgets/heat.h"

#include <math.h>

#include "base/text.h"
#include "term/app/layout.h"
#include "term/widgets/graph.h"
#include "term/widgets/window.h"

enum {
    MOST_CORE_TYPES = 9,
    MOST_NAMED = 8
};

/* Sockets divide a map, or the nodes of a machine that has one socket. BY_ALL where neither does.
 */
static enum group_by domain_of(const struct app *app)
{
    if (app->by == BY_ALL || app->by == BY_SOCKET || app->by == BY_NODE)
        return BY_ALL;
    return results_grouping(app->results, BY_SOCKET)->count > 1 ? BY_SOCKET
           : results_grouping(app->results, BY_NODE)->count > 1 ? BY_NODE
                                                                : BY_ALL;
}

int heat_sections(const struct app *app)
{
    if (rows_can_be_processes(app) || results_shown_history(app->results)->aggr_count < 2)
        return 0;
    return (int)results_grouping(app->results, domain_of(app))->count *
           max_int((int)app->machine->core_pmu_count, 1);
}

/* A socket's uncore instances lie in no particular node. */
static bool has_domain(const struct app *app, const struct aggr_group *group)
{
    const enum group_by domain = domain_of(app);
    return group->instance ? domain == BY_SOCKET
                           : domain != BY_ALL && group_kind(group) != AGGR_SOCKET;
}

static int domain_number(const struct app *app, const struct aggr_group *group)
{
    if (!has_domain(app, group))
        return 0;
    return domain_of(app) == BY_SOCKET ? group->aggr.socket : group->aggr.node;
}

/* By section, with the threads of a core side by side. */
static void arrange(const struct app *app, struct pane_rows *rows)
{
    vec_each(row, rows) {
        const char *tag = NULL;
        const int domain = domain_number(app, row->group);
        row->section = (domain < 0 ? CPU_LIMIT : domain) * MOST_CORE_TYPES +
                       rows_core_type(app, row->group, &tag);
        row->rank = (double)row->section * INT32_MAX + row->group->aggr.core;
    }
    rows_sort(rows);
}

static size_t section_end(const struct pane_rows *rows, size_t start)
{
    size_t end = start;
    while (end < rows->count && rows->items[end].section == rows->items[start].section)
        end++;
    return end;
}

static struct heat_grid plan_grid(const struct pane_rows *rows, struct rect area)
{
    int sections = 0, longest = 1;
    for (size_t start = 0, end = 0; start < rows->count; start = end, sections++) {
        end = section_end(rows, start);
        longest = max_int(longest, (int)(end - start));
    }
    return layout_heat(max_int(sections, 1), longest, area.width - HEAT_LABEL_WIDTH, area.height);
}

/* An alarm comes first, so that folding never hides one, and an idle CPU's ratio after any other.
 */
static int claim_on_attention(const struct pane_row *row)
{
    if (isnan(row->number))
        return 0;
    return row->standing == STANDING_ALARM ? 3 : row->standing == STANDING_IDLE ? 1 : 2;
}

static const struct pane_row *worst_of(const struct watch *watch, const struct pane_row *rows,
                                       size_t count)
{
    const struct pane_row *worst = rows;
    for (size_t i = 1; i < count; i++) {
        const int lead = claim_on_attention(&rows[i]) - claim_on_attention(worst);
        if (lead > 0 || (!lead && alarm_is_worse(watch, rows[i].number, worst->number)))
            worst = &rows[i];
    }
    return worst;
}

/* What the map is drawn against. */
struct ramp {
    const struct watch *watch;
    double top;
    bool has_idle; /* then the lowest step means idle, and nothing else */
};

/* An idle CPU's ratio can be anything, and would flatten the others. */
static struct ramp ramp_for(const struct watch *watch, const struct pane_rows *rows)
{
    double peak = 0;
    bool has_idle = false;
    vec_each(row, rows) {
        has_idle |= row->standing == STANDING_IDLE;
        peak = row->standing == STANDING_IDLE ? peak : fmax(peak, row->number);
    }
    return (struct ramp){watch, rows_scale(watch, peak), has_idle};
}

/* 0 for zero, then 1 to 4 by quarters of `top`. */
static int heat_step(double number, double top)
{
    if (!(number > 0 && top > 0))
        return 0;
    return number >= top ? HEAT_STEPS - 1 : 1 + (int)(number / top * (HEAT_STEPS - 1));
}

static enum style heat_style(int step)
{
    return step ? ROLE_HEAT + (unsigned)step - 1 : ROLE_BORDER;
}

static uint32_t heat_glyph(const struct app *app, int step)
{
    return (app->theme == THEME_MONO ? app->canvas.glyphs->heat : app->canvas.glyphs->tiles)[step];
}

static void draw_cell(struct app *app, struct rect cell, const struct pane_row *row,
                      struct ramp ramp)
{
    struct canvas *canvas = &app->canvas;
    char label[ROW_LABEL_SIZE];
    rect_take_right(&cell, cell.width > 1);
    if (cell.height > 1)
        canvas_text(canvas, rect_take_bottom(&cell, 1), rows_label(label, app, row->group),
                    ROLE_MUTED);

    const int step = row->standing == STANDING_IDLE
                         ? 0
                         : max_int(heat_step(row->number, ramp.top), ramp.has_idle);
    if (row->standing == STANDING_ALARM)
        canvas_fill(canvas, cell, '!', ROLE_ALERT | BOLD);
    else if (!isnan(row->number) && row->value.state > STATE_ESTIMATED)
        canvas_fill(canvas, cell, '?', heat_style(max_int(step, 1)));
    else if (!isnan(row->number))
        canvas_fill(canvas, cell, heat_glyph(app, step), heat_style(step));
    else if (row->value.state == STATE_OFFLINE)
        canvas_fill(canvas, cell, canvas->glyphs->offline, ROLE_MUTED);
    else if (row->value.state != STATE_ABSENT)
        canvas_fill(canvas, cell, row->value.state == STATE_UNDEFINED ? canvas->glyphs->track : '?',
                    figure_style(row->value));
}

static void draw_section_label(struct app *app, struct rect field, const struct aggr_group *group)
{
    const char *tag = NULL;
    const int domain = domain_number(app, group);
    rows_core_type(app, group, &tag);
    if (domain < 0)
        canvas_text(&app->canvas, field, "offline", ROLE_MUTED);
    else if (!has_domain(app, group))
        canvas_printf(&app->canvas, &field, ROLE_MUTED, "%s%s", tag,
                      *tag ? " cores" : grouping_noun(group));
    else if (*tag)
        canvas_printf(&app->canvas, &field, ROLE_MUTED, "%c%d %s",
                      domain_of(app) == BY_SOCKET ? 's' : 'n', domain, tag);
    else
        canvas_printf(&app->canvas, &field, ROLE_MUTED, "%s%d",
                      domain_of(app) == BY_SOCKET ? "socket" : "node", domain);
}

static int section_lines(const struct heat_grid *grid, size_t rows)
{
    return divide_up(divide_up((int)rows, grid->fold), grid->per_line) * grid->cell_height;
}

static void draw_section(struct app *app, struct rect area, const struct heat_grid *grid,
                         const struct pane_row *rows, size_t count, struct ramp ramp)
{
    const struct rect label = rect_take_left(&area, HEAT_LABEL_WIDTH);
    if (grid->by_section)
        draw_section_label(app, label, rows->group);
    const size_t fold = (size_t)grid->fold;
    for (size_t first = 0; first < count; first += fold) {
        const int index = (int)(first / fold);
        const struct rect cell = {area.x + index % grid->per_line * grid->cell_width,
                                  area.y + index / grid->per_line * grid->cell_height,
                                  grid->cell_width, grid->cell_height};
        if (rect_has(area, cell.x + cell.width - 1, cell.y + cell.height - 1))
            draw_cell(
                app, cell,
                worst_of(ramp.watch, rows + first, count - first < fold ? count - first : fold),
                ramp);
    }
}

static void draw_steps(struct app *app, struct rect *line, int from, int to)
{
    const struct rect field = rect_take_right(line, to - from + 1);
    for (int step = from; step < to; step++)
        canvas_put(&app->canvas, field.x + step - from, field.y, heat_glyph(app, step),
                   heat_style(step));
}

static void draw_legend(struct app *app, struct rect *line, struct ramp ramp)
{
    enum {
        ROOM_FOR_IDLE = 34
    };
    struct canvas *canvas = &app->canvas;
    char text[FIGURE_SIZE];
    canvas_write_right(canvas, line, figure_plain(text, ramp.watch, ramp.top), ROLE_MUTED);
    draw_steps(app, line, ramp.has_idle, HEAT_STEPS);
    canvas_write_right(canvas, line, " 0 ", ROLE_MUTED);
    if (ramp.has_idle && line->width >= ROOM_FOR_IDLE) {
        canvas_write_right(canvas, line, "idle ", ROLE_MUTED);
        draw_steps(app, line, 0, 1);
        rect_take_right(line, 2);
    }
}

static const char *word_for_worst(const struct watch *watch)
{
    if (watch->low_is_bad)
        return "lowest";
    return watch_reads_accounts(watch) && text_equal_any_case(watch->name, CPU_BUSY_METRIC)
               ? "busiest"
               : "highest";
}

static void draw_worst(struct app *app, struct rect line, struct pane_rows *rows, struct ramp ramp)
{
    enum {
        ROOM_FOR_LEGEND = 26
    };
    struct canvas *canvas = &app->canvas;
    const struct watch *watch = ramp.watch;
    if (line.width >= ROOM_FOR_LEGEND && ramp.top > 0)
        draw_legend(app, &line, ramp);
    if (worst_of(watch, rows->items, rows->count)->standing == STANDING_IDLE) {
        canvas_text(canvas, line, "too idle to tell", ROLE_MUTED);
        return;
    }
    for (size_t named = 0; named < MOST_NAMED && named < rows->count; named++) {
        struct pane_row *row =
            &rows->items[worst_of(watch, rows->items, rows->count) - rows->items];
        char label[ROW_LABEL_SIZE], figure[FIGURE_SIZE];
        rows_label(label, app, row->group);
        figure_short(figure, canvas->glyphs, watch, row->value, app->figures);
        const int width = columns_of(label) + 1 + columns_of(figure);
        if (!(row->number > 0 || (watch->low_is_bad && row->number >= 0)) ||
            row->standing == STANDING_IDLE || (named && width > line.width))
            break;
        if (!named && line.width >= HEAT_LABEL_WIDTH - 1 + width)
            canvas_printf(canvas, &line, ROLE_MUTED, "%-7s ", word_for_worst(watch));
        const bool alarms = row->standing == STANDING_ALARM;
        canvas_printf(canvas, &line, alarms ? ROLE_ALERT | BOLD : ROLE_ACCENT, "%s ", label);
        canvas_write(canvas, &line, figure, figure_judged_style(row->value, row->standing));
        rect_take_left(&line, 2);
        row->number = NAN;
    }
}

static void draw_total(struct app *app, struct rect area, const struct evaluator *evaluator,
                       enum style colour)
{
    struct canvas *canvas = &app->canvas;
    const struct pane_row all = rows_read(app, evaluator, results_all(app->results));
    struct rect line = {area.x, area.y + area.height - 1, area.width, 1};
    char text[FIGURE_SIZE];
    canvas_write(canvas, &line, "all ", BOLD);
    figure_short(text, canvas->glyphs, evaluator->watch, all.value, app->figures);
    canvas_text_right(canvas, line, text, figure_judged_style(all.value, all.standing) | BOLD);
    rect_take_right(&area, max_int(columns_of(text), NUMBER_WIDTH) + 1);

    /* The right is where every pane has its values, so the scale stands on the left, as an axis
     * does: above the label, or after it. */
    if (area.height == 1)
        rect_take_left(&area, line.x - area.x);
    struct rect axis = rect_take_left(&area, HEAT_LABEL_WIDTH);
    struct trace trace;
    trace_read(&trace, app, evaluator, results_all(app->results), area.width);
    const double top = rows_scale(evaluator->watch, trace_peak(&trace));
    graph_draw(canvas, area, &trace, top, colour);
    if (top > 0)
        canvas_printf(canvas, &axis, ROLE_MUTED, "%s%s", canvas->glyphs->up,
                      figure_plain(text, evaluator->watch, top));
}

void heat_draw(struct app *app, struct rect area, const struct evaluator *evaluator,
               struct pane_rows *rows, enum style colour)
{
    if (!rows->count)
        return;
    arrange(app, rows);
    const struct ramp ramp = ramp_for(evaluator->watch, rows);
    const struct rect named = rect_take_bottom(&area, 1);

    /* The map is as large as it can use, up to four fifths of a tall pane; the total has the rest.
     */
    struct rect map = area;
    rect_take_top(&map, area.height > 2);
    struct heat_grid grid = plan_grid(rows, map);
    map.height = area.height * 4 / 5;
    if (map.height && plan_grid(rows, map).fold == 1 && plan_grid(rows, map).by_section)
        grid = plan_grid(rows, map);

    int lines = 0;
    for (size_t start = 0, end = 0; start < rows->count; start = end) {
        end = grid.by_section ? section_end(rows, start) : rows->count;
        lines += section_lines(&grid, end - start);
    }
    map = rect_take_bottom(&area, lines);
    for (size_t start = 0, end = 0; start < rows->count; start = end) {
        end = grid.by_section ? section_end(rows, start) : rows->count;
        draw_section(app, rect_take_top(&map, section_lines(&grid, end - start)), &grid,
                     rows->items + start, end - start, ramp);
    }
    if (area.height)
        draw_total(app, area, evaluator, colour);
    draw_worst(app, named, rows, ramp);
}
