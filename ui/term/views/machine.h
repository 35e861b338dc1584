/* Machine: the panels of `info`, side by side where they fit. */
#ifndef PMTOP_TERM_VIEWS_MACHINE_H
#define PMTOP_TERM_VIEWS_MACHINE_H

#include "term/app/app.h"

extern const struct view machine_view;

#endif
