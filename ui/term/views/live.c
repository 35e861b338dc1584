#include "term/views/live.h"

#include <stdio.h>

#include "base/text.h"
#include "session/verdict.h"
#include "term/app/layout.h"
#include "term/app/watching.h"
#include "term/views/row_actions.h"
#include "term/views/zoom.h"
#include "term/widgets/heat.h"
#include "term/widgets/list.h"
#include "term/widgets/table.h"

enum {
    PROCESS_ROWS = 5,
    REASON_ROWS = 2,
    ROOM_FOR_VERDICT = 8,
    ROOM_FOR_BANNER = 12
};

struct live {
    struct layout layout;
    int first_line;
    struct table table;
    struct pane_rows scratch;
};

static void banner_line(struct app *app, struct rect *area, enum style style, const char *lead,
                        const char *rest)
{
    struct rect line = rect_inset(rect_take_top(area, 1), 1, 0);
    canvas_write(&app->canvas, &line, lead, style);
    canvas_write_marked(&app->canvas, &line, rest, strcspn(rest, "\n"), NULL, ROLE_MUTED);
}

/* The first clause of the reason; the Machine view has the rest. */
static void banner_cause(struct app *app, struct rect *area, enum style style, const char *lead,
                         const char *reason)
{
    static const char *const stops[] = {";", ". ", ", which "};
    char cause[256];
    text_copy(cause, sizeof(cause), reason);
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        char *stop = strstr(cause, stops[i]);
        if (stop)
            *stop = '\0';
    }
    canvas_hot_key(&app->canvas, (struct rect){area->x, area->y, area->width, 1},
                   '1' + VIEW_MACHINE);
    banner_line(app, area, style, lead, cause);
}

static void banner_ended(struct app *app, struct rect *area)
{
    char lead[FIGURE_SIZE] = "The target has ended. ";
    if (app->child && app->child->ended)
        snprintf(lead, sizeof(lead), "The command exited with status %d. ", app->child->status);
    const bool has_output = app->output && app->output->text.length;
    banner_line(app, area, ROLE_WARN, lead,
                has_output      ? "o shows its output."
                : app->followed ? "Esc goes back."
                                : "");
}

/* What the user's rights leave to count; NULL where they are not in the way. */
static const char *name_limit(const struct app *app)
{
    const struct target *target = session_target(app->session);
    if (!session_is_counting(app->session))
        return "Nothing may be counted: ";
    if (target->accounts_only)
        return "Only how busy the CPUs are: ";
    if (target->kind != TARGET_USER)
        return NULL;
    return app->machine->permission.kernel_mode ? "Only your own processes: "
                                                : "Only your own processes, in user mode: ";
}

static void draw_banners(struct app *app, struct rect *area)
{
    const struct machine *machine = app->machine;
    const struct permission *permission = &machine->permission;
    const bool roomy = area->height >= ROOM_FOR_BANNER;
    if (app->replay || !machine->kernel)
        return;
    if (session_has_ended(app->session) || (app->child && app->child->ended))
        banner_ended(app, area);
    const char *limit = name_limit(app);
    if (limit) {
        if (roomy)
            banner_cause(app, area, BOLD, limit, permission->cause);
        banner_line(app, area, ROLE_PLAIN, "To count every CPU: ", permission->fix);
    }
    if (machine->no_pmu_reason && roomy && session_is_counting(app->session))
        banner_cause(app, area, ROLE_PLAIN, "No hardware counters: ", machine->no_pmu_reason);
}

/* Returns what is left of its line, which is empty where there is none. */
static struct rect draw_verdict(struct app *app, struct rect *area)
{
    if (!app_has_numbers(app) || area->height < ROOM_FOR_VERDICT ||
        !verdict_is_possible(app->selection))
        return (struct rect){0};
    struct rect line = rect_inset(rect_take_top(area, 1), 1, 0);
    const bool alarms =
        verdict_write(&app->scratch, app->results, app->selection, app->figures == AS_TOTAL);
    canvas_write(&app->canvas, &line, strbuf_text(&app->scratch),
                 alarms ? ROLE_WARN | BOLD : ROLE_MUTED);
    return line;
}

static int rows_wanted(const struct app *app)
{
    if (rows_can_be_processes(app))
        return PROCESS_ROWS;
    int rows = app_has_numbers(app) ? 1 : REASON_ROWS;
    vec_each(watch, selection_watches(app->selection))
        rows = max_int(rows,
                       (*watch)->state == STATE_AVAILABLE ? rows_count(app, *watch) : REASON_ROWS);
    return rows;
}

static struct layout plan(const struct app *app, struct rect area)
{
    return layout_plan(&(struct layout_request){
        .area = area,
        .panes = pane_count(app),
        .rows = rows_wanted(app),
        .sections = heat_sections(app),
        .heat = app->style == STYLE_HEAT,
    });
}

/* Which panes show is said in `spare` if it fits, and else where the last one's border is bare. */
static void draw_grid(struct app *app, const struct layout *layout, int first_line,
                      struct rect spare)
{
    struct live *live = app->states[VIEW_LIVE];
    const int first = first_line * layout->columns;
    const int end = min_int(layout->panes, first + layout->lines * layout->columns);
    for (int pane = first; pane < end; pane++) {
        const struct rect box = layout_pane(layout, first_line, pane);
        pane_draw(app, box, pane, layout->heat, &live->scratch);
        if (app->view == VIEW_LIVE)
            canvas_hot_item(&app->canvas, box, pane);
    }
    if (end - first == layout->panes)
        return;
    const struct glyphs *glyphs = app->canvas.glyphs;
    const char *shown = end - first > 1 ? TEXT_OF("%d-%d", first + 1, end) : TEXT_OF("%d", end);
    const char *text = TEXT_OF("%s%s of %d%s", first ? glyphs->up : "", shown, layout->panes,
                               end < layout->panes ? glyphs->down_arrow : "");
    if (spare.width > columns_of(text)) {
        canvas_text_right(&app->canvas, spare, text, ROLE_ACCENT);
        return;
    }
    const struct rect last = layout_pane(layout, first_line, end - 1);
    if (canvas_title_in_gap(&app->canvas, canvas_bottom_edge(last), text, ROLE_ACCENT) ||
        canvas_title_in_gap(&app->canvas, canvas_top_edge(last), text, ROLE_ACCENT))
        return;
    /* Where no words fit, a scrollbar still tells that there are more. */
    const struct rect side = rect_inset(layout->area, 0, 1);
    list_draw_scrollbar(&app->canvas, side, first_line * side.height / layout->lines,
                        divide_up(layout->panes, layout->columns) * side.height / layout->lines);
}

/* The latest panes are the ones that the user has just added. */
void live_draw_panes(struct app *app, struct rect area)
{
    if (!pane_count(app))
        return;
    const struct layout layout = plan(app, area);
    draw_grid(app, &layout, layout_scroll(&layout, 0, layout.panes - 1), (struct rect){0});
}

static bool shows_table(const struct app *app)
{
    return app->style == STYLE_TABLE && pane_watch(app, 0) && app_has_numbers(app);
}

static void draw_table(struct app *app, struct rect area)
{
    struct live *live = app->states[VIEW_LIVE];
    const int last = pane_count(app) - 1;
    if (!pane_watch(app, last)) {
        app->pane = min_int(app->pane, last - 1);
        pane_draw(app,
                  rect_take_bottom(&area, area.height >= ROOM_FOR_BANNER ? REASON_ROWS + 2 : 0),
                  last, false, &live->scratch);
    }
    table_draw(&live->table, app, area);
}

static void draw(struct app *app, struct rect area)
{
    struct live *live = app->states[VIEW_LIVE];
    if (!results_offer(app->results, app->by))
        app->by = BY_AGGR_ID;
    draw_banners(app, &area);
    const struct rect spare = draw_verdict(app, &area);
    app->pane = clamp_int(app->pane, 0, pane_count(app) - 1);
    if (!pane_count(app)) {
        canvas_message(&app->canvas, area,
                       "Nothing is watched.\nPress / to search the catalog, or 6 to load a set.");
    } else if (shows_table(app)) {
        draw_table(app, area);
    } else {
        live->layout = plan(app, area);
        live->first_line = layout_scroll(&live->layout, live->first_line, app->pane);
        draw_grid(app, &live->layout, live->first_line, spare);
    }
}

static void move_pane(struct app *app, int step)
{
    const struct watch *moved = pane_watch(app, app->pane),
                       *other = pane_watch(app, app->pane + step);
    if (!moved || !other)
        return;
    selection_swap(app->selection, moved, other);
    app->pane += step;
    app->set_changed = true;
}

static bool move_choice(struct app *app, enum action action)
{
    struct live *live = app->states[VIEW_LIVE];
    const int sideways = (action == DO_RIGHT) - (action == DO_LEFT);
    app->pane += sideways;
    if (shows_table(app)) {
        live->table.top += list_step(action, live->table.height);
        return sideways || list_step(action, 1);
    }
    const int step = list_step(action, live->layout.lines + 1),
              columns = max_int(live->layout.columns, 1);
    const int last_line = (pane_count(app) - 1) / columns,
              line = clamp_int(app->pane / columns + step, 0, last_line);
    if (action == DO_FIRST || action == DO_LAST)
        app->pane += step;
    else if (step)
        app->pane = line * columns + app->pane % columns;
    return sideways || step;
}

static bool act(struct app *app, enum action action)
{
    switch (action) {
    case DO_OPEN:
        zoom_open(app);
        return true;
    case DO_BACK:
        watching_unfollow(app);
        return true;
    case DO_STYLE:
        app->style = app->style == STYLE_TABLE ? STYLE_PANES : app->style + 1;
        return true;
    case DO_MOVE_BACK:
    case DO_MOVE_ON:
        move_pane(app, action == DO_MOVE_ON ? 1 : -1);
        return true;
    default:
        return row_actions_act(app, action) || move_choice(app, action);
    }
}

static void click(struct app *app, int item)
{
    if (item == app->pane)
        zoom_open(app);
    app->pane = item < 0 ? -1 - item : item;
}

static bool offers(const struct app *app, enum action action)
{
    if (action == DO_OPEN || action == DO_SAVE_SET)
        return pane_count(app) > 0;
    if (action == DO_STYLE)
        return pane_watch(app, 0) && app_has_numbers(app);
    return row_actions_offer(app, action);
}

static void destroy(struct app *app)
{
    struct live *live = app->states[VIEW_LIVE];
    rows_free(&live->scratch);
    rows_free(&live->table.rows);
}

const struct view live_view = {.title = "Live",
                               .state_size = sizeof(struct live),
                               .draw = draw,
                               .act = act,
                               .offers = offers,
                               .click = click,
                               .destroy = destroy};
