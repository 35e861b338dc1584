/* The keys that deal with time: freezing, stepping, the interval, playing and recording. */
#ifndef PMTOP_TERM_APP_TIME_PLAYBACK_H
#define PMTOP_TERM_APP_TIME_PLAYBACK_H

#include "term/app/app.h"

/* Passes over any other action. */
void playback_act(struct app *app, enum action action);

/* After each live frame: shows the totals at the end, and tells of a recording that failed. */
void playback_notice_frame(struct app *app);

/* In a replay. */
void playback_go_to(struct app *app, uint64_t frame);

/* Shows a replay's next frame, and stops playing at its end. */
void playback_play_on(struct app *app);

#endif
