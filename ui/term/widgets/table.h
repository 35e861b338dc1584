/* Watches across and rows down: the table style of Live. */
#ifndef PMTOP_TERM_WIDGETS_TABLE_H
#define PMTOP_TERM_WIDGETS_TABLE_H

#include "term/widgets/pane.h"

enum {
    HEADING_LINES = 3
};

/* Two lines of the watch's name and one of its unit. The chosen one has a `mark`; the rest NULL. */
void table_draw_heading(struct app *app, struct rect field, int pane, const char *mark);

struct table {
    int first_column, top, height;
    struct pane_rows rows;
};

/* Needs a watch that counts. */
void table_draw(struct table *table, struct app *app, struct rect area);

#endif
