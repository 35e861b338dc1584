#include "term/views/sets.h"

#include "base/text.h"
#include "session/perf_command.h"
#include "term/app/watching.h"
#include "term/views/page.h"
#include "term/widgets/list.h"

enum {
    LIST_WIDTH = 32,
    SIDE_BY_SIDE_FROM = 64
};

struct sets {
    struct set_listings listings;
    unsigned listed_at; /* app->sets_saved */
    struct list list;
    int previewed; /* the row that `preview` is of, or -1 */
    struct selection *preview;
};

static void list_again(struct app *app, const char *name)
{
    struct sets *view = app->states[VIEW_SETS];
    struct set_listings listings = {0};
    set_list(&listings);
    for (size_t i = 0; i < listings.count; i++) {
        if (text_equal(listings.items[i].set.name, name))
            view->list.cursor = (int)i;
    }
    set_listings_free(&view->listings);
    view->listings = listings;
    view->listed_at = app->sets_saved;
    view->previewed = -1;
    list_fit(&view->list, (int)listings.count, view->list.height);
}

static void enter(struct app *app)
{
    list_again(app, app->set.name);
}

/* There are always the presets. */
static const struct set_listing *chosen(const struct app *app)
{
    const struct sets *view = app->states[VIEW_SETS];
    return &view->listings.items[view->list.cursor];
}

/* A preset's entries that cannot count are shown here too. */
static const struct selection *preview_of(struct app *app)
{
    struct sets *view = app->states[VIEW_SETS];
    if (view->previewed == view->list.cursor)
        return view->preview;
    selection_destroy(view->preview);
    view->preview = selection_create_preview(app->selection);
    struct set whole = chosen(app)->set;
    whole.is_preset = false;
    struct error err;
    if (!selection_add_set(view->preview, &whole, &err))
        app_fail(app, &err);
    view->previewed = view->list.cursor;
    return view->preview;
}

static void draw_list(struct app *app, struct sets *view, struct rect box)
{
    struct canvas *canvas = &app->canvas;
    struct rect edge = canvas_top_edge(box), inside = rect_inset(box, 1, 1);
    canvas_box(canvas, box, ROLE_BORDER);
    canvas_title(canvas, &edge, "Sets", BOLD);
    const int end =
        list_open(canvas, &view->list, (int)view->listings.count, rect_inset(box, 0, 1));
    for (int i = view->list.top; i < end; i++) {
        const struct set_listing *listing = &view->listings.items[i];
        const struct rect line = rect_take_top(&inside, 1);
        struct rect rest = rect_inset(line, 1, 0);
        rect_take_left(&rest, 1);
        canvas_write_right(canvas, &rest,
                           listing->problem         ? " broken"
                           : listing->set.is_preset ? " preset"
                                                    : " saved",
                           listing->problem ? ROLE_BAD : ROLE_MUTED);
        if (text_equal(listing->set.name, app->settings->start_set))
            canvas_write_right(canvas, &rest, " start,", ROLE_MUTED);
        canvas_text(canvas, rest, listing->set.name,
                    text_equal(listing->set.name, app->set.name) ? ROLE_GOOD | BOLD : ROLE_PLAIN);
        list_finish_row(canvas, &view->list, line, i);
    }
}

static void draw_watches(struct app *app, const struct selection *preview, struct rect area)
{
    struct canvas *canvas = &app->canvas;
    char title[TITLE_SIZE];
    int name_width = 0;
    vec_each(watch, selection_watches(preview))
        name_width = max_int(name_width, columns_of(figure_title(title, sizeof(title), *watch)));
    for (size_t i = 0; i < selection_watches(preview)->count && area.height; i++) {
        const struct watch *watch = selection_watches(preview)->items[i];
        const bool counts = watch->state == STATE_AVAILABLE;
        struct rect line = rect_take_top(&area, 1);
        if (!area.height && i + 1 < selection_watches(preview)->count) {
            canvas_printf(canvas, &line, ROLE_MUTED, "and %zu more",
                          selection_watches(preview)->count - i);
            return;
        }
        canvas_printf(canvas, &line, counts ? ROLE_GOOD | BOLD : ROLE_MUTED, "%s ",
                      counts ? canvas->glyphs->yes : canvas->glyphs->no);
        canvas_text(canvas, rect_take_left(&line, min_int(name_width, line.width * 2 / 3)),
                    figure_title(title, sizeof(title), watch), counts ? ROLE_PLAIN : ROLE_MUTED);
        rect_take_left(&line, 2);
        const char *meaning = watch->is_users ? watch->formula : watch->description;
        canvas_text(canvas, line,
                    !counts   ? state_label(watch->state)
                    : meaning ? meaning
                              : "",
                    counts ? ROLE_MUTED : ROLE_WARN);
    }
}

static void draw_preview(struct app *app, struct rect box)
{
    struct canvas *canvas = &app->canvas;
    const struct set_listing *listing = chosen(app);
    const struct selection *preview = preview_of(app);
    struct rect edge = canvas_top_edge(box), inside = canvas_box(canvas, box, ROLE_BORDER);
    size_t counting = 0;
    vec_each(watch, selection_watches(preview))
        counting += (*watch)->state == STATE_AVAILABLE;
    const char *text =
        TEXT_OF("%zu of %zu count here", counting, selection_watches(preview)->count);
    canvas_title_right(canvas, &edge, listing->problem ? "" : text,
                       counting ? ROLE_GOOD : ROLE_WARN);
    canvas_title(canvas, &edge, listing->set.name, BOLD);

    AUTO_FREE(document) about = {0};
    document_add(&about, NULL, listing->problem, ROLE_BAD);
    document_add(&about, NULL, listing->set.description, ROLE_PLAIN);
    if (listing->set.interval_ms)
        document_addf(&about, NULL, ROLE_MUTED, "Every %u ms.", listing->set.interval_ms);
    document_add_gap(&about);
    const int most = listing->problem ? inside.height : inside.height / 3;
    document_draw(&about, canvas,
                  rect_take_top(&inside, min_int(document_height(&about, inside.width), most)));
    draw_watches(app, preview, inside);
}

static void draw(struct app *app, struct rect area)
{
    struct sets *view = app->states[VIEW_SETS];
    if (view->listed_at != app->sets_saved)
        enter(app);
    const bool beside = area.width >= SIDE_BY_SIDE_FROM;
    draw_list(app, view,
              beside ? rect_take_left(&area, min_int(LIST_WIDTH, area.width * 3 / 8))
                     : rect_take_top(&area, max_int(area.height / 2, 5)));
    draw_preview(app, area);
}

static void show_perf_command(struct app *app)
{
    const struct set *set = &chosen(app)->set;
    AUTO_FREE(strbuf) command = {0};
    AUTO_FREE(strlist) left_out = {0};
    const bool any = perf_command_write(&command, preview_of(app), set->interval_ms, &left_out);
    struct document *text = page_open(app, "As a command for perf");
    document_add(text, NULL,
                 any ? command.text : "Nothing in this set can be counted by perf here.", BOLD);
    document_add_gap(text);
    char *names = strlist_join(&left_out, ", ");
    document_add(text, "Left out", left_out.count ? names : NULL, ROLE_WARN);
    if (any)
        document_addf(text, "To copy", ROLE_PLAIN, "'pmtop sets perf %s' prints it on one line.",
                      set->name);
    free(names);
}

static bool start_with(struct app *app, const char *name)
{
    struct error err;
    free(app->settings->start_set);
    app->settings->start_set = mem_strdup(name);
    return settings_save(app->settings, &err) || app_fail(app, &err);
}

static bool accept_new_name(struct app *app, const char *text)
{
    char typed[EDITOR_SIZE];
    text_copy(typed, sizeof(typed), text);
    const char *new_name = text_trim(typed);
    const char *name = chosen(app)->set.name;
    struct error err;
    if (text_equal(name, new_name))
        return true;
    if (!set_rename(name, new_name, &err))
        return app_fail(app, &err);
    if (text_equal(app->settings->start_set, name))
        start_with(app, new_name);
    if (text_equal(app->set.name, name)) {
        free(app->set.name);
        app->set.name = mem_strdup(new_name);
    }
    list_again(app, new_name);
    return true;
}

static bool accept_deletion(struct app *app, const char *name)
{
    struct error err;
    if (!set_delete(name, &err))
        return app_fail(app, &err);
    app->set_changed |= text_equal(app->set.name, name);
    app_say(app, ROLE_GOOD, "Deleted the set '%s'.", name);
    if (text_equal(app->settings->start_set, name))
        start_with(app, SET_DEFAULT_PRESET);
    list_again(app, NULL);
    return true;
}

static void ask_about_file(struct app *app, enum action action)
{
    const struct set *set = &chosen(app)->set;
    if (set->is_preset)
        app_say(app, ROLE_WARN,
                "'%s' is a preset, and is built in. Load it and press W for a copy of your own.",
                set->name);
    else if (action == DO_RENAME)
        editor_suggest(&app_ask(app, accept_new_name, "", "Rename the set to:")->editor, set->name);
    else
        app_ask(app, accept_deletion, set->name, "Delete the set '%.100s'?", set->name)->yes_or_no =
            true;
}

static bool act(struct app *app, enum action action)
{
    struct sets *view = app->states[VIEW_SETS];
    const char *name = chosen(app)->set.name;
    switch (action) {
    case DO_OPEN:
        if (watching_load_set(app, name))
            app_show(app, VIEW_LIVE);
        return true;
    case DO_RENAME:
    case DO_DELETE:
        ask_about_file(app, action);
        return true;
    case DO_PERF_COMMAND:
        show_perf_command(app);
        return true;
    case DO_START_WITH:
        if (start_with(app, name))
            app_say(app, ROLE_GOOD, "From now on pmtop starts with the set '%s'.", name);
        return true;
    default:
        return list_move(&view->list, action);
    }
}

static void click(struct app *app, int item)
{
    struct sets *view = app->states[VIEW_SETS];
    if (item == view->list.cursor)
        act(app, DO_OPEN);
    view->list.cursor = item;
}

static bool offers(const struct app *app, enum action action)
{
    const struct set *set = &chosen(app)->set;
    if (action == DO_RENAME || action == DO_DELETE)
        return !set->is_preset;
    return action != DO_START_WITH || !text_equal(set->name, app->settings->start_set);
}

static void destroy(struct app *app)
{
    struct sets *view = app->states[VIEW_SETS];
    selection_destroy(view->preview);
    set_listings_free(&view->listings);
}

const struct view sets_view = {.title = "Sets",
                               .state_size = sizeof(struct sets),
                               .enter = enter,
                               .draw = draw,
                               .act = act,
                               .offers = offers,
                               .click = click,
                               .destroy = destroy};
