/* Top-down: where the pipeline's slots go. Only the nodes on show are counted. */
#ifndef PMTOP_TERM_VIEWS_TOPDOWN_H
#define PMTOP_TERM_VIEWS_TOPDOWN_H

#include "term/app/app.h"

extern const struct view topdown_view;

#endif
