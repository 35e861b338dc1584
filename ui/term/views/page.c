#include "term/views/page.h"

#include <limits.h>

#include "base/text.h"
#include "term/widgets/list.h"

enum {
    WIDEST_TEXT = 110,
    MOST_OUTPUT_BYTES = 64 * 1024
};

struct page {
    char title[FIGURE_SIZE];
    struct document text;
    int top, height;
};

struct document *page_open(struct app *app, const char *title)
{
    struct page *page = app->states[VIEW_PAGE];
    document_free(&page->text);
    *page = (struct page){0};
    text_copy(page->title, sizeof(page->title), title);
    app_show(app, VIEW_PAGE);
    return &page->text;
}

static void add_keys(struct document *text, const struct binding *first)
{
    document_add_heading(text, first->section);
    for (const struct binding *binding = first;
         binding < bindings + binding_count && (binding == first || !binding->section); binding++) {
        AUTO_FREE(strbuf) keys = {0};
        binding_name_keys(binding, &keys);
        document_add(text, keys.text, binding->help, ROLE_PLAIN);
    }
}

static void add_legend(struct document *text, const struct glyphs *glyphs)
{
    const char *const legend[][2] = {
        {"~", "An estimate: the event shared its counter, and was scaled up"},
        {glyphs->at_least, "A sum with a part missing"},
        {"?",
         "A metric over such a sum; in a graph or a heat map, a partial or suspect value, or none"},
        {"!", "From a counter that seems stuck; in a heat map, a CPU past the metric's threshold"},
        {glyphs->up, "The number that fills a graph"},
        {"not counted", "The event got no counter in this interval. A graph has a gap there, and a "
                        "grey floor where the count was zero"},
        {"undefined", "The formula has no value, as in a division by zero"},
    };
    document_add_heading(text, "Numbers");
    for (size_t i = 0; i < COUNT_OF(legend); i++)
        document_add(text, legend[i][0], legend[i][1], ROLE_PLAIN);
}

/* The keys of the present view come first. */
void page_show_help(struct app *app)
{
    const struct page *page = app->states[VIEW_PAGE];
    if (app->view == VIEW_PAGE && text_equal(page->title, "Help")) {
        app_show(app, app->under_page);
        return;
    }
    struct document *text = page_open(app, "Help");
    for (int round = 0; round < 3; round++) {
        for (const struct binding *binding = bindings; binding < bindings + binding_count;
             binding++) {
            const bool own = text_equal(binding->section, app->views[app->tab]->title);
            const int rank = own ? 0 : binding->action == DO_BACK ? 1 : 2;
            if (binding->section && rank == round)
                add_keys(text, binding);
        }
    }
    document_add_gap(text);
    document_add(text, NULL, prompt_keys_help, ROLE_PLAIN);
    add_legend(text, app->canvas.glyphs);
}

void page_show_output(struct app *app)
{
    if (!app->output || !app->output->text.length) {
        app_say(app, ROLE_ACCENT, "%s",
                app->output ? "The command has printed nothing."
                            : "There is no COMMAND. Start one with: pmtop -- COMMAND");
        return;
    }
    const struct strbuf *output = &app->output->text;
    const size_t skipped =
        output->length > MOST_OUTPUT_BYTES ? output->length - MOST_OUTPUT_BYTES : 0;
    document_add(page_open(app, "The command's output"), NULL, output->text + skipped, ROLE_PLAIN);
    ((struct page *)app->states[VIEW_PAGE])->top = INT_MAX / 2;
}

static void draw(struct app *app, struct rect area)
{
    struct page *page = app->states[VIEW_PAGE];
    struct rect edge = canvas_top_edge(area), inside = canvas_box(&app->canvas, area, ROLE_BORDER);
    canvas_title(&app->canvas, &edge, page->title, BOLD);
    inside.width = min_int(inside.width, WIDEST_TEXT);
    const int lines = document_height(&page->text, inside.width);
    page->height = inside.height;
    page->top = clamp_int(page->top, 0, lines - inside.height);
    document_draw_from(&page->text, &app->canvas, inside, page->top);
    list_draw_scrollbar(&app->canvas, rect_inset(area, 0, 1), page->top, lines);
}

static bool act(struct app *app, enum action action)
{
    struct page *page = app->states[VIEW_PAGE];
    if (action == DO_BACK) {
        app_show(app, app->under_page);
        return true;
    }
    const int step = list_step(action, page->height);
    page->top += step;
    return step != 0;
}

static void destroy(struct app *app)
{
    document_free(&((struct page *)app->states[VIEW_PAGE])->text);
}

const struct view page_view = {
    .state_size = sizeof(struct page), .draw = draw, .act = act, .destroy = destroy};
