#include "term/views/processes.h"

#include "base/text.h"
#include "term/app/watching.h"
#include "term/views/functions.h"
#include "term/widgets/list.h"
#include "term/widgets/pane.h"
#include "term/widgets/processes/share_table.h"

enum opened_from {
    FROM_TAB,
    FROM_ZOOM,
    FROM_ZOOM_ON_CPU, /* whose processes cannot be told from those on the others */
};

struct processes {
    enum opened_from from;
    enum tasks_by by;
    int sorted_by;    /* a column of the shares */
    bool sort_chosen; /* by the user */
    char filter[EDITOR_SIZE];

    /* The CPUs that are looked at; zeroed for all. It is a copy, since the results make their
     * groups anew when the target changes, and it means something only among that many aggregation
     * ids. */
    struct aggr_group focus;
    size_t *focus_members, focus_among;

    struct shares shares;
    uint64_t built_at; /* app->changes */
    enum value_kind built_as;
    bool stale;
    bool has_moved; /* the cursor is on a task, and follows it through the sorting */
    struct share_row chosen;
    struct strbuf chosen_cgroup;
    struct share_table table;
    struct list list;
};

static void start_from_top(struct processes *view)
{
    view->stale = true;
    view->has_moved = false;
    view->list.cursor = 0;
}

static void enter(struct app *app)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    if (!session_is_attributing(app->session))
        session_set_attribution(app->session, true);
    if (!view->sort_chosen)
        view->sorted_by = COLUMN_CPU;
    view->from = FROM_TAB;
    view->focus = (struct aggr_group){0};
    start_from_top(view);
}

/* A replay can fill the per-task totals again from its file. */
static void take_only(struct app *app, const size_t *aggr_ids, size_t aggr_count)
{
    results_restart_tasks(app->results, aggr_ids, aggr_count);
    struct error err;
    if (app->replay && !replay_reread(app->replay, &err))
        app_fail(app, &err);
}

static void leave(struct app *app)
{
    const struct processes *view = app->states[VIEW_PROCESSES];
    if (view->focus.member_count)
        take_only(app, NULL, 0);
    if (!app->always_attributing)
        session_set_attribution(app->session, false);
}

static void focus(struct app *app, const struct aggr_group *group)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    if (group->by == BY_ALL)
        return;
    size_t *members = mem_array(group->member_count, sizeof(*members));
    memcpy(members, group->members, group->member_count * sizeof(*members));
    free(view->focus_members);
    view->focus = *group;
    view->focus.members = view->focus_members = members;
    view->focus_among = results_shown_history(app->results)->aggr_count;
    take_only(app, members, view->focus.member_count);
}

static void check_focus(const struct app *app, struct processes *view)
{
    if (view->focus_among != results_shown_history(app->results)->aggr_count)
        view->focus = (struct aggr_group){0};
}

void processes_view_focus(struct app *app, const struct aggr_group *group)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    app_show(app, VIEW_PROCESSES);
    view->sorted_by = shares_column_of(app, app->pane);
    /* A user's own processes are counted on no CPU in particular. */
    const bool is_beside_them = rows_can_be_processes(app) && group_kind(group) == AGGR_CPU;
    view->from = is_beside_them ? FROM_ZOOM_ON_CPU : FROM_ZOOM;
    if (!is_beside_them)
        focus(app, group);
}

static bool is_chosen(const struct processes *view, const struct share_row *row)
{
    const struct share_row *chosen = &view->chosen;
    if (row->kind != chosen->kind || row->kind != TASK_THREAD)
        return row->kind == chosen->kind;
    if (view->by == TASKS_BY_CGROUP)
        return text_equal(shares_cgroup(&view->shares, row), strbuf_text(&view->chosen_cgroup));
    if (view->by == TASKS_BY_NAME)
        return text_equal(row->name, chosen->name);
    return row->id == chosen->id && row->birth == chosen->birth;
}

static void choose(struct processes *view, const struct share_row *row)
{
    view->chosen = *row;
    strbuf_truncate(&view->chosen_cgroup, 0);
    strbuf_add(&view->chosen_cgroup, shares_cgroup(&view->shares, row));
}

/* Only a file can lack it. */
static bool has_cpu_time(const struct app *app)
{
    const struct watch *watch = results_cpu_time(app->results);
    return !app->replay ||
           (watch && task_totals_find(results_shown_tasks(app->results), watch->counters[0]));
}

/* Without CPU time, the first count decides the order: a ratio says nothing about who is busy. */
static int sorted_column(const struct app *app, const struct processes *view)
{
    const struct shares *shares = &view->shares;
    if (view->sorted_by != COLUMN_CPU || has_cpu_time(app))
        return min_int(view->sorted_by, shares_name_column(shares));
    for (size_t i = 0; i < shares->panes.count; i++) {
        const struct watch *watch = pane_watch(app, shares->panes.items[i]);
        if (watch_is_count(watch) && !watch_is_uncore(watch))
            return COLUMN_FIRST_WATCH + (int)i;
    }
    return COLUMN_FIRST_WATCH;
}

static void refresh(struct app *app, struct processes *view)
{
    if (!view->stale && view->built_at == app->changes && view->built_as == app->figures)
        return;
    check_focus(app, view);
    /* A file has it from where the attribution began. */
    if (app->replay && !results_cpu_time(app->results))
        session_add_builtin(app->session, CPU_TIME_EVENT);
    /* Or it may have the other clock, which tells the same. */
    if (app->replay && !results_cpu_time(app->results))
        session_add_builtin(app->session, "cpu-clock");
    shares_build(&view->shares, app, view->by, view->filter);
    shares_sort(&view->shares, sorted_column(app, view));
    view->built_at = app->changes;
    view->built_as = app->figures;
    view->stale = false;
    for (size_t i = 0; view->has_moved && i < view->shares.rows.count; i++) {
        if (is_chosen(view, &view->shares.rows.items[i]))
            view->list.cursor = (int)i;
    }
}

static const struct share_row *row_under_cursor(const struct processes *view)
{
    return (size_t)view->list.cursor < view->shares.rows.count
               ? &view->shares.rows.items[view->list.cursor]
               : NULL;
}

/* Returns what is left of the top edge. */
static struct rect draw_title(struct app *app, const struct processes *view, struct rect box)
{
    static const char *const titles[] = {[TASKS_BY_PROCESS] = "Processes",
                                         [TASKS_BY_NAME] = "Processes by name",
                                         [TASKS_BY_THREAD] = "Threads",
                                         [TASKS_BY_CGROUP] = "Cgroups"};
    struct rect edge = canvas_top_edge(box);
    const struct aggr_group *row = &view->focus;
    const bool is_place = group_kind(row) != AGGR_PROCESS && group_kind(row) != AGGR_CGROUP;
    char label[ROW_LABEL_SIZE];
    const char *which =
        view->from == FROM_ZOOM_ON_CPU ? " on all CPUs"
        : !row->member_count           ? ""
        : is_place                     ? TEXT_OF(" on %s", row->label)
                   : TEXT_OF(" %s %s", app->canvas.glyphs->pointer, rows_label(label, app, row));
    canvas_title(&app->canvas, &edge, TEXT_OF("%s%s", titles[view->by], which), BOLD);
    if (view->filter[0])
        canvas_title_right(&app->canvas, &edge, TEXT_OF("filter: %.40s", view->filter),
                           ROLE_ACCENT | BOLD);
    return edge;
}

/* Why a column has no numbers, or some that fall short; else NULL. */
static const char *why_lacking(const struct app *app, const struct shares *shares,
                               const struct watch *watch, int column)
{
    const char *reason = evaluator_unattributed_reason(results_shown_tasks(app->results), watch);
    bool is_partial = shares_value(shares, &shares->total, column).state == STATE_PARTIAL;
    vec_each(row, &shares->rows)
        is_partial |= shares_value(shares, row, column).state == STATE_PARTIAL;
    if (reason || !is_partial)
        return reason;
    reason = app_reason(app, watch);
    return reason ? reason
                  : "some counts are missing or have no owner, so the marked rows may be too low";
}

/* What the numbers lack, under the table. */
static void draw_notes(struct app *app, const struct processes *view, struct rect *area)
{
    const struct shares *shares = &view->shares;
    AUTO_FREE(document) text = {0};
    AUTO_FREE(strlist) said = {0};
    if (view->from == FROM_ZOOM_ON_CPU)
        document_add(&text, NULL, "Your own processes are not counted by CPU.", ROLE_WARN);
    if (!has_cpu_time(app))
        document_addf(&text, NULL, ROLE_MUTED, "No cpu%%: this file has no task-clock.");
    for (int column = COLUMN_CPU; column < shares_name_column(shares); column++) {
        const struct watch *watch = shares_watch(shares, app, column);
        const char *reason = watch ? why_lacking(app, shares, watch, column) : NULL;
        if (reason && !strlist_has(&said, reason)) {
            strlist_add(&said, reason);
            document_addf(&text, NULL, ROLE_WARN, "%s: %s",
                          column == COLUMN_CPU ? "cpu" : watch->name, reason);
        }
    }
    if (session_target(app->session)->kind == TARGET_USER)
        document_addf(&text, NULL, ROLE_MUTED,
                      "A new process counts in its parent's row until the next interval.");
    const int lines = min_int(document_height(&text, area->width - 2), area->height / 5);
    document_draw(&text, &app->canvas, rect_inset(rect_take_bottom(area, lines), 1, 0));
}

static const char *why_empty(const struct app *app)
{
    if (!app_has_numbers(app))
        return "Nothing is being counted, so there are no processes to show.";
    if (session_target(app->session)->accounts_only)
        return "You may count only how busy the CPUs are, so there are no processes to show. 5 "
               "tells how to allow more.";
    if (results_show_the_past(app->results) && app->figures == AS_TOTAL)
        return "Of an earlier interval, the processes' own counts are kept and not their totals. t "
               "shows those, and p resumes.";
    if (results_show_the_past(app->results) && !results_shown_tasks(app->results)->frame_count)
        return "Who caused this interval's counts was not kept. That is done while this view is "
               "open, or always with --per-process. p resumes.";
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
               : "Waiting for the first whole interval...";
}

static void draw_rows(struct app *app, struct processes *view, struct rect box, struct rect inside)
{
    const struct share_table *table = &view->table;
    share_table_draw_headings(table, app, &inside);
    share_table_draw_row(table, app, rect_take_top(&inside, 1), &view->shares.total);

    /* Idle and unattributed stay in sight at the bottom, so that the columns can be seen to add up.
     */
    struct list *list = &view->list;
    int count = (int)view->shares.rows.count;
    while (count && inside.height > 6 && count > inside.height &&
           view->shares.rows.items[count - 1].kind != TASK_THREAD)
        share_table_draw_row(table, app, rect_take_bottom(&inside, 1),
                             &view->shares.rows.items[--count]);
    const int end = list_open(&app->canvas, list, count,
                              (struct rect){box.x, inside.y, box.width, inside.height});
    for (int i = list->top; i < end; i++) {
        const struct rect line = rect_take_top(&inside, 1);
        share_table_draw_row(table, app, line, &view->shares.rows.items[i]);
        list_finish_row(&app->canvas, list, line, i);
    }
}

static void draw(struct app *app, struct rect area)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    refresh(app, view);
    if (!why_empty(app))
        draw_notes(app, view, &area);
    canvas_box(&app->canvas, area, ROLE_BORDER);
    const struct rect top_edge = draw_title(app, view, area);
    struct rect inside = rect_inset(area, 1, 1);
    rect_take_right(&inside, 1);
    if (why_empty(app)) {
        canvas_message(&app->canvas, inside, why_empty(app));
        return;
    }
    share_table_fit(&view->table, &view->shares, inside.width, has_cpu_time(app));
    share_table_draw_position(&view->table, app, top_edge);
    draw_rows(app, view, area, inside);
    struct rect bottom_edge = canvas_bottom_edge(area);
    if (row_under_cursor(view))
        share_table_draw_rest(&view->table, app, &bottom_edge, row_under_cursor(view),
                              inside.width);
}

static void set_filter(struct app *app, const char *text)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    text_copy(view->filter, sizeof(view->filter), text);
    start_from_top(view);
}

/* The row under the cursor, if it stands for something that can be counted by itself. */
static const struct share_row *subject_row(const struct app *app)
{
    const struct processes *view = app->states[VIEW_PROCESSES];
    const struct share_row *row = why_empty(app) ? NULL : row_under_cursor(view);
    if (!row || row->kind != TASK_THREAD)
        return NULL;
    return view->by != TASKS_BY_CGROUP || shares_cgroup(&view->shares, row)[0] ? row : NULL;
}

/* A row as a target: a cgroup, or those of its processes that still run. Returns its name, for the
 * caller to free; or says that they have all ended, and returns NULL. */
static char *find_subject(struct app *app, const struct share_row *row, struct pids *pids)
{
    const struct processes *view = app->states[VIEW_PROCESSES];
    if (view->by == TASKS_BY_CGROUP)
        return mem_strdup(shares_cgroup(&view->shares, row));
    shares_list_running(app, row, pids);
    const char *name = row->process_name;
    if (pids->count == 1)
        return mem_printf("%s (%d)", name, (int)pids->items[0]);
    if (pids->count)
        return mem_printf("%s %s%zu", name, app->canvas.glyphs->times, pids->count);
    app_say(app, ROLE_WARN, "%s%s has ended. 7 samples everything, short-lived processes too.",
            row->pid ? "" : "Every ", name);
    return NULL;
}

static void follow(struct app *app)
{
    const struct share_row *row = subject_row(app);
    struct pids pids = {0};
    char *name = NULL;
    if (row && (!watching_can_follow(app) || (name = find_subject(app, row, &pids))))
        watching_follow(app, &pids, name);
    free(name);
    vec_free(&pids);
}

static void come_back(struct app *app)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    check_focus(app, view);
    const struct aggr_group cpus = view->focus;
    const int sorted_by = view->sorted_by;
    const enum opened_from from = view->from;
    app_show(app, VIEW_PROCESSES);
    view->from = from;
    view->sorted_by = sorted_by;
    view->has_moved = true;
    focus(app, &cpus);
}

static void open_functions(struct app *app, struct processes *view)
{
    const struct share_row *row = subject_row(app);
    struct pids pids = {0};
    char *name = NULL;
    if (!row || (!app->replay && !(name = find_subject(app, row, &pids))))
        return;
    const struct shares *shares = &view->shares;
    const int column = sorted_column(app, view);
    const struct watch *watch = column == COLUMN_CPU ? NULL : shares_watch(shares, app, column);
    const struct value value = shares_value(shares, row, column);
    /* A thread's row tells too little of its process's rate. */
    const bool has_rate = watch && watch_is_count(watch) && state_has_value(value.state) &&
                          view->by != TASKS_BY_THREAD;
    choose(view, row);
    const struct sampling_subject subject = {
        .watch = watch,
        .rate = has_rate ? value.rate / watch->scale : 0,
        .pids = pids,
        .name = name,
        .process_name = row->process_name,
        .cpus = &view->focus,
    };
    functions_view_open(app, &subject, come_back);
    free(name);
    vec_free(&pids);
}

static void sort_by(struct app *app, int column)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    view->sorted_by = clamp_int(column, COLUMN_ID, shares_name_column(&view->shares));
    view->sort_chosen = true;
    start_from_top(view);
}

static void sort_by_neighbour(struct app *app, int step)
{
    const int column = sorted_column(app, app->states[VIEW_PROCESSES]) + step;
    sort_by(app, column == COLUMN_CPU && !has_cpu_time(app) ? column + step : column);
}

static void click(struct app *app, int item)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    if (item < 0) {
        sort_by(app, -1 - item);
        return;
    }
    view->list.cursor = item;
    view->has_moved = row_under_cursor(view);
    if (view->has_moved)
        choose(view, row_under_cursor(view));
}

static bool back_out(struct app *app, struct processes *view)
{
    if (view->filter[0])
        set_filter(app, "");
    else if (view->from != FROM_TAB)
        app_show(app, VIEW_ZOOM);
    else
        return false;
    return true;
}

static bool offers(const struct app *app, enum action action)
{
    switch (action) {
    case DO_OPEN:
        return subject_row(app) && (app->replay ? replay_status(app->replay).has_profiles
                                                : !session_has_ended(app->session));
    case DO_FOLLOW:
        return subject_row(app) && watching_can_follow(app);
    case DO_GROUP:
    case DO_SORT_ON:
    case DO_FILTER:
    case DO_TOTALS:
        return !why_empty(app);
    default:
        return true;
    }
}

static bool act(struct app *app, enum action action)
{
    static const enum tasks_by next_grouping[] = {[TASKS_BY_PROCESS] = TASKS_BY_NAME,
                                                  [TASKS_BY_NAME] = TASKS_BY_THREAD,
                                                  [TASKS_BY_THREAD] = TASKS_BY_CGROUP,
                                                  [TASKS_BY_CGROUP] = TASKS_BY_PROCESS};
    struct processes *view = app->states[VIEW_PROCESSES];
    refresh(app, view); /* keys may come faster than pictures */
    switch (action) {
    case DO_OPEN:
        open_functions(app, view);
        return true;
    case DO_FOLLOW:
        follow(app);
        return true;
    case DO_BACK:
        return back_out(app, view);
    case DO_GROUP:
        view->by = next_grouping[view->by];
        start_from_top(view);
        return true;
    case DO_FILTER:
        app_ask_filter(app, set_filter, view->filter, "Filter:");
        return true;
    case DO_SORT_ON:
    case DO_RIGHT:
        sort_by_neighbour(app, 1);
        return true;
    case DO_SORT_BACK:
    case DO_LEFT:
        sort_by_neighbour(app, -1);
        return true;
    default:
        if (!list_move(&view->list, action))
            return false;
        click(app, view->list.cursor);
        return true;
    }
}

static void destroy(struct app *app)
{
    struct processes *view = app->states[VIEW_PROCESSES];
    shares_free(&view->shares);
    strbuf_free(&view->chosen_cgroup);
    free(view->focus_members);
}

const struct view processes_view = {.title = "Processes",
                                    .state_size = sizeof(struct processes),
                                    .enter = enter,
                                    .leave = leave,
                                    .draw = draw,
                                    .act = act,
                                    .offers = offers,
                                    .click = click,
                                    .destroy = destroy};
