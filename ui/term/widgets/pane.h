/* One watch in a box: its total in the title, and a graph for each row or a heat map inside. */
#ifndef PMTOP_TERM_WIDGETS_PANE_H
#define PMTOP_TERM_WIDGETS_PANE_H

#include "term/widgets/rows.h"

/* The panes are the watches that count, and then one for all that do not. */
int pane_count(const struct app *app);

/* NULL for the pane of those that do not count, and past it. */
const struct watch *pane_watch(const struct app *app, int pane);

enum style pane_colour(int pane);

/* Draws the border with the name, total and caveats, and returns the inside. */
struct rect pane_draw_frame(struct app *app, struct rect area, const struct evaluator *evaluator,
                            enum style colour, bool chosen);

void pane_draw(struct app *app, struct rect area, int pane, bool heat, struct pane_rows *scratch);

/* The same for any watch that counts, such as a view's own. */
void pane_draw_watch(struct app *app, struct rect area, const struct watch *watch,
                     enum style colour, bool chosen, bool heat, struct pane_rows *scratch);

/* Adds each watch that does not count, with its reason. */
void pane_describe_unavailable(struct app *app, struct document *text);

#endif
