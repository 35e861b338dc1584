#include "term/widgets/list.h"

void list_fit(struct list *list, int count, int height)
{
    list->count = count;
    list->height = max_int(height, 1);
    list->cursor = clamp_int(list->cursor, 0, count - 1);
    list->top = clamp_int(list->top, list->cursor - list->height + 1, list->cursor);
    list->top = clamp_int(list->top, 0, count - list->height);
}

int list_step(enum action action, int height)
{
    enum {
        FAR = 1 << 24
    };
    const int page = max_int(height - 1, 1);
    const int steps[ACTION_COUNT] = {
        [DO_UP] = -1,          [DO_DOWN] = 1,     [DO_PAGE_UP] = -page,
        [DO_PAGE_DOWN] = page, [DO_FIRST] = -FAR, [DO_LAST] = FAR,
    };
    return steps[action];
}

bool list_move(struct list *list, enum action action)
{
    const int step = list_step(action, list->height);
    list->cursor += step;
    list_fit(list, list->count, list->height);
    return step != 0;
}

void list_finish_row(struct canvas *canvas, const struct list *list, struct rect line, int row)
{
    canvas_hot_item(canvas, line, row);
    if (row != list->cursor)
        return;
    canvas_text(canvas, line, canvas->glyphs->pointer, BOLD);
    canvas_tint(canvas, line, ROLE_CURSOR);
}

void list_draw_scrollbar(struct canvas *canvas, struct rect area, int top, int count)
{
    struct rect track = rect_take_right(&area, 1);
    if (count <= track.height)
        return;
    const int length = max_int(track.height * track.height / count, 1);
    rect_take_top(&track, divide_up((track.height - length) * top, count - track.height));
    canvas_fill(canvas, rect_take_top(&track, length), canvas->glyphs->thumb, ROLE_MUTED);
}

int list_open(struct canvas *canvas, struct list *list, int count, struct rect area)
{
    list_fit(list, count, area.height);
    list_draw_scrollbar(canvas, area, list->top, count);
    return min_int(count, list->top + area.height);
}
