/* Catalog: a folding tree, or the matches of a search, over the details of the chosen entry. */
#ifndef PMTOP_TERM_VIEWS_CATALOG_H
#define PMTOP_TERM_VIEWS_CATALOG_H

#include "term/app/app.h"

extern const struct view catalog_view;

void catalog_view_start_search(struct app *app);

void catalog_view_show_query(struct app *app, const char *query);

#endif
