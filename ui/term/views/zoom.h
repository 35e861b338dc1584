/* One pane on the whole screen: a graph with axes, a table of its rows, and what it means. */
#ifndef PMTOP_TERM_VIEWS_ZOOM_H
#define PMTOP_TERM_VIEWS_ZOOM_H

#include "term/app/app.h"

extern const struct view zoom_view;

void zoom_open(struct app *app);

#endif
