#include "term/tty/rect.h"

struct rect rect_take_top(struct rect *area, int height)
{
    const struct rect piece = {area->x, area->y, area->width, clamp_int(height, 0, area->height)};
    area->y += piece.height;
    area->height -= piece.height;
    return piece;
}

struct rect rect_take_bottom(struct rect *area, int height)
{
    height = clamp_int(height, 0, area->height);
    area->height -= height;
    return (struct rect){area->x, area->y + area->height, area->width, height};
}

struct rect rect_take_left(struct rect *area, int width)
{
    const struct rect piece = {area->x, area->y, clamp_int(width, 0, area->width), area->height};
    area->x += piece.width;
    area->width -= piece.width;
    return piece;
}

struct rect rect_take_right(struct rect *area, int width)
{
    width = clamp_int(width, 0, area->width);
    area->width -= width;
    return (struct rect){area->x + area->width, area->y, width, area->height};
}

struct rect rect_inset(struct rect area, int columns, int lines)
{
    rect_take_left(&area, columns);
    rect_take_right(&area, columns);
    rect_take_top(&area, lines);
    rect_take_bottom(&area, lines);
    return area;
}

bool rect_has(struct rect area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}
