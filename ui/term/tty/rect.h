/* Areas of the screen, in columns and lines. */
#ifndef PMTOP_TERM_TTY_RECT_H
#define PMTOP_TERM_TTY_RECT_H

#include <stdbool.h>

struct rect {
    int x, y, width, height;
};

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

/* `low` wins where the limits cross. */
static inline int clamp_int(int value, int low, int high)
{
    return max_int(low, min_int(value, high));
}

static inline int divide_up(int count, int by)
{
    return (count + by - 1) / by;
}

/* Each cuts a piece off that side of `area`, no more than there is, and returns the piece. */
struct rect rect_take_top(struct rect *area, int height);
struct rect rect_take_bottom(struct rect *area, int height);
struct rect rect_take_left(struct rect *area, int width);
struct rect rect_take_right(struct rect *area, int width);

struct rect rect_inset(struct rect area, int columns, int lines);
bool rect_has(struct rect area, int x, int y);

#endif
