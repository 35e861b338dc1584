/* Functions: which code causes an event. Sampling runs only while this view is open. A replay shows
 * the profile that was recorded nearest to its position. */
#ifndef PMTOP_TERM_VIEWS_FUNCTIONS_H
#define PMTOP_TERM_VIEWS_FUNCTIONS_H

#include "term/views/sampling.h"

extern const struct view functions_view;

/* Opens the view and starts to sample. The subject is not kept. Esc calls `back`. */
void functions_view_open(struct app *app, const struct sampling_subject *subject,
                         void (*back)(struct app *app));

#endif
