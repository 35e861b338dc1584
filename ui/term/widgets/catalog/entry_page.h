/* All that is known about a catalog entry, over a list of the entries that it leads on to. */
#ifndef PMTOP_TERM_WIDGETS_CATALOG_ENTRY_PAGE_H
#define PMTOP_TERM_WIDGETS_CATALOG_ENTRY_PAGE_H

#include "term/app/app.h"

/* The pages that were opened one from another. The last is on show; a zeroed trail has none. */
struct entry_trail {
    VEC_OF(struct entry_page);
};

void entry_page_open(struct app *app, struct entry_trail *trail, const struct entry *entry);
void entry_trail_free(struct entry_trail *trail);

/* These need a page. Enter opens the chosen entry's, and Esc closes the last. */
void entry_page_draw(struct app *app, struct entry_trail *trail, struct rect area);
bool entry_page_act(struct app *app, struct entry_trail *trail, enum action action);
void entry_page_click(struct app *app, struct entry_trail *trail, int row);

/* Whether Enter leads to another page. */
bool entry_page_is_on_link(const struct entry_trail *trail);

#endif
