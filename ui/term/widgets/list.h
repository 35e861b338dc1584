/* A cursor in a list that scrolls. A zeroed one is at the top. */
#ifndef PMTOP_TERM_WIDGETS_LIST_H
#define PMTOP_TERM_WIDGETS_LIST_H

#include "term/app/keys.h"
#include "term/tty/canvas.h"

struct list {
    int cursor, top;
    int count, height; /* as last fitted */
};

/* Keeps the cursor inside the list and on screen. */
void list_fit(struct list *list, int count, int height);

/* The rows that an action moves by, on pages of that height; 0 for one that is no such move. */
int list_step(enum action action, int height);

/* False for an action that is no move up or down. */
bool list_move(struct list *list, enum action action);

/* Makes the line clickable, and shows the cursor on it, by a pointer in its first column as well
 * as by colour. Call it after drawing the row. */
void list_finish_row(struct canvas *canvas, const struct list *list, struct rect line, int row);

/* In the last column of `area`, if there is more than fits. */
void list_draw_scrollbar(struct canvas *canvas, struct rect area, int top, int count);

/* list_fit() to the height of `area`, with that scrollbar. Returns the row after the last on show.
 */
int list_open(struct canvas *canvas, struct list *list, int count, struct rect area);

#endif
