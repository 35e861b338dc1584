/* The keys that deal with time: freezing, stepping, the interval, playing and recording. */
#ifndef PMTOP_TERM_APP_TIMELINE_H
#define PMTOP_TERM_APP_TIMELINE_H

#include "term/app/app.h"

/* False for any other action. */
bool timeline_act(struct app *app, enum action action);

/* Takes a frame from the counting into the monitor and the recording. */
void timeline_feed(struct app *app, const struct frame *frame);

/* Shows a replay's next frame, and stops playing at its end. */
void timeline_play_on(struct app *app);

#endif
