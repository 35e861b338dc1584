#include "term/views/topdown.h"

#include "base/text.h"
#include "catalog/metrics/metric_group.h"
#include "catalog/metrics/topdown.h"
#include "stats/bottleneck.h"
#include "term/app/watching.h"
#include "term/widgets/about.h"
#include "term/widgets/graph.h"
#include "term/widgets/list.h"

enum {
    WIDEST_TITLE = 44,
    WIDEST_BAR = 100,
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
};

static void build(struct app *app, struct pipeline *pipeline)
{
    topdown_build(app_catalog(app), &pipeline->forest);
    vec_each(tree, &pipeline->forest) {
        if (pipeline->forest.count > 1)
            *vec_add(&pipeline->branches) =
                (struct branch){.core_type = tree->core_type, .depth = -1, .open = true};
        vec_each(node, &tree->nodes)
            *vec_add(&pipeline->branches) =
                (struct branch){.node = node, .depth = (int)node->depth};
    }
    pipeline->list.cursor = pipeline->forest.count > 1;
    pipeline->built = true;
}

static void set_counted(struct app *app, struct branch *branch, bool counted)
{
    if (branch->view_watch && !counted) {
        session_remove_view_watch(app->session, branch->view_watch);
        branch->view_watch = NULL;
    } else if (!branch->view_watch && counted && branch->node) {
        struct metric_context context = app->selection->context;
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
    if (!pipeline->built)
        build(app, pipeline);
    count_what_shows(app, true);
}

static void leave(struct app *app)
{
    count_what_shows(app, false);
}

/* In percent. */
static struct value share_of(const struct app *app, const struct watch *watch)
{
    struct evaluator evaluator;
    app_bind(app, &evaluator, watch);
    struct value value = app_value(app, &evaluator, results_all(app->results));
    value.number = level_one_percent(watch, value.number);
    return value;
}

static void draw_branch(struct app *app, struct rect line, const struct branch *branch,
                        int title_width, int level_one)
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
    line = rect_take_left(&line, WIDEST_BAR);
    canvas_text_right(canvas, rect_take_right(&line, FLAG_WIDTH),
                      value.over_threshold ? glyphs->flag : "", ROLE_BAD | BOLD);
    canvas_text_right(canvas, rect_take_right(&line, NUMBER_WIDTH + 1),
                      figure_short(text, glyphs, &in_percent, value, AS_RATE),
                      value.over_threshold ? ROLE_BAD | BOLD : figure_style(value));
    graph_draw_bar(canvas, line, state_has_value(value.state) ? value.number / 100 : 0,
                   ROLE_SERIES + (unsigned)level_one % SERIES_COLOURS);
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
            draw_branch(app, line, branch, title_width, level_one);
        else
            canvas_text(&app->canvas, rect_inset(line, 2, 0),
                        branch->core_type ? branch->core_type : "", ROLE_ACCENT | BOLD);
        list_finish_row(&app->canvas, list, line, i);
    }
}

static void describe_bottleneck(const struct app *app, const struct pipeline *pipeline,
                                struct document *text)
{
    int start = pipeline->list.cursor;
    while (start > 0 && pipeline->shown.items[start]->node)
        start--;
    start += !pipeline->shown.items[start]->node;
    if (start >= (int)pipeline->shown.count || !pipeline->shown.items[start]->node)
        return;
    const struct watch *first = pipeline->shown.items[start]->view_watch;
    if (first->state != STATE_AVAILABLE) {
        document_addf(text, NULL, ROLE_WARN, "Not counting: %s", first->reason);
        return;
    }
    const struct value share = share_of(app, first);
    if (share.state == STATE_SUSPECT) {
        struct evaluator evaluator;
        app_bind(app, &evaluator, first);
        const char *reason = share.reason ? share.reason : evaluator_reason(&evaluator);
        document_addf(text, NULL, ROLE_WARN, "Suspect: %s",
                      reason ? reason : "a counter seemed stuck");
        return;
    }
    const struct branch *deepest = NULL;
    struct bottleneck verdict = {0};
    for (int i = start; i < (int)pipeline->shown.count && pipeline->shown.items[i]->node; i++) {
        const struct branch *branch = pipeline->shown.items[i];
        if (bottleneck_consider(&verdict, branch->node, share_of(app, branch->view_watch)))
            deepest = branch;
    }
    struct strbuf path = {0};
    vec_each(step, &verdict.path)
        strbuf_addf(&path, "%s%s %.0f%%", path.length ? ", then " : "", step->node->title,
                    step->percent);
    vec_free(&verdict.path);
    if (deepest)
        document_addf(text, NULL, BOLD, "Bottleneck%s%s: %s.%s", first->core_type ? " on " : "",
                      first->core_type ? first->core_type : "", path.text,
                      deepest->node->has_children && !deepest->open ? " Open it to see why." : "");
    else if (!verdict.lacks_values)
        document_add(text, NULL, "No stall is over its threshold.", ROLE_GOOD);
    if (deepest)
        document_add(text, NULL, deepest->node->entry->definition.description, ROLE_MUTED);
    strbuf_free(&path);
}

static void draw_details(struct app *app, const struct branch *branch, struct rect box)
{
    struct rect edge = canvas_top_edge(box);
    const struct rect inside = canvas_box(&app->canvas, box, ROLE_BORDER);
    if (!branch->node)
        return;
    const struct definition *definition = &branch->node->entry->definition;
    const struct metric_definition *counted =
        &metric_in_use(app_catalog(app), branch->node->entry)->definition.metric;
    struct evaluator evaluator;
    app_bind(app, &evaluator, branch->view_watch);
    struct document text = {0};
    canvas_title(&app->canvas, &edge, definition->name, BOLD);
    document_add(&text, NULL, definition->description, ROLE_PLAIN);
    if (!text_equal(definition->description, definition->long_description))
        document_add(&text, NULL, definition->long_description, ROLE_MUTED);
    document_add(&text, "Why not", evaluator_reason(&evaluator), ROLE_WARN);
    document_add(&text, "Marked when", counted->threshold, ROLE_PLAIN);
    document_add(&text, "Formula", counted->formula, ROLE_PLAIN);
    about_inputs(app, branch->view_watch, results_all(app->results), &text);
    document_draw(&text, &app->canvas, inside, 0);
    document_free(&text);
}

/* The details also get the lines that the tree does not need. */
static int details_height(const struct pipeline *pipeline, int room)
{
    const int rows = (int)pipeline->shown.count, least = room * 2 / 5;
    const bool is_spaced = 2 * rows <= room - least;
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
    draw_details(app, pipeline->shown.items[pipeline->list.cursor], details);
    struct document text = {0};
    describe_bottleneck(app, pipeline, &text);
    document_draw(&text, &app->canvas, verdict, 0);
    document_free(&text);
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
    } else if (!branch->depth && branch->node->entry->definition.source == SOURCE_BUILTIN) {
        app_say(app, ROLE_ACCENT,
                "Only the first level is built in. 'pmtop catalog update' fetches the vendor's "
                "whole tree.");
    }
}

static bool act(struct app *app, enum action action)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    if (!pipeline->shown.count)
        return false;
    const struct branch *branch = pipeline->shown.items[pipeline->list.cursor];
    if (action == DO_OPEN || action == DO_LEFT || action == DO_RIGHT)
        set_open(app, pipeline, action == DO_OPEN ? !branch->open : action == DO_RIGHT);
    else if (action != DO_TOGGLE)
        return list_move(&pipeline->list, action);
    else if (branch->node)
        watching_toggle(app, branch->node->entry);
    return true;
}

static void click(struct app *app, int item)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    if (item == pipeline->list.cursor)
        act(app, DO_OPEN);
    pipeline->list.cursor = item;
}

static void destroy(struct app *app)
{
    struct pipeline *pipeline = app->states[VIEW_TOPDOWN];
    topdown_free(&pipeline->forest);
    vec_free(&pipeline->branches);
    vec_free(&pipeline->shown);
}

const struct view topdown_view = {.title = "Top-down",
                                  .state_size = sizeof(struct pipeline),
                                  .enter = enter,
                                  .leave = leave,
                                  .draw = draw,
                                  .act = act,
                                  .click = click,
                                  .destroy = destroy};
