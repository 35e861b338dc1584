#include "term/views/topdown.h"

#include "base/text.h"
#include "catalog/metrics/metric_group.h"
#include "catalog/metrics/topdown.h"
#include "stats/thresholds/bottleneck.h"
#include "term/app/watching.h"
#include "term/views/functions.h"
#include "term/widgets/about.h"
#include "term/widgets/graph.h"
#include "term/widgets/list.h"
#include "term/widgets/pane.h"
#include "term/widgets/window.h"

enum {
    WIDEST_TITLE = 44,
    WIDEST_BAR = 100,
    WIDEST_HISTORY = 60,
    HISTORY_FROM = 36,
    DETAILS_FROM = 12,
    FLAG_WIDTH = 2
};

struct branch {
    const struct topdown_node *node; /* NULL in the heading of a core type */
    const char *core_type;
    int depth;
    bool open;
    struct watch *view_watch; /* while it is on show */
};

struct pipeline {
    bool built;
    struct topdown_forest forest;
    VEC(struct branch) branches;
    VEC(struct branch *) shown;
    struct list list;
    bool drills;
    struct bottleneck verdict; /* of the latest look at a tree */
    enum group_by split;       /* of the chosen node; BY_ALL shows its details instead */
    struct pane_rows rows;
};

static void add_branches(struct pipeline *pipeline, bool of_p_cores)
{
    vec_each(tree, &pipeline->forest) {
        if (text_equal(tree->core_type, "cpu_core") != of_p_cores)
            continue;
        if (pipeline->forest.count > 1)
            *vec_add(&pipeline->branches) =
                (struct branch){.core_type = tree->core_type, .depth = -1, .open = true};
        vec_each(node, &tree->nodes)
            *vec_add(&pipeline->branches) =
                (struct branch){.node = node, .depth = (int)node->depth};
    }
}

static void set_counted(struct app *app, struct branch *branch, bool counted)
{
    if (branch->view_watch && !counted) {
        session_remove_view_watch(app->session, branch->view_watch);
        branch->view_watch = NULL;
    } else if (!branch->view_watch && counted && branch->node) {
        struct metric_context context = *selection_context(app->selection);
        struct metric metric = {0};
        context.with_threshold = true;
        metric_from_entry(app_catalog(app), branch->node->entry, &context, &metric);
        branch->view_watch = watch_from_metric(&metric);
        session_add_view_watch(app->session, branch->view_watch);
    }
}

static void count_what_shows(struct app *app, bool in_view)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    pipeline->shown.count = 0;
    int hidden_below = INT32_MAX;
    vec_each(branch, &pipeline->branches) {
        const bool shows = in_view && branch->depth <= hidden_below;
        if (shows) {
            hidden_below = branch->open ? INT32_MAX : branch->depth;
            *vec_add(&pipeline->shown) = branch;
        }
        set_counted(app, branch, shows);
    }
    session_apply(app->session);
}

static void enter(struct app *app)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    if (!pipeline->built) {
        topdown_build(app_catalog(app), &pipeline->forest);
        add_branches(pipeline, true);
        add_branches(pipeline, false);
        pipeline->list.cursor = pipeline->forest.count > 1;
        pipeline->built = true;
    }
    count_what_shows(app, true);
}

static void leave(struct app *app)
{
    count_what_shows(app, false);
}

/* In percent. */
static struct value share_of(const struct app *app, const struct watch *watch)
{
    struct value value = app_total(app, watch);
    value.number = level_one_percent(watch, value.number);
    return value;
}

/* Whether the node has values, and none from a CPU or process that ran enough to be judged. */
static bool is_idle(const struct app *app, const struct watch *watch)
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

static bool has_history(const struct app *app, const struct pipeline *pipeline)
{
    vec_each(branch, &pipeline->shown) {
        if ((*branch)->node && (*branch)->view_watch->state == STATE_AVAILABLE)
            return app_has_numbers(app);
    }
    return false;
}

/* The percentage that fills every node's history. */
static int history_scale(const struct app *app, const struct pipeline *pipeline)
{
    vec_each(branch, &pipeline->shown) {
        if (!(*branch)->node)
            continue;
        struct trace trace;
        read_history(&trace, app, (*branch)->view_watch, WIDEST_HISTORY);
        if (level_one_percent((*branch)->view_watch, trace_peak(&trace)) > 50)
            return 100;
    }
    return 50;
}

static void draw_branch(struct app *app, struct rect line, const struct branch *branch,
                        int title_width, int level_one, int scale)
{
    struct canvas *canvas = &app->canvas;
    const struct glyphs *glyphs = canvas->glyphs;
    const struct value value = share_of(app, branch->view_watch);
    struct rect title = rect_take_left(&line, title_width);
    rect_take_left(&title, 2 + 2 * branch->depth);
    canvas_printf(canvas, &title, ROLE_MUTED, "%s ",
                  !branch->node->has_children ? " "
                  : branch->open              ? glyphs->unfolded
                                              : glyphs->folded);
    canvas_text(canvas, title, branch->node->title, branch->depth ? ROLE_PLAIN : BOLD);
    if (!state_has_value(value.state) && (value.state != STATE_ABSENT || !app_has_numbers(app))) {
        canvas_write_right(canvas, &line, state_label(value.state), figure_style(value));
        rect_take_right(&line, 2);
        const char *description = branch->node->entry->definition.description;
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
        read_history(&trace, app, branch->view_watch, graph.width);
        graph_draw(canvas, graph, &trace, scale / level_one_percent(branch->view_watch, 1), colour);
        rect_take_right(&line, 1);
    }
    const enum style flagged =
        value.over_threshold && !is_idle(app, branch->view_watch) ? ROLE_BAD | BOLD : ROLE_MUTED;
    canvas_text_right(canvas, rect_take_right(&line, FLAG_WIDTH),
                      value.over_threshold ? glyphs->flag : "", flagged);
    canvas_text_right(canvas, rect_take_right(&line, NUMBER_WIDTH + 2),
                      figure_short(text, glyphs, &in_percent, value, AS_RATE),
                      value.over_threshold ? flagged : figure_style(value));
    canvas_fill(canvas, line, glyphs->track, ROLE_BORDER);
    graph_draw_bar(canvas, line, state_has_value(value.state) ? value.number / 100 : 0, colour);
}

static void draw_tree(struct app *app, struct pipeline *pipeline, struct rect area)
{
    struct list *list = &pipeline->list;
    int title_width = 0, level_one = -1;
    vec_each(branch, &pipeline->shown)
        title_width = max_int(title_width, (*branch)->node ? 6 + 2 * (*branch)->depth +
                                                                 columns_of((*branch)->node->title)
                                                           : 0);
    title_width = min_int(title_width, min_int(WIDEST_TITLE, area.width / 2));
    const int scale = history_scale(app, pipeline);
    const int graphs_width = min_int(area.width - 1 - title_width, WIDEST_BAR + WIDEST_HISTORY);
    if (has_history(app, pipeline) && graphs_width >= HISTORY_FROM && area.height > 1) {
        struct rect line = rect_take_bottom(&area, 1);
        canvas_text_right(&app->canvas, rect_take_left(&line, title_width + graphs_width),
                          TEXT_OF("history %s%d%%", app->canvas.glyphs->up, scale), ROLE_MUTED);
    }
    const int spacing = 1 + (2 * (int)pipeline->shown.count <= area.height);
    list_fit(list, (int)pipeline->shown.count, area.height / spacing);
    list_draw_scrollbar(&app->canvas, area, list->top, list->count);
    rect_take_right(&area, 1);

    for (int i = 0; i < list->count && area.height; i++) {
        const struct branch *branch = pipeline->shown.items[i];
        level_one = branch->node ? level_one + !branch->depth : -1;
        if (i < list->top)
            continue;
        rect_take_top(&area, spacing - 1);
        const struct rect line = rect_take_top(&area, 1);
        if (branch->node)
            draw_branch(app, line, branch, title_width, level_one, scale);
        else
            canvas_text(&app->canvas, rect_inset(line, 2, 0),
                        branch->core_type ? branch->core_type : "", ROLE_ACCENT | BOLD);
        list_finish_row(&app->canvas, list, line, i);
    }
}

/* The shown nodes of the tree that the cursor is in; none if that is folded. */
struct span {
    int start, end;
};

static struct span tree_at_cursor(const struct pipeline *pipeline)
{
    int start = pipeline->list.cursor;
    while (start > 0 && pipeline->shown.items[start]->node)
        start--;
    start += !pipeline->shown.items[start]->node;
    int end = start;
    while (end < (int)pipeline->shown.count && pipeline->shown.items[end]->node)
        end++;
    return (struct span){start, end};
}

/* Fills in the verdict, and returns the last node of its path or NULL. */
static const struct branch *judge(const struct app *app, struct pipeline *pipeline,
                                  struct span tree)
{
    const struct branch *deepest = NULL;
    bottleneck_restart(&pipeline->verdict);
    for (int i = tree.start; i < tree.end; i++) {
        const struct branch *branch = pipeline->shown.items[i];
        if (bottleneck_consider(&pipeline->verdict, branch->node,
                                share_of(app, branch->view_watch)))
            deepest = branch;
    }
    return deepest;
}

/* Takes one step: the children of a node that has just been opened need a frame of their own. */
static void drill(struct app *app)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    if (!pipeline->drills || !pipeline->shown.count || results_are_frozen(app->results))
        return;
    const struct span tree = tree_at_cursor(pipeline);
    for (int i = tree.start; i < tree.end; i++) {
        if (share_of(app, pipeline->shown.items[i]->view_watch).state == STATE_ABSENT)
            return;
    }
    const struct branch *deepest = judge(app, pipeline, tree);
    const struct bottleneck *verdict = &pipeline->verdict;
    if (verdict->lacks_values)
        return;
    vec_each(branch, &pipeline->branches) {
        const size_t depth = (size_t)branch->depth;
        if (branch->node)
            branch->open = branch->node->has_children && depth < verdict->path.count &&
                           verdict->path.items[depth].node == branch->node;
    }
    const struct branch *chosen =
        deepest ? deepest : pipeline->shown.items[min_int(tree.start, tree.end - 1)];
    count_what_shows(app, true);
    for (size_t i = 0; i < pipeline->shown.count; i++) {
        if (pipeline->shown.items[i] == chosen)
            pipeline->list.cursor = (int)i;
    }
}

static const char *next_step(const struct pipeline *pipeline, const struct branch *deepest)
{
    if (pipeline->drills)
        return " Drilling.";
    return deepest->node->has_children && !deepest->open ? " Open it to see why." : "";
}

/* Of the tree that the cursor is in. Returns the reason if that does not count. */
static const char *describe_bottleneck(const struct app *app, struct pipeline *pipeline,
                                       struct document *text)
{
    const struct span tree = tree_at_cursor(pipeline);
    if (tree.start == tree.end)
        return NULL;
    const struct watch *first = pipeline->shown.items[tree.start]->view_watch;
    if (first->state != STATE_AVAILABLE) {
        document_addf(text, NULL, ROLE_WARN, "Not counting: %s", first->reason);
        return first->reason;
    }
    const struct value share = share_of(app, first);
    if (share.state == STATE_SUSPECT) {
        const char *reason = share.reason ? share.reason : app_reason(app, first);
        document_addf(text, NULL, ROLE_WARN, "Suspect: %s",
                      reason ? reason : "a counter seemed stuck");
        return NULL;
    }
    const struct branch *deepest = judge(app, pipeline, tree);
    struct strbuf path = {0};
    bottleneck_spell(&pipeline->verdict, &path);
    if (deepest)
        document_addf(text, NULL, BOLD, "Bottleneck%s%s: %s.%s", first->core_type ? " on " : "",
                      first->core_type ? first->core_type : "", path.text,
                      next_step(pipeline, deepest));
    else if (!pipeline->verdict.lacks_values)
        document_add(text, NULL, "No stall is over its threshold.", ROLE_GOOD);
    /* The details already describe the node under the cursor. */
    if (deepest && is_idle(app, first))
        document_add(text, NULL, "Little is running, so these shares tell little.", ROLE_MUTED);
    else if (deepest && deepest != pipeline->shown.items[pipeline->list.cursor])
        document_add(text, NULL, deepest->node->entry->definition.description, ROLE_MUTED);
    strbuf_free(&path);
    return NULL;
}

/* `said` is the reason that stands above the tree, or NULL. */
static void draw_details(struct app *app, const struct branch *branch, const char *said,
                         struct rect box)
{
    struct rect edge = canvas_top_edge(box);
    const struct rect inside = canvas_box(&app->canvas, box, ROLE_BORDER);
    if (!branch->node)
        return;
    const struct definition *definition = &branch->node->entry->definition;
    const struct metric_definition *counted =
        &metric_in_use(app_catalog(app), branch->node->entry)->definition.metric;
    struct document text = {0};
    canvas_title(&app->canvas, &edge, definition->name, BOLD);
    document_add(&text, NULL, definition->description, ROLE_PLAIN);
    if (!text_equal(definition->description, definition->long_description))
        document_add(&text, NULL, definition->long_description, ROLE_MUTED);
    const char *reason = app_reason(app, branch->view_watch);
    document_add(&text, "Why not", text_equal(reason, said) ? NULL : reason, ROLE_WARN);

    document_add(&text, "Marked when", counted->threshold, ROLE_PLAIN);
    document_add(&text, "Formula", counted->formula, ROLE_PLAIN);
    about_inputs(app, branch->view_watch, results_all(app->results), &text);
    document_draw(&text, &app->canvas, inside, 0);
    document_free(&text);
}

/* A pane has the rows that the app is grouped by, and Live keeps its own choice of those. */
static void draw_split(struct app *app, struct pipeline *pipeline, const struct watch *watch,
                       struct rect box)
{
    const enum group_by of_live = app->by;
    app->by = pipeline->split;
    pane_draw_watch(app, box, watch, pane_colour(0), false, true, &pipeline->rows);
    app->by = of_live;
}

/* The details also get the lines that the tree does not need. */
static int details_height(const struct pipeline *pipeline, int room)
{
    const int rows = (int)pipeline->shown.count, least = room * 2 / 5;
    const bool is_spaced = 2 * rows < room - least;
    return max_int(least, room - (is_spaced ? 2 * rows : rows) - 1);
}

static void draw(struct app *app, struct rect area)
{
    enum {
        VERDICT_LINES = 2
    };
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    if (!pipeline->shown.count) {
        canvas_message(&app->canvas, area,
                       "No top-down metrics are known for this CPU.\n'pmtop catalog update' "
                       "fetches the vendors' tables, which have them for most recent ones. 'pmtop "
                       "--model skylake' shows another CPU's.");
        return;
    }
    const bool roomy = area.height >= DETAILS_FROM;
    const struct rect verdict = rect_inset(rect_take_top(&area, roomy ? VERDICT_LINES : 1), 1, 0);
    const struct rect details =
        rect_take_bottom(&area, roomy ? details_height(pipeline, area.height) : 0);
    draw_tree(app, pipeline, area);
    struct document text = {0};
    const char *said = describe_bottleneck(app, pipeline, &text);
    document_draw(&text, &app->canvas, verdict, 0);
    document_free(&text);

    const struct branch *chosen = pipeline->shown.items[pipeline->list.cursor];
    if (roomy && pipeline->split != BY_ALL && chosen->node &&
        chosen->view_watch->state == STATE_AVAILABLE)
        draw_split(app, pipeline, chosen->view_watch, details);
    else
        draw_details(app, chosen, said, details);
}

static void say_where_levels_are(struct app *app)
{
    app_say(app, ROLE_ACCENT,
            "No deeper level is built in; 'pmtop catalog update' fetches the whole tree.");
}

static void set_open(struct app *app, struct pipeline *pipeline, bool open)
{
    struct list *list = &pipeline->list;
    struct branch *branch = pipeline->shown.items[list->cursor];
    if (!open && !branch->open) {
        while (branch->depth > 0 && pipeline->shown.items[list->cursor]->depth >= branch->depth)
            list->cursor--;
    } else if (!branch->node || branch->node->has_children) {
        branch->open = open;
        count_what_shows(app, true);
    } else if (branch->node->entry->definition.source == SOURCE_BUILTIN) {
        say_where_levels_are(app);
    }
}

static void come_back(struct app *app)
{
    app_show(app, VIEW_TOPDOWN);
}

static void open_leaf(struct app *app, const struct topdown_node *node)
{
    char *event = topdown_event_to_sample(app_catalog(app), node);
    if (event)
        functions_view_open(app, &(struct functions_subject){.event = event, .back = come_back});
    else if (node->entry->definition.source == SOURCE_BUILTIN)
        say_where_levels_are(app);
    else
        app_say(app, ROLE_ACCENT, "The catalog names no event to sample for %s; 7 samples cycles.",
                node->title);
    free(event);
}

static void next_split(struct app *app, struct pipeline *pipeline)
{
    const size_t sockets = results_grouping(app->results, BY_SOCKET)->count;
    if (!sockets)
        app_say(app, ROLE_WARN, "These counts are not taken by CPU, so they cannot be split.");
    if (!sockets || pipeline->split == BY_AGGR_ID)
        pipeline->split = BY_ALL;
    else
        pipeline->split = pipeline->split == BY_ALL && sockets > 1 ? BY_SOCKET : BY_AGGR_ID;
}

static void toggle_drilling(struct app *app, struct pipeline *pipeline)
{
    pipeline->drills = !pipeline->drills;
    app_say(app, ROLE_ACCENT,
            pipeline->drills ? "Following the bottleneck; d, or any move, stops it."
                             : "Drilling has stopped.");
    drill(app);
}

static bool act(struct app *app, enum action action)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    if (!pipeline->shown.count)
        return false;
    const struct branch *branch = pipeline->shown.items[pipeline->list.cursor];
    switch (action) {
    case DO_DRILL:
        toggle_drilling(app, pipeline);
        return true;
    case DO_GROUP:
        next_split(app, pipeline);
        return true;
    case DO_TOGGLE:
        if (branch->node)
            watching_toggle(app, branch->node->entry);
        return true;
    case DO_OPEN:
        if (branch->node && !branch->node->has_children)
            open_leaf(app, branch->node);
        else
            set_open(app, pipeline, !branch->open);
        break;
    case DO_LEFT:
    case DO_RIGHT:
        set_open(app, pipeline, action == DO_RIGHT);
        break;
    default:
        if (!list_move(&pipeline->list, action))
            return false;
    }
    pipeline->drills = false;
    return true;
}

static void click(struct app *app, int item)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    if (item == pipeline->list.cursor)
        act(app, DO_OPEN);
    pipeline->list.cursor = item;
    pipeline->drills = false;
}

static bool offers(const struct app *app, enum action action)
{
    const struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    const struct branch *branch =
        pipeline->shown.count ? pipeline->shown.items[pipeline->list.cursor] : NULL;
    const bool counts = has_history(app, pipeline);
    switch (action) {
    case DO_OPEN:
        return branch != NULL;
    case DO_TOGGLE:
        return branch && branch->node && branch->view_watch->state == STATE_AVAILABLE;
    case DO_GROUP:
        return counts && results_grouping(app->results, BY_SOCKET)->count > 0;
    case DO_DRILL:
    case DO_FREEZE:
    case DO_PLAY:
    case DO_TOTALS:
        return counts;
    default:
        return true;
    }
}

static void destroy(struct app *app)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    topdown_free(&pipeline->forest);
    vec_free(&pipeline->branches);
    vec_free(&pipeline->shown);
    vec_free(&pipeline->verdict.path);
    vec_free(&pipeline->rows);
}

const struct view topdown_view = {.title = "Top-down",
                                  .state_size = sizeof(struct pipeline),
                                  .enter = enter,
                                  .leave = leave,
                                  .draw = draw,
                                  .act = act,
                                  .offers = offers,
                                  .click = click,
                                  .take_frame = drill,
                                  .destroy = destroy};
