#include "term/widgets/catalog/entry_page.h"

#include "catalog/search/related.h"
#include "term/app/watching.h"
#include "term/widgets/about.h"
#include "term/widgets/catalog/entry_row.h"
#include "term/widgets/list.h"

enum {
    WIDEST_TEXT = 110,
    RELATION_WIDTH = 9,
    RELATIONS_FROM = 60,
    BORDERS = 2,
};

struct link {
    const struct entry *entry;
    const char *relation; /* on the first of each kind; else "" */
};

struct entry_page {
    struct document text;
    int top, height;
    bool is_cut;            /* the text, as last drawn */
    VEC(struct link) links; /* the first is the entry itself, so that Space can watch it */
    struct list list;
};

void entry_page_open(struct app *app, struct entry_trail *trail, const struct entry *entry)
{
    static const char *const titles[RELATION_COUNT] = {[RELATION_INPUT] = "Inputs",
                                                       [RELATION_USER] = "Used by",
                                                       [RELATION_FAMILY] = "Family",
                                                       [RELATION_SUBJECT] = "See also"};
    const struct search *search = catalogs_search(selection_catalogs(app->selection));
    struct entry_list lists[RELATION_COUNT] = {0};
    struct entry_page *page = vec_add(trail);

    about_entry(app, entry, true, &page->text);
    related_collect(app_catalog(app), search_vocabulary(search), entry, lists);
    vec_push(&page->links, (struct link){entry, ""});
    for (size_t kind = 0; kind < RELATION_COUNT; kind++) {
        for (size_t i = 0; i < lists[kind].count; i++)
            vec_push(&page->links, (struct link){lists[kind].items[i], i ? "" : titles[kind]});
        vec_free(&lists[kind]);
    }
}

static struct entry_page *last_page(const struct entry_trail *trail)
{
    return &trail->items[trail->count - 1];
}

static void close_page(struct entry_trail *trail)
{
    document_free(&last_page(trail)->text);
    vec_free(&last_page(trail)->links);
    trail->count--;
}

void entry_trail_free(struct entry_trail *trail)
{
    while (trail->count > 0)
        close_page(trail);
    vec_free(trail);
}

static void draw_links(struct app *app, struct entry_page *page, struct rect area)
{
    struct list *list = &page->list;
    const int end = list_open(&app->canvas, list, (int)page->links.count, area);
    rect_take_right(&area, 1);

    const int relations = area.width >= RELATIONS_FROM && list->count > 1 ? RELATION_WIDTH : 0;
    int names = 0;
    for (int i = list->top; i < end; i++)
        names = max_int(names, entry_row_name_width(page->links.items[i].entry));
    names = min_int(names, area.width * (relations ? 5 : 9) / 10);
    for (int i = list->top; i < end; i++) {
        const struct link *link = &page->links.items[i];
        const struct rect line = rect_take_top(&area, 1);
        struct rect rest = line;
        rect_take_left(&rest, 1);
        canvas_text(&app->canvas, rect_take_left(&rest, relations), link->relation, ROLE_ACCENT);
        entry_row_draw(app, rest, link->entry, (struct entry_columns){names, 0}, NULL);
        list_finish_row(&app->canvas, list, line, i);
    }
}

static const char *name_of(const struct entry_page *page)
{
    return page->links.items[0].entry->definition.name;
}

void entry_page_draw(struct app *app, struct entry_trail *trail, struct rect area)
{
    struct canvas *canvas = &app->canvas;
    struct entry_page *page = last_page(trail);
    const int width = min_int(rect_inset(area, BORDERS, 0).width, WIDEST_TEXT);
    const int lines = document_height(&page->text, width);
    const int least_links = min_int((int)page->links.count, area.height / 3);
    const struct rect box =
        rect_take_top(&area, min_int(lines + BORDERS, area.height - least_links));
    struct rect inside = canvas_box(canvas, box, ROLE_BORDER);
    struct rect top = canvas_top_edge(box), bottom = canvas_bottom_edge(box);

    canvas_title(canvas, &top, name_of(page), BOLD);
    if (trail->count > 1)
        canvas_title_right(canvas, &top, TEXT_OF("Esc to %s", name_of(page - 1)), ROLE_MUTED);
    if (lines > inside.height)
        canvas_title_right(canvas, &bottom, "PgUp, PgDn scroll", ROLE_MUTED);
    inside.width = width;
    page->height = inside.height;
    page->top = clamp_int(page->top, 0, lines - inside.height);
    document_draw_from(&page->text, canvas, inside, page->top);
    list_draw_scrollbar(canvas, rect_inset(box, 0, 1), page->top, lines);
    page->is_cut = lines > inside.height;
    draw_links(app, page, area);
}

bool entry_page_is_on_link(const struct entry_trail *trail)
{
    return last_page(trail)->list.cursor > 0;
}

bool entry_page_act(struct app *app, struct entry_trail *trail, enum action action)
{
    struct entry_page *page = last_page(trail);
    const struct entry *chosen = page->links.items[page->list.cursor].entry;
    const bool turns_page = action == DO_PAGE_UP || action == DO_PAGE_DOWN;

    if (action == DO_BACK || action == DO_LEFT) {
        close_page(trail);
    } else if (action == DO_TOGGLE) {
        watching_toggle(app, chosen);
    } else if (action == DO_OPEN || action == DO_RIGHT) {
        if (entry_page_is_on_link(trail))
            entry_page_open(app, trail, chosen);
    } else if (page->is_cut && (turns_page || page->links.count == 1)) {
        page->top += list_step(action, page->height);
        return list_step(action, page->height) != 0;
    } else {
        page->list.count = (int)page->links.count; /* a key may come before the first picture */
        return list_move(&page->list, action);
    }
    return true;
}

/* A click picks a row, and a second one opens it. */
void entry_page_click(struct app *app, struct entry_trail *trail, int row)
{
    struct entry_page *page = last_page(trail);

    if (row == page->list.cursor)
        entry_page_act(app, trail, DO_OPEN);
    else if (row < (int)page->links.count)
        page->list.cursor = row;
}
