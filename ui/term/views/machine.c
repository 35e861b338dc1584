#include "term/views/machine.h"

#include "base/text.h"
#include "session/facts/facts.h"
#include "term/views/catalog.h"
#include "term/widgets/list.h"

enum {
    NARROWEST_PANEL = 58,
    MOST_COLUMNS = 3,
    MARK_WIDTH = 2
};

struct overview {
    struct facts facts;
    int cursor; /* among the rows of all panels */
    int top, height;
};

/* Where the next piece goes on a page that may be taller than the screen. */
struct pen {
    struct app *app;
    struct rect window;
    int top;      /* the page's line at the top of the window */
    bool drawing; /* else only measuring */
    int row;      /* the number of the next row */
    int cursor_from, cursor_to;
};

static void enter(struct app *app)
{
    struct overview *overview = app->states[VIEW_MACHINE];
    if (!overview->facts.count)
        facts_collect(app_catalog(app), &overview->facts);
}

/* Empty when that line of the page is not in the window. */
static struct rect line_at(const struct pen *pen, int x, int y, int width)
{
    const struct rect line = {x, pen->window.y + y - pen->top, width, 1};
    return pen->drawing && rect_has(pen->window, x, line.y) ? line : (struct rect){0};
}

static int put_row(struct pen *pen, const struct fact *fact, struct rect place, int label_width)
{
    struct canvas *canvas = &pen->app->canvas;
    const struct overview *overview = pen->app->states[VIEW_MACHINE];
    const int indent = MARK_WIDTH + (fact->label[0] ? label_width : 0), row = pen->row++;
    const enum style value_style = fact->mark == FACT_NO ? ROLE_WARN : ROLE_PLAIN;
    int y = place.y;
    for (const char *rest = fact->value; y == place.y || *rest; y++) {
        const char *start = rest;
        const size_t length = text_wrap(start, (size_t)max_int(place.width - indent, 1), &rest);
        const struct rect whole = line_at(pen, place.x, y, place.width);
        struct rect line = whole, label = rect_take_left(&line, indent);
        const struct rect mark = rect_take_left(&label, MARK_WIDTH);
        if (y == place.y && fact->mark != FACT_PLAIN)
            canvas_text(canvas, mark,
                        fact->mark == FACT_YES ? canvas->glyphs->yes : canvas->glyphs->no,
                        fact->mark == FACT_YES ? ROLE_GOOD | BOLD : ROLE_BAD | BOLD);
        rect_take_right(&label, 1);
        canvas_text(canvas, label, y == place.y ? fact->label : "",
                    fact->mark == FACT_PLAIN ? ROLE_MUTED : ROLE_PLAIN);
        canvas_write_marked(canvas, &line, start, length, NULL, value_style);
        canvas_hot_item(canvas, whole, row);
        if (row == overview->cursor)
            canvas_tint(canvas, whole, ROLE_CURSOR);
    }
    if (row == overview->cursor) {
        pen->cursor_from = place.y - 1;
        pen->cursor_to = y + 1;
    }
    return y;
}

static void put_border(const struct pen *pen, const struct fact_panel *panel, struct rect box)
{
    struct canvas *canvas = &pen->app->canvas;
    const struct glyphs *glyphs = canvas->glyphs;
    for (int y = box.y; y < box.y + box.height; y++) {
        struct rect line = line_at(pen, box.x, y, box.width);
        const bool is_top = y == box.y, is_edge = is_top || y == box.y + box.height - 1;
        canvas_fill(canvas, rect_take_left(&line, 1),
                    is_top    ? glyphs->top_left
                    : is_edge ? glyphs->bottom_left
                              : glyphs->down,
                    ROLE_BORDER);
        canvas_fill(canvas, rect_take_right(&line, 1),
                    is_top    ? glyphs->top_right
                    : is_edge ? glyphs->bottom_right
                              : glyphs->down,
                    ROLE_BORDER);
        if (is_edge)
            canvas_fill(canvas, line, glyphs->across, ROLE_BORDER);
        if (is_top) {
            canvas_title(canvas, &line, panel->title, ROLE_ACCENT | BOLD);
            canvas_title_right(canvas, &line, panel->note ? panel->note : "", ROLE_MUTED);
        }
    }
}

/* Returns the line after it. */
static int put_panel(struct pen *pen, const struct fact_panel *panel, struct rect box)
{
    int label_width = 0, y = box.y + 1;
    vec_each(fact, &panel->rows)
        label_width = max_int(label_width, columns_of(fact->label) + 2);
    label_width = min_int(label_width, box.width / 2);
    vec_each(fact, &panel->rows)
        y = put_row(pen, fact, (struct rect){box.x + 2, y, box.width - 4, 0}, label_width);
    box.height = y + 1 - box.y;
    put_border(pen, panel, box);
    return y + 1;
}

/* Each panel goes under the shortest column. Returns the page's height. */
static int put_page(struct pen *pen, const struct facts *facts)
{
    const int columns = clamp_int(pen->window.width / NARROWEST_PANEL, 1, MOST_COLUMNS);
    const int width = pen->window.width / columns;
    int ends[MOST_COLUMNS] = {0}, height = 0;
    pen->row = 0;
    vec_each(panel, facts) {
        int column = 0;
        for (int i = 1; i < columns; i++)
            column = ends[i] < ends[column] ? i : column;
        ends[column] = put_panel(
            pen, panel, (struct rect){pen->window.x + column * width, ends[column], width, 0});
        height = max_int(height, ends[column]);
    }
    return height;
}

static int row_count(const struct facts *facts)
{
    int count = 0;
    vec_each(panel, facts)
        count += (int)panel->rows.count;
    return count;
}

static void draw(struct app *app, struct rect area)
{
    struct overview *overview = app->states[VIEW_MACHINE];
    overview->cursor = clamp_int(overview->cursor, 0, row_count(&overview->facts) - 1);
    overview->height = area.height;
    struct pen pen = {.app = app, .window = area};
    const int height = put_page(&pen, &overview->facts);
    overview->top =
        clamp_int(max_int(overview->top, pen.cursor_to - area.height), 0, pen.cursor_from);
    overview->top = clamp_int(overview->top, 0, height - area.height);
    pen.top = overview->top;
    pen.drawing = true;
    put_page(&pen, &overview->facts);
    list_draw_scrollbar(&app->canvas, rect_inset(area, 0, 1), overview->top, height - 2);
}

/* What the catalog is to show for the row under the cursor, or NULL. */
static const char *chosen_query(const struct overview *overview)
{
    size_t row = (size_t)overview->cursor;
    vec_each(panel, &overview->facts) {
        if (row < panel->rows.count)
            return panel->rows.items[row].query;
        row -= panel->rows.count;
    }
    return NULL;
}

static void show_in_catalog(struct app *app, const struct overview *overview)
{
    if (chosen_query(overview))
        catalog_view_show_query(app, chosen_query(overview));
}

static bool act(struct app *app, enum action action)
{
    struct overview *overview = app->states[VIEW_MACHINE];
    if (action == DO_OPEN)
        show_in_catalog(app, overview);
    const int step = list_step(action, overview->height / 2);
    overview->cursor += step;
    return step || action == DO_OPEN;
}

static void click(struct app *app, int item)
{
    struct overview *overview = app->states[VIEW_MACHINE];
    if (item == overview->cursor)
        show_in_catalog(app, overview);
    overview->cursor = item;
}

static bool offers(const struct app *app, enum action action)
{
    return action != DO_OPEN || chosen_query(app->states[VIEW_MACHINE]);
}

static void destroy(struct app *app)
{
    facts_free(&((struct overview *)app->states[VIEW_MACHINE])->facts);
}

const struct view machine_view = {.title = "Machine",
                                  .state_size = sizeof(struct overview),
                                  .enter = enter,
                                  .draw = draw,
                                  .act = act,
                                  .offers = offers,
                                  .click = click,
                                  .destroy = destroy};
