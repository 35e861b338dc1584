#include "term/views/topdown.h"

#include "base/text.h"
#include "catalog/details.h"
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

struct topdown {
    bool built;
    struct topdown_forest forest;
    VEC(struct topdown_row) rows;
    struct topdown_rows shown;
    struct list list;
    bool drills;
    struct bottleneck verdict; /* of the latest look at a tree */
    enum group_by split;       /* of the chosen node; BY_ALL shows its details instead */
    struct pane_rows split_rows;
};

static void add_rows(struct topdown *view, bool of_p_cores)
{
    vec_each(tree, &view->forest) {
        if (text_equal(tree->core_type, "cpu_core") != of_p_cores)
            continue;
        if (view->forest.count > 1)
            *vec_add(&view->rows) =
                (struct topdown_row){.core_type = tree->core_type, .depth = -1, .open = true};
        vec_each(node, &tree->nodes)
            *vec_add(&view->rows) = (struct topdown_row){.node = node, .depth = (int)node->depth};
    }
}

static void set_counted(struct app *app, struct topdown_row *row, bool counted)
{
    if (row->view_watch && !counted) {
        session_remove_view_watch(app->session, row->view_watch);
        row->view_watch = NULL;
    } else if (!row->view_watch && counted && row->node) {
        struct metric_context context = *selection_context(app->selection);
        struct metric metric = {0};
        context.with_threshold = true;
        metric_from_entry(app_catalog(app), row->node->entry, &context, &metric);
        row->view_watch = watch_from_metric(&metric);
        session_add_view_watch(app->session, row->view_watch);
    }
}

static void count_what_shows(struct app *app, bool in_view)
{
    struct topdown *view = app->states[VIEW_TOPDOWN];
    view->shown.count = 0;
    int hidden_below = INT32_MAX;
    vec_each(row, &view->rows) {
        const bool shows = in_view && row->depth <= hidden_below;
        if (shows) {
            hidden_below = row->open ? INT32_MAX : row->depth;
            *vec_add(&view->shown) = row;
        }
        set_counted(app, row, shows);
    }
    session_apply(app->session);
}

static void enter(struct app *app)
{
    struct topdown *view = app->states[VIEW_TOPDOWN];
    if (!view->built) {
        topdown_build(app_catalog(app), &view->forest);
        add_rows(view, true);
        add_rows(view, false);
        view->list.cursor = view->forest.count > 1;
        view->built = true;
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

static struct span tree_at_cursor(const struct topdown *view)
{
    int start = view->list.cursor;
    while (start > 0 && view->shown.items[start]->node)
        start--;
    start += !view->shown.items[start]->node;
    int end = start;
    while (end < (int)view->shown.count && view->shown.items[end]->node)
        end++;
    return (struct span){start, end};
}

/* Fills in the verdict, and returns the last node of its path or NULL. */
static const struct topdown_row *judge(const struct app *app, struct topdown *view,
                                       struct span tree)
{
    const struct topdown_row *deepest = NULL;
    bottleneck_restart(&view->verdict);
    for (int i = tree.start; i < tree.end; i++) {
        const struct topdown_row *row = view->shown.items[i];
        if (bottleneck_consider(&view->verdict, row->node, topdown_share(app, row->view_watch)))
            deepest = row;
    }
    return deepest;
}

/* Takes one step: the children of a node that has just been opened need a frame of their own. */
static void drill(struct app *app)
{
    struct topdown *view = app->states[VIEW_TOPDOWN];
    if (!view->drills || !view->shown.count || results_are_frozen(app->results))
        return;
    const struct span tree = tree_at_cursor(view);
    for (int i = tree.start; i < tree.end; i++) {
        if (topdown_share(app, view->shown.items[i]->view_watch).state == STATE_ABSENT)
            return;
    }
    const struct topdown_row *deepest = judge(app, view, tree);
    const struct bottleneck *verdict = &view->verdict;
    if (verdict->lacks_values)
        return;
    vec_each(row, &view->rows) {
        const size_t depth = (size_t)row->depth;
        if (row->node)
            row->open = row->node->has_children && depth < verdict->path.count &&
                        verdict->path.items[depth].node == row->node;
    }
    const struct topdown_row *chosen =
        deepest ? deepest : view->shown.items[min_int(tree.start, tree.end - 1)];
    count_what_shows(app, true);
    for (size_t i = 0; i < view->shown.count; i++) {
        if (view->shown.items[i] == chosen)
            view->list.cursor = (int)i;
    }
}

static const char *next_step(const struct topdown *view, const struct topdown_row *deepest)
{
    if (view->drills)
        return " Drilling.";
    return deepest->node->has_children && !deepest->open ? " Open it to see why." : "";
}

/* Of the tree that the cursor is in. Returns the reason if that does not count. */
static const char *describe_bottleneck(const struct app *app, struct topdown *view,
                                       struct document *text)
{
    const struct span tree = tree_at_cursor(view);
    if (tree.start == tree.end)
        return NULL;
    const struct watch *first = view->shown.items[tree.start]->view_watch;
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
    const struct topdown_row *deepest = judge(app, view, tree);
    AUTO_FREE(strbuf) path = {0};
    bottleneck_spell(&view->verdict, &path);
    if (deepest)
        document_addf(text, NULL, BOLD, "Bottleneck%s%s: %s.%s", first->core_type ? " on " : "",
                      first->core_type ? first->core_type : "", path.text,
                      next_step(view, deepest));
    else if (!view->verdict.lacks_values)
        document_add(text, NULL, "No stall is over its threshold.", ROLE_GOOD);
    /* The details already describe the node under the cursor. */
    if (deepest && topdown_is_idle(app, first))
        document_add(text, NULL, "Little is running, so these shares tell little.", ROLE_MUTED);
    else if (deepest && deepest != view->shown.items[view->list.cursor])
        document_add(text, NULL, deepest->node->entry->definition.description, ROLE_MUTED);
    return NULL;
}

/* `said` is the reason that stands above the tree, or NULL. */
static void draw_details(struct app *app, const struct topdown_row *row, const char *said,
                         struct rect box)
{
    struct rect edge = canvas_top_edge(box);
    const struct rect inside = canvas_box(&app->canvas, box, ROLE_BORDER);
    if (!row->node)
        return;
    const struct definition *definition = &row->node->entry->definition;
    const struct metric_definition *counted =
        &metric_in_use(app_catalog(app), row->node->entry)->definition.metric;
    AUTO_FREE(document) text = {0};
    canvas_title(&app->canvas, &edge, definition->name, BOLD);
    const struct paragraphs paragraphs = details_paragraphs(definition);
    document_add(&text, NULL, paragraphs.lead, ROLE_PLAIN);
    document_add(&text, NULL, paragraphs.more, ROLE_MUTED);
    const char *reason = app_reason(app, row->view_watch);
    document_add(&text, "Why not", text_equal(reason, said) ? NULL : reason, ROLE_WARN);

    about_formula("Marked when", counted->threshold, &text);
    about_formula("Formula", counted->formula, &text);
    about_inputs(app, row->view_watch, results_all(app->results), &text);
    document_draw(&text, &app->canvas, inside);
}

/* A pane has the rows that the app is grouped by, and Live keeps its own choice of those. */
static void draw_split(struct app *app, struct topdown *view, const struct watch *watch,
                       struct rect box)
{
    const enum group_by of_live = app->by;
    app->by = view->split;
    pane_draw_watch(app, box, watch, pane_colour(0), false, true, &view->split_rows);
    app->by = of_live;
}

/* The details also get the lines that the tree does not need. */
static int details_height(const struct topdown *view, int room)
{
    const int rows = (int)view->shown.count, least = room * 2 / 5;
    const bool is_spaced = 2 * rows < room - least;
    return max_int(least, room - (is_spaced ? 2 * rows : rows) - 1);
}

/* An import is advised only where it can help. */
static void draw_why_no_tree(struct app *app, struct rect area)
{
    const char *no_pmu = app->machine->no_pmu_reason;
    const char *advice = catalog_hint(app_catalog(app))
                             ? "'pmtop catalog update' fetches the vendors' tables, which have "
                               "them for most recent ones. "
                             : "";
    canvas_message(&app->canvas, area,
                   no_pmu ? TEXT_OF("Top-down needs hardware counters: %s", no_pmu)
                          : TEXT_OF("No top-down metrics are known for this CPU.\n%s'pmtop --model "
                                    "skylake' shows another CPU's.",
                                    advice));
}

static void draw(struct app *app, struct rect area)
{
    struct topdown *view = app->states[VIEW_TOPDOWN];
    if (!view->shown.count) {
        draw_why_no_tree(app, area);
        return;
    }
    const bool roomy = area.height >= DETAILS_FROM;
    view->list.cursor = min_int(view->list.cursor, (int)view->shown.count - 1);
    AUTO_FREE(document) text = {0};
    const char *said = describe_bottleneck(app, view, &text);
    /* Why nothing counts matters more than the nodes. A verdict changes, and must not move them. */
    const int lines = said    ? min_int(document_height(&text, area.width - 2), area.height * 2 / 3)
                      : roomy ? VERDICT_LINES
                              : 1;
    document_draw(&text, &app->canvas, rect_inset(rect_take_top(&area, lines), 1, 0));
    const struct rect details =
        rect_take_bottom(&area, roomy ? details_height(view, area.height) : 0);
    topdown_rows_draw(app, &view->shown, &view->list, area);

    const struct topdown_row *chosen = view->shown.items[view->list.cursor];
    if (roomy && view->split != BY_ALL && chosen->node &&
        chosen->view_watch->state == STATE_AVAILABLE)
        draw_split(app, view, chosen->view_watch, details);
    else
        draw_details(app, chosen, said, details);
}

/* More tables are no help to a node that cannot count. */
static void say_why_no_deeper(struct app *app, const struct topdown_row *row)
{
    if (row->view_watch->state != STATE_AVAILABLE)
        app_say(app, ROLE_WARN, "%s cannot count: %s", row->node->title, row->view_watch->reason);
    else if (!catalog_hint(app_catalog(app)))
        app_say(app, ROLE_ACCENT, "No deeper level is known for this CPU.");
    else
        app_say(app, ROLE_ACCENT,
                "No deeper level is built in; 'pmtop catalog update' fetches the whole tree.");
}

static void set_open(struct app *app, struct topdown *view, bool open)
{
    struct list *list = &view->list;
    struct topdown_row *row = view->shown.items[list->cursor];
    if (!open && !row->open) {
        while (row->depth > 0 && view->shown.items[list->cursor]->depth >= row->depth)
            list->cursor--;
    } else if (!row->node || row->node->has_children) {
        row->open = open;
        count_what_shows(app, true);
    } else if (row->node->entry->definition.source == SOURCE_BUILTIN) {
        say_why_no_deeper(app, row);
    }
}

static void come_back(struct app *app)
{
    app_show(app, VIEW_TOPDOWN);
}

static void open_leaf(struct app *app, const struct topdown_row *row)
{
    const struct topdown_node *node = row->node;
    char *event = topdown_event_to_sample(app_catalog(app), node);
    if (event)
        functions_view_open(app, &(struct sampling_subject){.event = event}, come_back);
    else if (node->entry->definition.source == SOURCE_BUILTIN ||
             row->view_watch->state != STATE_AVAILABLE)
        say_why_no_deeper(app, row);
    else
        app_say(app, ROLE_ACCENT, "The catalog names no event to sample for %s; 7 samples cycles.",
                node->title);
    free(event);
}

static void next_split(struct app *app, struct topdown *view)
{
    const size_t sockets = results_grouping(app->results, BY_SOCKET)->count;
    if (!sockets)
        app_say(app, ROLE_WARN, "These counts are not taken by CPU, so they cannot be split.");
    if (!sockets || view->split == BY_AGGR_ID)
        view->split = BY_ALL;
    else
        view->split = view->split == BY_ALL && sockets > 1 ? BY_SOCKET : BY_AGGR_ID;
}

static void toggle_drilling(struct app *app, struct topdown *view)
{
    view->drills = !view->drills;
    app_say(app, ROLE_ACCENT,
            view->drills ? "Following the bottleneck; d, or any move, stops it."
                         : "Drilling has stopped.");
    drill(app);
}

static bool act(struct app *app, enum action action)
{
    struct topdown *view = app->states[VIEW_TOPDOWN];
    if (!view->shown.count)
        return false;
    const struct topdown_row *row = view->shown.items[view->list.cursor];
    switch (action) {
    case DO_DRILL:
        toggle_drilling(app, view);
        return true;
    case DO_GROUP:
        next_split(app, view);
        return true;
    case DO_TOGGLE:
        if (row->node)
            watching_toggle(app, row->node->entry);
        return true;
    case DO_OPEN:
        if (row->node && !row->node->has_children)
            open_leaf(app, row);
        else
            set_open(app, view, !row->open);
        break;
    case DO_LEFT:
    case DO_RIGHT:
        set_open(app, view, action == DO_RIGHT);
        break;
    default:
        if (!list_move(&view->list, action))
            return false;
    }
    view->drills = false;
    return true;
}

static void click(struct app *app, int item)
{
    struct topdown *view = app->states[VIEW_TOPDOWN];
    if (item == view->list.cursor)
        act(app, DO_OPEN);
    view->list.cursor = item;
    view->drills = false;
}

static bool offers(const struct app *app, enum action action)
{
    const struct topdown *view = app->states[VIEW_TOPDOWN];
    const struct topdown_row *row = view->shown.count ? view->shown.items[view->list.cursor] : NULL;
    const bool counts = topdown_rows_are_counted(app, &view->shown);
    switch (action) {
    case DO_OPEN:
        return row && (!row->node || row->node->has_children ||
                       (counts && row->node->entry->definition.metric.locate_with));
    case DO_TOGGLE:
        return row && row->node && row->view_watch->state == STATE_AVAILABLE;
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

static const char *label(const struct app *app, enum action action)
{
    const struct topdown *view = app->states[VIEW_TOPDOWN];
    if (!view->shown.count)
        return NULL;
    const struct topdown_row *row = view->shown.items[view->list.cursor];
    if (action == DO_OPEN && row->open)
        return "close";
    if (action == DO_TOGGLE && row->node && watching_find(app, row->node->entry))
        return "remove";
    return action == DO_DRILL && view->drills ? "stop" : NULL;
}

static void destroy(struct app *app)
{
    struct topdown *view = app->states[VIEW_TOPDOWN];
    topdown_free(&view->forest);
    vec_free(&view->rows);
    vec_free(&view->shown);
    vec_free(&view->verdict.path);
    rows_free(&view->split_rows);
}

const struct view topdown_view = {.title = "Top-down",
                                  .state_size = sizeof(struct topdown),
                                  .enter = enter,
                                  .leave = leave,
                                  .draw = draw,
                                  .act = act,
                                  .offers = offers,
                                  .label = label,
                                  .click = click,
                                  .take_frame = drill,
                                  .destroy = destroy};
