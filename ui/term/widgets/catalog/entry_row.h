/* One catalog entry on a line: whether it is watched, its name, and its meaning or its live total.
 */
#ifndef PMTOP_TERM_WIDGETS_CATALOG_ENTRY_ROW_H
#define PMTOP_TERM_WIDGETS_CATALOG_ENTRY_ROW_H

#include "catalog/search/search.h"
#include "term/app/app.h"

struct entry_columns {
    int name_width;  /* with the mark before it */
    int topic_width; /* 0 for none */
};

/* `search` marks its matches, and may be NULL. */
void entry_row_draw(struct app *app, struct rect line, const struct entry *entry,
                    struct entry_columns columns, const struct search *search);

void entry_row_draw_mark(struct canvas *canvas, struct rect *line, bool watched, bool counts);

/* The columns that the mark and the name take. */
int entry_row_name_width(const struct entry *entry);

#endif
