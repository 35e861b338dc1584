/* From a key to the prompt, the view or a global action. */
#ifndef PMTOP_TERM_APP_DISPATCH_H
#define PMTOP_TERM_APP_DISPATCH_H

#include "term/app/app.h"

void dispatch_input(struct app *app, const struct key_input *input);

#endif
