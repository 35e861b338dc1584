/* The keys that search the timeline: peaks, spikes, the trigger, and how much time graphs show. */
#ifndef PMTOP_TERM_APP_TIME_SEARCHING_H
#define PMTOP_TERM_APP_TIME_SEARCHING_H

#include "term/app/app.h"

/* False for any other action. */
bool searching_act(struct app *app, enum action action);

/* False for a click outside the strip. */
bool searching_click(struct app *app, int x, int y);

/* Before each picture: has the session keep, and a replay read, what that will show. */
void searching_prepare(struct app *app);

#endif
