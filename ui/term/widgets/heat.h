/* A cell for each row of a pane, laid out by topology, with the worst named under it. */
#ifndef PMTOP_TERM_WIDGETS_HEAT_H
#define PMTOP_TERM_WIDGETS_HEAT_H

#include "term/widgets/rows.h"

/* How many sections a map has here; 0 where the rows cannot be mapped. */
int heat_sections(const struct app *app);

/* Reorders `rows`. */
void heat_draw(struct app *app, struct rect area, const struct evaluator *evaluator,
               struct pane_rows *rows, enum style colour);

#endif
