/* The table of the views, each of which has a file of its own. */
#ifndef PMTOP_TERM_VIEWS_VIEWS_H
#define PMTOP_TERM_VIEWS_VIEWS_H

#include "term/app/app.h"

/* By enum view_id. */
extern const struct view *const all_views[VIEW_COUNT];

#endif
