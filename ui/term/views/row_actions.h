/* The actions that Live and a zoomed pane share: grouping, sorting and removing. */
#ifndef PMTOP_TERM_VIEWS_ROW_ACTIONS_H
#define PMTOP_TERM_VIEWS_ROW_ACTIONS_H

#include "term/app/app.h"

/* False for any other action. */
bool row_actions_act(struct app *app, enum action action);

/* False for one of these that has nothing to act on. */
bool row_actions_offer(const struct app *app, enum action action);

#endif
