/* Sets: the presets and the saved sets, beside what the chosen one holds. */
#ifndef PMTOP_TERM_VIEWS_SETS_H
#define PMTOP_TERM_VIEWS_SETS_H

#include "term/app/app.h"

extern const struct view sets_view;

#endif
