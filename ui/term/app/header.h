/* The context above every view: which machine, what is counted, and in which mode it is shown. */
#ifndef PMTOP_TERM_APP_HEADER_H
#define PMTOP_TERM_APP_HEADER_H

#include "term/app/app.h"

void header_draw(struct app *app, struct rect line);

/* Badges at the right end of `line`, which loses their room: paused, recording, totals. */
void header_draw_modes(struct app *app, struct rect *line);

#endif
