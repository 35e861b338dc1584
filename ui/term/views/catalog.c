#include "term/views/catalog.h"

#include "base/number.h"
#include "base/text.h"
#include "term/app/watching.h"
#include "term/views/live.h"
#include "term/widgets/about.h"
#include "term/widgets/catalog/entry_page.h"
#include "term/widgets/catalog/entry_row.h"
#include "term/widgets/catalog/outline.h"
#include "term/widgets/list.h"

enum {
    PANES_BESIDE_FROM = 140,
    TOPICS_FROM = 76,
    TOPIC_WIDTH = 11,
    LEAST_NAME_WIDTH = 26,
    QUESTION_WIDTH = 50,
    DETAILS_FROM = 13
};

enum shown {
    SHOW_ALL,
    SHOW_AVAILABLE,
    SHOW_METRICS,
    SHOW_WATCHED,
    SHOW_DEPRECATED,
    SHOWN_COUNT
};

struct catalog_state {
    struct search *search; /* borrowed from the catalogs */
    char query[EDITOR_SIZE];
    enum shown shown;
    bool searched;           /* `found` answers the query and the filter */
    struct entry_list found; /* borrowed from the search, or from `kept` */
    struct entry_list kept;
    struct strbuf changes; /* where the search departed from the query */
    struct questions questions;
    struct outline outline; /* in use while there is no query */
    struct list list;
    struct entry_trail trail; /* while it has a page, that is on show instead */
};

static bool shows_tree(const struct catalog_state *view)
{
    return !view->query[strspn(view->query, " ")] && view->shown != SHOW_WATCHED;
}

/* The filters that the search cannot apply, as they depend on the selection or the replay. */
static void keep_shown(struct app *app, struct catalog_state *view)
{
    view->kept.count = 0;
    vec_each(entry, &view->found) {
        if (view->shown == SHOW_WATCHED ? watching_find(app, *entry) != NULL
                                        : about_state(app, *entry) == STATE_AVAILABLE)
            *vec_add(&view->kept) = *entry;
    }
    view->found = view->kept;
}

static void build_tree(struct app *app, struct catalog_state *view)
{
    if (!view->questions.count)
        questions_load(app_catalog(app), &view->questions);
    outline_build(&view->outline, app_catalog(app),
                  view->shown == SHOW_ALL ? &view->questions : NULL, &view->found);
}

static struct catalog_state *refreshed(struct app *app)
{
    struct catalog_state *view = app->states[VIEW_CATALOG];
    if (view->searched)
        return view;
    view->search = catalogs_search(selection_catalogs(app->selection));
    const struct search_filter filter = {
        .only_available = view->shown == SHOW_AVAILABLE && !app->replay,
        .only_metrics = view->shown == SHOW_METRICS,
        .with_deprecated = view->shown >= SHOW_WATCHED,
    };
    view->found = *search_run(view->search, view->query, &filter);
    if (view->shown == SHOW_WATCHED || (view->shown == SHOW_AVAILABLE && app->replay))
        keep_shown(app, view);
    strbuf_truncate(&view->changes, 0);
    search_explain(view->search, &view->changes);
    if (shows_tree(view))
        build_tree(app, view);
    view->searched = true;
    return view;
}

static int row_count(const struct catalog_state *view)
{
    return (int)(shows_tree(view) ? view->outline.rows.count : view->found.count);
}

/* Its entry is NULL past the end. */
static struct outline_row row_at(const struct catalog_state *view, int row)
{
    if (row >= row_count(view))
        return (struct outline_row){.kind = ROW_ENTRY};
    if (shows_tree(view))
        return view->outline.rows.items[row];
    return (struct outline_row){.entry = view->found.items[row], .kind = ROW_ENTRY};
}

static void set_query(struct app *app, const char *query)
{
    struct catalog_state *view = app->states[VIEW_CATALOG];
    if (text_equal(view->query, query))
        return;
    text_copy(view->query, sizeof(view->query), query);
    view->searched = false;
    view->list.cursor = 0;
}

void catalog_view_show_query(struct app *app, const char *query)
{
    struct catalog_state *view = app->states[VIEW_CATALOG];
    entry_trail_free(&view->trail);
    view->shown = SHOW_ALL;
    view->searched = false;
    set_query(app, query);
    app_show(app, VIEW_CATALOG);
}

/* The last query stays on show, and typing replaces it. */
void catalog_view_start_search(struct app *app)
{
    struct catalog_state *view = app->states[VIEW_CATALOG];
    entry_trail_free(&view->trail);
    app_show(app, VIEW_CATALOG);
    struct prompt *prompt = app_ask_filter(app, set_query, "", "/");
    editor_suggest(&prompt->editor, view->query);
    prompt->in_view = true;
}

static void draw_counts(struct app *app, const struct catalog_state *view, struct rect *line)
{
    static const char *const filters[SHOWN_COUNT] = {"", "can count here", "metrics", "watched",
                                                     "with deprecated"};
    struct canvas *canvas = &app->canvas;
    AUTO_FREE(strbuf) counts = {0};
    strbuf_add(&counts, "  ");
    if (!shows_tree(view) || view->shown) {
        number_add_grouped(&counts, (double)view->found.count, 0);
        strbuf_add(&counts, " of ");
    }
    number_add_grouped(&counts, (double)catalog_entries(app_catalog(app))->count, 0);
    strbuf_add(&counts, shows_tree(view) && !view->shown ? " entries" : "");
    canvas_write_right(canvas, line, counts.text, ROLE_MUTED);
    canvas_write_right(canvas, line, filters[view->shown], ROLE_ACCENT | BOLD);
}

static void draw_query(struct app *app, const struct catalog_state *view, struct rect line)
{
    struct canvas *canvas = &app->canvas;
    canvas_hot_key(canvas, line, '/');
    canvas_write(canvas, &line, "/ ", ROLE_ACCENT | BOLD);
    if (app->prompt.accept && app->prompt.in_view)
        editor_draw(&app->prompt.editor, canvas, line);
    else if (view->query[0])
        canvas_text(canvas, line, view->query, BOLD);
    else
        canvas_text(canvas, line, "search by name, or ask in plain words", ROLE_BORDER);
}

static void draw_question(struct app *app, struct rect line, const struct question *question)
{
    struct canvas *canvas = &app->canvas;
    const bool watched = watching_has_all(app, &question->answers);
    const bool counts = about_state(app, question->answers.items[0]) == STATE_AVAILABLE;
    entry_row_draw_mark(canvas, &line, watched, counts);
    canvas_text(canvas, rect_take_left(&line, QUESTION_WIDTH), question->text,
                watched ? BOLD : ROLE_PLAIN);
    if (line.width < LEAST_NAME_WIDTH)
        return;
    const char *last = NULL;
    vec_each(answer, &question->answers) {
        const char *name = (*answer)->definition.name;
        if (!text_equal(name, last))
            canvas_printf(canvas, &line, ROLE_MUTED, "  %s", name);
        last = name;
    }
}

static void draw_heading(struct app *app, struct rect line, const struct outline_row *row)
{
    struct canvas *canvas = &app->canvas;
    canvas_printf(canvas, &line, ROLE_MUTED, "%s ",
                  row->open ? canvas->glyphs->unfolded : canvas->glyphs->folded);
    if (row->question) {
        draw_question(app, line, row->question);
        return;
    }
    canvas_write(canvas, &line, row->title,
                 row->kind == ROW_SECTION ? ROLE_ACCENT | BOLD : ROLE_PLAIN);
    canvas_printf(canvas, &line, ROLE_MUTED, "  %zu", row->count);
}

static void draw_rows(struct app *app, struct catalog_state *view, struct rect area)
{
    struct list *list = &view->list;
    const int end = list_open(&app->canvas, list, row_count(view), area);
    rect_take_right(&area, 1);

    int names = LEAST_NAME_WIDTH;
    for (int i = list->top; i < end; i++) {
        const struct outline_row row = row_at(view, i);
        names = max_int(
            names, row.kind == ROW_ENTRY ? 2 * row.depth + entry_row_name_width(row.entry) : 0);
    }
    names = min_int(names, area.width * (area.width < TOPICS_FROM ? 7 : 5) / 10);
    const bool with_topics =
        !shows_tree(view) && area.width - names >= TOPICS_FROM - LEAST_NAME_WIDTH;
    for (int i = list->top; i < end; i++) {
        const struct outline_row row = row_at(view, i);
        const struct rect line = rect_take_top(&area, 1);
        struct rect rest = line;
        rect_take_left(&rest, 1 + 2 * row.depth);
        const struct entry_columns columns = {names - 2 * row.depth, with_topics ? TOPIC_WIDTH : 0};
        if (row.kind == ROW_ENTRY)
            entry_row_draw(app, rest, row.entry, columns, shows_tree(view) ? NULL : view->search);
        else
            draw_heading(app, rest, &row);
        list_finish_row(&app->canvas, list, line, i);
    }
}

/* Beside a heading, or no match, stands what would give this user more. */
static void describe_catalog(struct app *app, struct document *text)
{
    const struct catalog *catalog = app_catalog(app);
    const struct machine *machine = app->machine;
    if (machine->kernel && !machine->permission.cpu_wide) {
        document_addf(text, NULL, ROLE_WARN, "To count every CPU: %s", machine->permission.fix);
        document_add(text, NULL, machine->permission.cause, ROLE_MUTED);
    }
    document_add(text, NULL, catalog_hint(catalog), ROLE_PLAIN);
    const struct strlist *sources = catalog_sources(catalog);
    for (size_t i = 0; i < sources->count; i++)
        document_add(text, i ? "" : "Sources", sources->items[i], ROLE_MUTED);
}

static void describe_question(struct app *app, const struct question *question,
                              struct document *text)
{
    const struct entry *first = question->answers.items[0];
    const char *last = NULL;
    document_add(text, NULL, question->explanation, ROLE_PLAIN);
    if (!app->replay && first->reason)
        document_addf(text, NULL, ROLE_WARN, "%s: %s", first->definition.name, first->reason);
    document_add_gap(text);
    vec_each(answer, &question->answers) {
        const struct definition *definition = &(*answer)->definition;
        if (!text_equal(definition->name, last))
            document_add(text, definition->name, definition->description, ROLE_MUTED);
        last = definition->name;
    }
    vec_each(answer, &question->idle) {
        const char *name = (*answer)->definition.name;
        if (!app->replay && !text_equal(name, last))
            document_addf(text, name, ROLE_WARN, "Cannot count: %s", (*answer)->reason);
        last = name;
    }
}

static void draw_details(struct app *app, struct outline_row row, struct rect box)
{
    struct canvas *canvas = &app->canvas;
    const struct rect inside = canvas_box(canvas, box, ROLE_BORDER);
    struct rect top = canvas_top_edge(box), bottom = canvas_bottom_edge(box);
    AUTO_FREE(document) text = {0};
    if (row.entry) {
        const enum state state = about_state(app, row.entry);
        canvas_title_right(canvas, &top, state_label(state),
                           state == STATE_AVAILABLE ? ROLE_GOOD : ROLE_WARN);
        canvas_title(canvas, &top, row.entry->definition.name, BOLD);
        about_entry(app, row.entry, false, &text);
        if (document_height(&text, inside.width) > inside.height)
            canvas_title_right(canvas, &bottom, "Enter for more", ROLE_MUTED);
    } else if (row.question) {
        canvas_title(canvas, &top, row.title, BOLD);
        canvas_title_right(canvas, &bottom, "Space watches all, Enter lists them", ROLE_MUTED);
        describe_question(app, row.question, &text);
    } else {
        canvas_title(canvas, &top, "This catalog", BOLD);
        describe_catalog(app, &text);
    }
    document_draw(&text, canvas, inside);
}

static void draw(struct app *app, struct rect area)
{
    if (area.width >= PANES_BESIDE_FROM && app_has_numbers(app) &&
        selection_watches(app->selection)->count)
        live_draw_panes(app, rect_take_right(&area, area.width * 3 / 8));
    struct catalog_state *view = app->states[VIEW_CATALOG];
    if (view->trail.count) {
        entry_page_draw(app, &view->trail, area);
        return;
    }
    struct rect line = rect_inset(rect_take_top(&area, 1), 1, 0);
    if (!catalogs_prepare_search(selection_catalogs(app->selection))) {
        draw_query(app, view, line);
        canvas_message(&app->canvas, area, "Reading the catalog...");
        return;
    }
    draw_counts(app, refreshed(app), &line);
    draw_query(app, view, line);
    if (view->changes.length > 0)
        canvas_text(&app->canvas, rect_inset(rect_take_top(&area, 1), 3, 0), view->changes.text,
                    ROLE_WARN);
    const struct rect details = rect_take_bottom(
        &area, area.height < DETAILS_FROM ? 0 : clamp_int(area.height * 2 / 5, 6, 14));
    draw_rows(app, view, area);
    if (!row_count(view))
        canvas_message(&app->canvas, area,
                       view->shown
                           ? "Nothing matches. f changes the filter."
                           : "Nothing matches. Try other words, or e to type an event's code.");
    draw_details(app, row_at(view, view->list.cursor), details);
}

static void flip(struct app *app, struct catalog_state *view, const struct outline_row *heading)
{
    outline_flip(&view->outline, heading);
    build_tree(app, view);
}

static void act_on_row(struct app *app, struct catalog_state *view, enum action action)
{
    const struct outline_row row = row_at(view, view->list.cursor);
    const bool is_heading = row.kind != ROW_ENTRY;
    if (!is_heading && !row.entry)
        return;
    if (action == DO_LEFT && !(is_heading && row.open)) {
        if (shows_tree(view))
            view->list.cursor = outline_parent(&view->outline, view->list.cursor);
    } else if (row.question && action == DO_TOGGLE) {
        watching_toggle_all(app, &row.question->answers);
    } else if (is_heading) {
        if (action != DO_RIGHT || !row.open)
            flip(app, view, &row);
    } else if (action == DO_TOGGLE) {
        watching_toggle(app, row.entry);
    } else if (action == DO_OPEN) {
        entry_page_open(app, &view->trail, row.entry);
    }
}

static bool act(struct app *app, enum action action)
{
    struct catalog_state *view = refreshed(app);
    if (action == DO_FILTER)
        entry_trail_free(&view->trail);
    if (view->trail.count)
        return entry_page_act(app, &view->trail, action);
    switch (action) {
    case DO_TOGGLE:
    case DO_OPEN:
    case DO_LEFT:
    case DO_RIGHT:
        act_on_row(app, view, action);
        return true;
    case DO_FILTER:
        view->shown = (view->shown + 1) % SHOWN_COUNT;
        view->searched = false;
        view->list.cursor = 0;
        return true;
    case DO_BACK:
        if (!view->query[0] && !view->shown)
            return false;
        catalog_view_show_query(app, "");
        return true;
    default:
        return list_move(&view->list, action);
    }
}

static bool offers(const struct app *app, enum action action)
{
    const struct catalog_state *view = app->states[VIEW_CATALOG];
    if (action == DO_SAVE_SET)
        return selection_watches(session_selection(app->session))->count > 0;
    if (action == DO_OPEN && view->trail.count)
        return entry_page_is_on_link(&view->trail);
    if (action == DO_OPEN || action == DO_TOGGLE)
        return view->trail.count || row_count(view) > 0;
    return true;
}

static const char *label(const struct app *app, enum action action)
{
    const struct catalog_state *view = app->states[VIEW_CATALOG];
    if (action != DO_TOGGLE || view->trail.count || !row_count(view))
        return NULL;
    const struct entry *entry = row_at(view, view->list.cursor).entry;
    return entry && watching_find(app, entry) ? "remove" : NULL;
}

static void enter(struct app *app)
{
    struct catalog_state *view = app->states[VIEW_CATALOG];
    entry_trail_free(&view->trail);
    view->searched = false;
}

/* A click picks a row, and a second one acts on it. */
static void click(struct app *app, int item)
{
    struct catalog_state *view = refreshed(app);
    if (view->trail.count) {
        entry_page_click(app, &view->trail, item);
        return;
    }
    const bool again = item == view->list.cursor;
    const enum row_kind kind = row_at(view, item).kind;
    view->list.cursor = item;
    if (again || kind == ROW_SECTION || kind == ROW_TOPIC)
        act_on_row(app, view, DO_TOGGLE);
}

static void destroy(struct app *app)
{
    struct catalog_state *view = app->states[VIEW_CATALOG];
    vec_free(&view->kept);
    strbuf_free(&view->changes);
    outline_free(&view->outline);
    questions_free(&view->questions);
    entry_trail_free(&view->trail);
}

const struct view catalog_view = {.title = "Catalog",
                                  .state_size = sizeof(struct catalog_state),
                                  .enter = enter,
                                  .draw = draw,
                                  .act = act,
                                  .offers = offers,
                                  .label = label,
                                  .click = click,
                                  .destroy = destroy};
