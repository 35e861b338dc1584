#include "term/views/topdown.h"

#include "base/text.h"
#include "catalog/metrics/metric_group.h"
#include "stats/thresholds/bottleneck.h"
#include "term/app/watching.h"
#include "term/views/functions.h"
#include "term/widgets/about.h"
#include "term/widgets/pane.h"
#include "term/widgets/topdown_rows.h"

enum {
    DETAILS_FROM = 12,
    VERDICT_LINES = 2
};

struct pipeline {
    bool built;
    struct topdown_forest forest;
    VEC(struct topdown_row) branches;
    struct topdown_rows shown;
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
                (struct topdown_row){.core_type = tree->core_type, .depth = -1, .open = true};
        vec_each(node, &tree->nodes)
            *vec_add(&pipeline->branches) =
                (struct topdown_row){.node = node, .depth = (int)node->depth};
    }
}

static void set_counted(struct app *app, struct topdown_row *branch, bool counted)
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
static const struct topdown_row *judge(const struct app *app, struct pipeline *pipeline,
                                       struct span tree)
{
    const struct topdown_row *deepest = NULL;
    bottleneck_restart(&pipeline->verdict);
    for (int i = tree.start; i < tree.end; i++) {
        const struct topdown_row *branch = pipeline->shown.items[i];
        if (bottleneck_consider(&pipeline->verdict, branch->node,
                                topdown_share(app, branch->view_watch)))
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
        if (topdown_share(app, pipeline->shown.items[i]->view_watch).state == STATE_ABSENT)
            return;
    }
    const struct topdown_row *deepest = judge(app, pipeline, tree);
    const struct bottleneck *verdict = &pipeline->verdict;
    if (verdict->lacks_values)
        return;
    vec_each(branch, &pipeline->branches) {
        const size_t depth = (size_t)branch->depth;
        if (branch->node)
            branch->open = branch->node->has_children && depth < verdict->path.count &&
                           verdict->path.items[depth].node == branch->node;
    }
    const struct topdown_row *chosen =
        deepest ? deepest : pipeline->shown.items[min_int(tree.start, tree.end - 1)];
    count_what_shows(app, true);
    for (size_t i = 0; i < pipeline->shown.count; i++) {
        if (pipeline->shown.items[i] == chosen)
            pipeline->list.cursor = (int)i;
    }
}

static const char *next_step(const struct pipeline *pipeline, const struct topdown_row *deepest)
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
    const struct value share = topdown_share(app, first);
    if (share.state == STATE_SUSPECT) {
        const char *reason = share.reason ? share.reason : app_reason(app, first);
        document_addf(text, NULL, ROLE_WARN, "Suspect: %s",
                      reason ? reason : "a counter seemed stuck");
        return NULL;
    }
    const struct topdown_row *deepest = judge(app, pipeline, tree);
    struct strbuf path = {0};
    bottleneck_spell(&pipeline->verdict, &path);
    if (deepest)
        document_addf(text, NULL, BOLD, "Bottleneck%s%s: %s.%s", first->core_type ? " on " : "",
                      first->core_type ? first->core_type : "", path.text,
                      next_step(pipeline, deepest));
    else if (!pipeline->verdict.lacks_values)
        document_add(text, NULL, "No stall is over its threshold.", ROLE_GOOD);
    /* The details already describe the node under the cursor. */
    if (deepest && topdown_is_idle(app, first))
        document_add(text, NULL, "Little is running, so these shares tell little.", ROLE_MUTED);
    else if (deepest && deepest != pipeline->shown.items[pipeline->list.cursor])
        document_add(text, NULL, deepest->node->entry->definition.description, ROLE_MUTED);
    strbuf_free(&path);
    return NULL;
}

/* `said` is the reason that stands above the tree, or NULL. */
static void draw_details(struct app *app, const struct topdown_row *branch, const char *said,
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
    topdown_rows_draw(app, &pipeline->shown, &pipeline->list, area);
    struct document text = {0};
    const char *said = describe_bottleneck(app, pipeline, &text);
    document_draw(&text, &app->canvas, verdict, 0);
    document_free(&text);

    const struct topdown_row *chosen = pipeline->shown.items[pipeline->list.cursor];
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
    struct topdown_row *branch = pipeline->shown.items[list->cursor];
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
        functions_view_open(app, &(struct sampling_subject){.event = event}, come_back);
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
    const struct topdown_row *branch = pipeline->shown.items[pipeline->list.cursor];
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
    const struct topdown_row *branch =
        pipeline->shown.count ? pipeline->shown.items[pipeline->list.cursor] : NULL;
    const bool counts = topdown_rows_are_counted(app, &pipeline->shown);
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
