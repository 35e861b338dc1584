/* Processes: who causes the watched events. Attribution runs only while this view is open. */
#ifndef PMTOP_TERM_VIEWS_PROCESSES_H
#define PMTOP_TERM_VIEWS_PROCESSES_H

#include "term/app/app.h"

extern const struct view processes_view;

/* For that row of the zoomed pane, to which Esc then leads back. */
void processes_view_focus(struct app *app, const struct aggr_group *group);

#endif
