/* A page of text that scrolls: the help, an entry's details, the COMMAND's output. */
#ifndef PMTOP_TERM_VIEWS_PAGE_H
#define PMTOP_TERM_VIEWS_PAGE_H

#include "term/app/app.h"

extern const struct view page_view;

/* Opens an empty page of text, and returns it to be filled. */
struct document *page_open(struct app *app, const char *title);

void page_show_help(struct app *app);

void page_show_output(struct app *app);

#endif
