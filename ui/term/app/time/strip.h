/* Two lines under a view: the chosen pane's total over the whole timeline, and below it the moment
 * on show, the firings and the gaps. A cell has the peak of its frames. */
#ifndef PMTOP_TERM_APP_TIME_STRIP_H
#define PMTOP_TERM_APP_TIME_STRIP_H

#include "term/app/app.h"

/* Takes its lines off the bottom of the area, where it is wanted and there is room. */
void strip_draw(struct app *app, struct rect *area);

/* The chosen pane's watch, or else the first; and its total in the timeline. NULL without one. */
const struct watch *strip_find_row(const struct app *app, struct timeline_row *row);

/* The frame that it points at. */
uint64_t strip_position(const struct app *app);

/* The highest frame in the cell at that point of the screen. False outside the strip. */
bool strip_frame_at(const struct app *app, int x, int y, uint64_t *frame);

#endif
