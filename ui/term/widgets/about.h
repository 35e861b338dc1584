/* What an entry or a watch is, in words, for the boxes and pages that show details. */
#ifndef PMTOP_TERM_WIDGETS_ABOUT_H
#define PMTOP_TERM_WIDGETS_ABOUT_H

#include "term/app/app.h"

/* The descriptions, why it cannot count, and the catalog's details. */
void about_entry(struct app *app, const struct entry *entry, bool in_full, struct document *text);

/* The description, anything wrong, and for a metric the formula. */
void about_watch(const struct app *app, const struct watch *watch, struct document *text);

/* A formula as people write it; nothing for NULL. */
void about_formula(const char *label, const char *formula, struct document *text);

/* The value of each of a metric's inputs in the frame on show. */
void about_inputs(const struct app *app, const struct watch *watch, const struct aggr_group *group,
                  struct document *text);

/* The entry's state here: in a replay, what the file holds decides it. */
enum state about_state(const struct app *app, const struct entry *entry);

#endif
