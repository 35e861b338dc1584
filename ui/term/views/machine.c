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

struct machine_state {
    struct facts facts;
    int cursor; /* among the rows of all panels */
    int top, height;
};

/* One pass over a page that may be taller than the screen. */
struct pen {
    struct canvas *canvas;
    int row, cursor;            /* the numbers of the next row and of the chosen one */
    int cursor_from, cursor_to; /* the lines of that one, with one more on each side */
};

static void enter(struct app *app)
{
    struct machine_state *view = app->states[VIEW_MACHINE];
    if (!view->facts.count)
        facts_collect(app_catalog(app), &view->facts);
}

static int put_row(struct pen *pen, const struct fact *fact, struct rect place, int label_width)
{
    struct canvas *canvas = pen->canvas;
    const int indent = MARK_WIDTH + (fact->label[0] ? label_width : 0), row = pen->row++;
    const enum style value_style = fact->mark == FACT_NO ? ROLE_WARN : ROLE_PLAIN;
    int y = place.y;
    for (const char *rest = fact->value; y == place.y || *rest; y++) {
        const char *start = rest;
        const size_t length = text_wrap(start, (size_t)max_int(place.width - indent, 1), &rest);
        const bool shows = y >= canvas->first_line && y < canvas->end_line;
        const struct rect whole = {place.x, y, place.width, shows};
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
        if (row == pen->cursor)
            canvas_tint(canvas, whole, ROLE_CURSOR);
    }
    if (row == pen->cursor) {
        pen->cursor_from = place.y - 1;
        pen->cursor_to = y + 1;
    }
    return y;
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
    if (box.y >= pen->canvas->end_line)
        return y + 1;
    struct rect edge = canvas_top_edge(box);
    canvas_box(pen->canvas, box, ROLE_BORDER);
    canvas_title(pen->canvas, &edge, panel->title, ROLE_ACCENT | BOLD);
    canvas_title_right(pen->canvas, &edge, panel->note ? panel->note : "", ROLE_MUTED);
    return y + 1;
}

/* Each panel goes under the shortest column. Returns the page's height. */
static int put_page(struct pen *pen, const struct facts *facts, struct rect page)
{
    const int columns = clamp_int(page.width / NARROWEST_PANEL, 1, MOST_COLUMNS);
    const int width = page.width / columns;
    int ends[MOST_COLUMNS] = {0}, height = 0;
    pen->row = 0;
    vec_each(panel, facts) {
        int column = 0;
        for (int i = 1; i < columns; i++)
            column = ends[i] < ends[column] ? i : column;
        ends[column] =
            put_panel(pen, panel,
                      (struct rect){page.x + column * width, page.y + ends[column], width, 0}) -
            page.y;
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

/* The first pass shows no line, and only finds the page's height and the cursor's place. */
static void draw(struct app *app, struct rect area)
{
    struct machine_state *view = app->states[VIEW_MACHINE];
    struct canvas *canvas = &app->canvas;
    view->cursor = clamp_int(view->cursor, 0, row_count(&view->facts) - 1);
    view->height = area.height;
    struct pen pen = {.canvas = canvas, .cursor = view->cursor};
    canvas->end_line = 0;
    const int height = put_page(&pen, &view->facts, (struct rect){area.x, 0, area.width, 0});
    view->top = clamp_int(max_int(view->top, pen.cursor_to - area.height), 0, pen.cursor_from);
    view->top = clamp_int(view->top, 0, height - area.height);

    canvas->first_line = area.y;
    canvas->end_line = area.y + area.height;
    put_page(&pen, &view->facts, (struct rect){area.x, area.y - view->top, area.width, 0});
    canvas->first_line = 0;
    canvas->end_line = canvas->height;
    list_draw_scrollbar(canvas, rect_inset(area, 0, 1), view->top, height - 2);
}

/* What the catalog is to show for the row under the cursor, or NULL. */
static const char *chosen_query(const struct machine_state *view)
{
    size_t row = (size_t)view->cursor;
    vec_each(panel, &view->facts) {
        if (row < panel->rows.count)
            return panel->rows.items[row].query;
        row -= panel->rows.count;
    }
    return NULL;
}

static bool act(struct app *app, enum action action)
{
    struct machine_state *view = app->states[VIEW_MACHINE];
    if (action == DO_OPEN && chosen_query(view))
        catalog_view_show_query(app, chosen_query(view));
    const int step = list_step(action, view->height / 2);
    view->cursor += step;
    return step || action == DO_OPEN;
}

static void click(struct app *app, int item)
{
    struct machine_state *view = app->states[VIEW_MACHINE];
    if (item == view->cursor)
        act(app, DO_OPEN);
    view->cursor = item;
}

static bool offers(const struct app *app, enum action action)
{
    return action != DO_OPEN || chosen_query(app->states[VIEW_MACHINE]);
}

static void destroy(struct app *app)
{
    facts_free(&((struct machine_state *)app->states[VIEW_MACHINE])->facts);
}

const struct view machine_view = {.title = "Machine",
                                  .state_size = sizeof(struct machine_state),
                                  .enter = enter,
                                  .draw = draw,
                                  .act = act,
                                  .offers = offers,
                                  .click = click,
                                  .destroy = destroy};
