/* Live: a pane for each watch, under a line on anything that limits the counting. */
#ifndef PMTOP_TERM_VIEWS_LIVE_H
#define PMTOP_TERM_VIEWS_LIVE_H

#include "term/app/app.h"

extern const struct view live_view;

/* The panes without their keys, to stand beside another view. */
void live_draw_panes(struct app *app, struct rect area);

#endif
