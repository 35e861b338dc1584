#include "term/views/processes.h"

#include <stdio.h>

#include "base/text.h"
#include "term/app/watching.h"
#include "term/views/functions.h"
#include "term/widgets/list.h"
#include "term/widgets/shares.h"
#include "term/widgets/table.h"

enum {
    ID_WIDTH = 9,
    NAME_WIDTH = COMM_SIZE,
    CGROUP_WIDTH = 40
};

struct owners {
    enum tasks_by by;
    int sorted_by;
    bool sort_chosen; /* by the user */
    char filter[EDITOR_SIZE];
    char focus[GROUP_LABEL_SIZE];         /* the CPUs that are looked at; "" for all */
    const struct aggr_group *focus_group; /* those CPUs, kept for the way back from Functions */
    struct shares shares;
    uint64_t built_at; /* app->changes */
    enum value_kind built_as;
    bool stale;
    bool has_moved; /* the cursor is on a task, and follows it through the sorting */
    struct share_row chosen;
    struct columns columns;
    struct list list;
};

/* A ratio says nothing about who is busy, so the first count decides the order. */
static int first_count(const struct app *app)
{
    for (int pane = 0; pane_watch(app, pane); pane++) {
        if (watch_is_count(pane_watch(app, pane)) && !watch_is_uncore(pane_watch(app, pane)))
            return pane;
    }
    return 0;
}

static void enter(struct app *app)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    if (!session_is_attributing(app->session))
        session_set_attribution(app->session, true);
    if (!owners->sort_chosen)
        owners->sorted_by = first_count(app);
    owners->stale = true;
    owners->has_moved = false;
    owners->list.cursor = 0;
}

/* A replay can fill the per-task totals again from its file. */
static void take_only(struct app *app, const size_t *aggr_ids, size_t aggr_count)
{
    results_restart_tasks(app->results, aggr_ids, aggr_count);
    struct error err;
    if (app->replay && !replay_reread(app->replay, &err))
        app_fail(app, &err);
}

static void unfocus(struct app *app)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    if (owners->focus[0])
        take_only(app, NULL, 0);
    owners->focus[0] = '\0';
}

static void leave(struct app *app)
{
    unfocus(app);
    if (!app->always_attributing)
        session_set_attribution(app->session, false);
}

static void focus(struct app *app, const struct aggr_group *group)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    owners->focus_group = group;
    if (!group || group->by == BY_ALL)
        return;
    text_copy(owners->focus, sizeof(owners->focus), group->label);
    take_only(app, group->members, group->member_count);
}

void processes_view_focus(struct app *app, const struct aggr_group *group)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    app_show(app, VIEW_PROCESSES);
    owners->sorted_by = app->pane;
    focus(app, group);
}

static bool same_task(const struct share_row *a, const struct share_row *b)
{
    return a->kind == b->kind && a->id == b->id && (a->id || text_equal(a->name, b->name));
}

static void refresh(struct app *app, struct owners *owners)
{
    if (!owners->stale && owners->built_at == app->changes && owners->built_as == app->figures)
        return;
    shares_build(&owners->shares, app, owners->by, owners->filter);
    owners->sorted_by = min_int(owners->sorted_by, (int)owners->shares.columns - 1);
    shares_sort(&owners->shares, owners->sorted_by);
    owners->built_at = app->changes;
    owners->built_as = app->figures;
    owners->stale = false;
    for (size_t i = 0; owners->has_moved && i < owners->shares.rows.count; i++) {
        if (same_task(&owners->shares.rows.items[i], &owners->chosen))
            owners->list.cursor = (int)i;
    }
}

static int label_width(const struct owners *owners, int room)
{
    return min_int(owners->by == TASKS_BY_CGROUP ? CGROUP_WIDTH : ID_WIDTH + 1 + NAME_WIDTH,
                   room * 3 / 5);
}

static void draw_label(struct app *app, const struct owners *owners, struct rect field,
                       const char *id, const char *name, enum style style)
{
    if (owners->by != TASKS_BY_CGROUP)
        canvas_text_right(&app->canvas, rect_take_left(&field, ID_WIDTH - 1), id, ROLE_MUTED);
    rect_take_left(&field, owners->by == TASKS_BY_CGROUP ? 2 : 1);
    canvas_text(&app->canvas, field, name, style);
}

static void draw_row(struct app *app, const struct owners *owners, struct rect line,
                     const struct share_row *row)
{
    const bool is_total = row == &owners->shares.total;
    char text[FIGURE_SIZE] = "";
    if (row->id)
        snprintf(text, sizeof(text), "%d", (int)row->id);
    const char *name = is_total ? "total" : row->name[0] ? row->name : "(unknown)";
    draw_label(app, owners, rect_take_left(&line, label_width(owners, line.width)), text, name,
               is_total                   ? BOLD
               : row->kind == TASK_THREAD ? ROLE_PLAIN
                                          : ROLE_MUTED);

    const struct columns *columns = &owners->columns;
    for (int i = columns->first; i < columns->first + columns->shown; i++) {
        const struct watch *watch = pane_watch(app, i);
        const struct value value = shares_value(&owners->shares, row, i);
        const bool is_unowned =
            evaluator_unattributed_reason(results_shown_tasks(app->results), watch);
        const bool is_quiet = is_unowned || (state_has_value(value.state) && value.number == 0);
        figure_short(text, app->canvas.glyphs, watch, value, app->figures);
        if (is_unowned)
            text_copy(text, sizeof(text),
                      watch_is_uncore(watch) || watch_reads_accounts(watch) ? "no owner"
                                                                            : "left out");
        canvas_text_right(&app->canvas, columns_field(columns, line, i), text,
                          (is_quiet ? ROLE_MUTED : figure_style(value)) | (is_total ? BOLD : 0));
    }
}

static void draw_headings(struct app *app, struct owners *owners, struct rect area)
{
    static const char *const ids[] = {
        [TASKS_BY_PROCESS] = "pid", [TASKS_BY_THREAD] = "tid", [TASKS_BY_CGROUP] = ""};
    const char *arrow = app->canvas.glyphs->up;
    struct rect labels = rect_take_left(&area, label_width(owners, area.width));
    char id[FIGURE_SIZE], name[FIGURE_SIZE];
    snprintf(id, sizeof(id), "%s%s", owners->sorted_by == SORT_BY_NUMBER ? arrow : "",
             ids[owners->by]);
    snprintf(name, sizeof(name), "%s%s", owners->by == TASKS_BY_CGROUP ? "cgroup" : "name",
             owners->sorted_by == SORT_BY_NAME ? arrow : "");
    draw_label(app, owners, rect_take_bottom(&labels, 1), id, name, ROLE_MUTED);
    columns_fit(&owners->columns, app, area.width, owners->sorted_by);
    columns_draw_headings(&owners->columns, app, area, owners->sorted_by,
                          app->canvas.glyphs->down_arrow);
}

static void draw_title(struct app *app, const struct owners *owners, struct rect box)
{
    static const char *const titles[] = {[TASKS_BY_PROCESS] = "Processes",
                                         [TASKS_BY_THREAD] = "Threads",
                                         [TASKS_BY_CGROUP] = "Cgroups"};
    struct rect edge = canvas_top_edge(box);
    char text[FIGURE_SIZE];
    snprintf(text, sizeof(text), "%s%s%s", titles[owners->by], owners->focus[0] ? " on " : "",
             owners->focus);
    canvas_title(&app->canvas, &edge, text, BOLD);
    snprintf(text, sizeof(text), "filter: %.40s", owners->filter);
    canvas_title_right(&app->canvas, &edge, owners->filter[0] ? text : "", ROLE_ACCENT | BOLD);
}

static void draw_unowned(struct app *app, struct rect *area)
{
    struct document text = {0};
    struct strlist said = {0};
    vec_each(watch, &app->selection->watches) {
        const char *reason =
            evaluator_unattributed_reason(results_shown_tasks(app->results), *watch);
        if (reason && !watch_reads_accounts(*watch) && !strlist_has(&said, reason)) {
            strlist_add(&said, reason);
            document_addf(&text, NULL, ROLE_WARN, "%s: %s", (*watch)->name, reason);
        }
    }
    const int lines = min_int(document_height(&text, area->width - 2), area->height / 4);
    document_draw(&text, &app->canvas, rect_inset(rect_take_bottom(area, lines), 1, 0), 0);
    document_free(&text);
    strlist_free(&said);
}

static const char *why_empty(const struct app *app)
{
    if (!app_has_numbers(app))
        return "Nothing is being counted, so there are no processes to show.";
    if (!pane_watch(app, 0))
        return "Nothing is watched. Press 2 to find events in the catalog.";
    if (results_show_the_past(app->results))
        return "Who caused the counts is not kept for earlier intervals. ] steps on, and p "
               "resumes. A recording keeps it.";
    if (results_shown_tasks(app->results)->frame_count)
        return NULL;
    if (results_are_frozen(app->results) && !session_has_ended(app->session))
        return "The picture was paused before these counts were attributed. p resumes.";
    if (app->replay)
        return "The file does not tell who caused these counts. Record with --per-process, or with "
               "this view open.";
    return session_has_ended(app->session)
               ? "The target ended before this view was opened. --per-process "
                 "attributes from the start."
               : "Reading the counters at each context switch...";
}

static void draw(struct app *app, struct rect area)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    refresh(app, owners);
    draw_unowned(app, &area);
    canvas_box(&app->canvas, area, ROLE_BORDER);
    draw_title(app, owners, area);
    struct rect inside = rect_inset(area, 1, 1);
    rect_take_right(&inside, 1);
    if (why_empty(app)) {
        canvas_message(&app->canvas, inside, why_empty(app));
        return;
    }
    draw_headings(app, owners, rect_take_top(&inside, HEADING_LINES));
    draw_row(app, owners, rect_take_top(&inside, 1), &owners->shares.total);
    columns_draw_position(&owners->columns, &app->canvas, area);

    /* Idle and unattributed stay in sight at the bottom, so that the columns can be seen to add up.
     */
    struct list *list = &owners->list;
    int count = (int)owners->shares.rows.count;
    while (count && inside.height > 4 && count > inside.height &&
           owners->shares.rows.items[count - 1].kind != TASK_THREAD)
        draw_row(app, owners, rect_take_bottom(&inside, 1), &owners->shares.rows.items[--count]);
    list_fit(list, count, inside.height);
    list_draw_scrollbar(&app->canvas, (struct rect){area.x, inside.y, area.width, inside.height},
                        list->top, count);
    for (int i = list->top; i < count && inside.height; i++) {
        const struct rect line = rect_take_top(&inside, 1);
        draw_row(app, owners, line, &owners->shares.rows.items[i]);
        list_finish_row(&app->canvas, list, line, i);
    }
}

static void set_filter(struct app *app, const char *text)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    text_copy(owners->filter, sizeof(owners->filter), text);
    owners->stale = true;
    owners->has_moved = false;
    owners->list.cursor = 0;
}

static bool keep_filter(struct app *app, const char *text)
{
    set_filter(app, text);
    return true;
}

static const struct share_row *row_under_cursor(const struct owners *owners)
{
    return (size_t)owners->list.cursor < owners->shares.rows.count
               ? &owners->shares.rows.items[owners->list.cursor]
               : NULL;
}

static bool is_a_task(const struct share_row *row)
{
    return row && row->kind == TASK_THREAD && (row->pid || row->name[0]);
}

static void follow(struct app *app, const struct owners *owners)
{
    const struct share_row *row = row_under_cursor(owners);
    if (is_a_task(row))
        watching_follow(app, row->pid, row->name);
}

static void come_back(struct app *app)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    const int sorted_by = owners->sorted_by;
    app_show(app, VIEW_PROCESSES);
    owners->sorted_by = sorted_by;
    owners->has_moved = true;
    focus(app, owners->focus_group);
}

static void open_functions(struct app *app, struct owners *owners)
{
    const struct share_row *row = row_under_cursor(owners);
    if (!is_a_task(row) || why_empty(app))
        return;
    if (row->pid && !app->replay && proc_has_ended(row->pid)) {
        app_say(app, ROLE_WARN, "%s has ended. 7 samples everything, short-lived processes too.",
                row->name);
        return;
    }
    const int column = owners->sorted_by >= 0 ? owners->sorted_by : first_count(app);
    const struct watch *watch = pane_watch(app, column);
    const struct value value = shares_value(&owners->shares, row, column);
    /* A thread's row tells too little of its process's rate. */
    const bool has_rate = watch && watch_is_count(watch) && state_has_value(value.state) &&
                          owners->by != TASKS_BY_THREAD;
    owners->chosen = *row;
    owners->focus_group = owners->focus[0] ? owners->focus_group : NULL;
    functions_view_open(app, &(struct functions_subject){
                                 .watch = watch,
                                 .rate = has_rate ? value.rate / watch->scale : 0,
                                 .pid = row->pid,
                                 .name = owners->chosen.name,
                                 .cpus = owners->focus_group,
                                 .back = come_back,
                             });
}

static void sort_by(struct owners *owners, int column)
{
    owners->sorted_by = clamp_int(column, SORT_BY_NUMBER, (int)owners->shares.columns - 1);
    shares_sort(&owners->shares, owners->sorted_by);
    owners->sort_chosen = true;
    owners->has_moved = false;
    owners->list.cursor = 0;
}

static void click(struct app *app, int item)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    if (item < 0) {
        sort_by(owners, -1 - item);
        return;
    }
    owners->list.cursor = item;
    owners->has_moved = row_under_cursor(owners);
    if (owners->has_moved)
        owners->chosen = *row_under_cursor(owners);
}

static bool back_out(struct app *app, struct owners *owners)
{
    if (owners->filter[0])
        set_filter(app, "");
    else if (owners->focus[0])
        app_show(app, VIEW_ZOOM);
    else
        return false;
    return true;
}

static bool act(struct app *app, enum action action)
{
    struct owners *owners = app->states[VIEW_PROCESSES];
    switch (action) {
    case DO_OPEN:
        open_functions(app, owners);
        return true;
    case DO_FOLLOW:
        follow(app, owners);
        return true;
    case DO_BACK:
        return back_out(app, owners);
    case DO_GROUP:
        owners->by = (owners->by + 1) % TASKS_BY_NAME;
        set_filter(app, owners->filter);
        return true;
    case DO_FILTER:
        app_ask(app, keep_filter, owners->filter, "Filter:")->change = set_filter;
        return true;
    case DO_SORT_ON:
    case DO_RIGHT:
        sort_by(owners, owners->sorted_by + 1);
        return true;
    case DO_SORT_BACK:
    case DO_LEFT:
        sort_by(owners, owners->sorted_by - 1);
        return true;
    default:
        if (!list_move(&owners->list, action))
            return false;
        click(app, owners->list.cursor);
        return true;
    }
}

static void destroy(struct app *app)
{
    shares_free(&((struct owners *)app->states[VIEW_PROCESSES])->shares);
}

const struct view processes_view = {.title = "Processes",
                                    .state_size = sizeof(struct owners),
                                    .enter = enter,
                                    .leave = leave,
                                    .draw = draw,
                                    .act = act,
                                    .click = click,
                                    .destroy = destroy};
