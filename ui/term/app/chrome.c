#include "term/app/chrome.h"

#include "term/app/header.h"
#include "term/app/time/searching.h"
#include "term/app/time/strip.h"

enum {
    LEAST_WIDTH = 30,
    LEAST_HEIGHT = 7,
    MOST_NOTICE_LINES = 6
};

/* How many tabs, from the left, have room for their titles. The open one always has its own. */
static int count_titled_tabs(const struct app *app, int room)
{
    room -= 3 * TAB_COUNT + columns_of(app->views[app->tab]->title) + 1;
    int count = 0;
    for (; count < TAB_COUNT; count++) {
        room -= count == (int)app->tab ? 0 : columns_of(app->views[count]->title) + 1;
        if (room < 0)
            break;
    }
    return count;
}

/* Without colour the open tab needs a mark that survives a copy of the screen. */
static void draw_tabs(struct app *app, struct rect line)
{
    struct canvas *canvas = &app->canvas;
    header_draw_modes(app, &line);
    const int titled = count_titled_tabs(app, line.width);
    for (enum view_id tab = VIEW_LIVE; tab < TAB_COUNT; tab++) {
        const struct rect start = line;
        if (tab == app->tab) {
            canvas_printf(canvas, &line, ROLE_ACCENT | BOLD, "[%d %s]", tab + 1,
                          app->views[tab]->title);
        } else {
            canvas_printf(canvas, &line, ROLE_MUTED, " %d ", tab + 1);
            if ((int)tab < titled)
                canvas_printf(canvas, &line, ROLE_PLAIN, "%s ", app->views[tab]->title);
        }
        canvas_hot_key(canvas, (struct rect){start.x, start.y, line.x - start.x, 1},
                       '1' + (int)tab);
    }
}

/* A key that toggles is named for what it would do now. */
static const char *label_of(const struct app *app, const struct binding *binding)
{
    if (binding->action == DO_FREEZE && results_are_frozen(app->results))
        return "resume";
    if (binding->action == DO_PLAY && app->playing)
        return "pause";
    if (binding->action == DO_TOTALS && app->figures == AS_TOTAL)
        return "rates";
    const struct view *view = app->views[app->view];
    const char *label = view->label ? view->label(app, binding->action) : NULL;
    return label ? label : binding->label;
}

static int offer_width(const struct app *app, const struct binding *binding)
{
    char name[KEY_NAME_SIZE];
    return columns_of(key_name(name, binding->keys[0])) + columns_of(label_of(app, binding)) + 3;
}

static void draw_offer(struct app *app, struct rect field, const struct binding *binding)
{
    struct canvas *canvas = &app->canvas;
    char name[KEY_NAME_SIZE];
    canvas_hot_key(canvas, field, binding->keys[0]);
    canvas_write(canvas, &field, key_name(name, binding->keys[0]), ROLE_ACCENT | BOLD);
    canvas_printf(canvas, &field, ROLE_MUTED, " %s", label_of(app, binding));
}

/* Without numbers there is nothing to pause or to add up. */
static bool is_offered(const struct app *app, const struct binding *binding)
{
    const bool needs_numbers = binding->action == DO_FREEZE || binding->action == DO_TOTALS ||
                               binding->action == DO_STEP_BACK || binding->action == DO_STEP_ON;
    const struct view *view = app->views[app->view];
    return binding->bars & 1U << app->view && binding_applies(binding, app->replay != NULL) &&
           (!needs_numbers || app_has_numbers(app)) &&
           (!view->offers || view->offers(app, binding->action));
}

/* Help always has its place, at the end. */
static void draw_key_bar(struct app *app, struct rect line)
{
    const struct binding *help = binding_find('?', app->view, app->replay != NULL);
    const int kept = offer_width(app, help) - 2;
    for (const struct binding *binding = bindings; binding < help; binding++) {
        if (is_offered(app, binding) && offer_width(app, binding) <= line.width - kept)
            draw_offer(app, rect_take_left(&line, offer_width(app, binding)), binding);
    }
    draw_offer(app, line, help);
}

static void draw_prompt(struct app *app, struct rect line)
{
    struct canvas *canvas = &app->canvas;
    const struct prompt *prompt = &app->prompt;
    if (prompt->in_view) {
        canvas_printf(canvas, &line, ROLE_MUTED, "Type to narrow  %s%s move  Enter done  Esc clear",
                      canvas->glyphs->up, canvas->glyphs->down_arrow);
        return;
    }
    struct rect label =
        rect_take_left(&line, min_int(columns_of(prompt->label) + 1, line.width - 8));
    canvas_write(canvas, &label, prompt->label,
                 prompt->yes_or_no ? ROLE_WARN | BOLD : ROLE_ACCENT | BOLD);
    if (prompt->yes_or_no)
        canvas_write(canvas, &line, "(y/n)", BOLD);
    else
        editor_draw(&prompt->editor, canvas, line);
}

/* It lies over the view, so that nothing moves when it comes and goes. */
static void draw_notice(struct app *app, struct rect area)
{
    struct passage passage = {NULL, app->notice, ROLE_PLAIN};
    const struct document text = {.items = &passage, .count = 1};
    const int lines = min_int(document_height(&text, area.width - 4), MOST_NOTICE_LINES);
    const struct rect box = rect_take_bottom(&area, lines + 2);
    canvas_fill(&app->canvas, box, ' ', ROLE_PLAIN);
    document_draw(&text, &app->canvas, canvas_box(&app->canvas, box, app->notice_style));
}

bool chrome_fits(const struct app *app)
{
    return app->canvas.width >= LEAST_WIDTH && app->canvas.height >= LEAST_HEIGHT;
}

void chrome_draw(struct app *app)
{
    struct rect area = canvas_clear(&app->canvas);
    if (!chrome_fits(app)) {
        canvas_message(
            &app->canvas, area,
            TEXT_OF("Too small: pmtop needs %dx%d. Counting goes on.", LEAST_WIDTH, LEAST_HEIGHT));
        return;
    }
    searching_prepare(app);
    header_draw(app, rect_take_top(&area, 1));
    draw_tabs(app, rect_take_top(&area, 1));
    const struct rect bottom = rect_inset(rect_take_bottom(&area, 1), 1, 0);
    strip_draw(app, &area);
    app->views[app->view]->draw(app, area);
    if (app->notice)
        draw_notice(app, area);
    if (app->prompt.accept)
        draw_prompt(app, bottom);
    else
        draw_key_bar(app, bottom);
}
