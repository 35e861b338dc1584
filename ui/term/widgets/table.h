/* Watches across and rows down: the table style of Live, and the Processes view. */
#ifndef PMTOP_TERM_WIDGETS_TABLE_H
#define PMTOP_TERM_WIDGETS_TABLE_H

#include "term/widgets/pane.h"

/* Which of the counting watches have a column on screen. */
struct columns {
    int first, shown, count, width;
};

/* Scrolls so that the watch `chosen` shows in `room` columns. */
void columns_fit(struct columns *columns, const struct app *app, int room, int chosen);

/* Two lines of names and one of units. `chosen` gets `mark` after its unit. Each heading is a
 * hotspot with the item -1 less its watch's number. */
void columns_draw_headings(const struct columns *columns, struct app *app, struct rect area,
                           int chosen, const char *mark);

/* Says in the bottom border which columns show, if not all do. */
void columns_draw_position(const struct columns *columns, struct canvas *canvas, struct rect box);

enum {
    HEADING_LINES = 3
};

/* The part of `area` that belongs to that watch. */
struct rect columns_field(const struct columns *columns, struct rect area, int watch);

struct table {
    struct columns columns;
    int top, height;
    struct pane_rows rows;
};

/* The table style of Live. */
void table_draw(struct table *table, struct app *app, struct rect area);

#endif
