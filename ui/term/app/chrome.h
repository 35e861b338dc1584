/* The whole picture: the header and tabs, the view, and the notice, prompt or keys under it. */
#ifndef PMTOP_TERM_APP_CHROME_H
#define PMTOP_TERM_APP_CHROME_H

#include "term/app/app.h"

void chrome_draw(struct app *app);

/* Else chrome_draw() draws no view, and only says so. */
bool chrome_fits(const struct app *app);

#endif
