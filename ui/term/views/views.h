/* The views, one file each, and the ways into them that take more than app_show(). */
#ifndef PMTOP_TERM_VIEWS_VIEWS_H
#define PMTOP_TERM_VIEWS_VIEWS_H

#include "term/app/app.h"

extern const struct view live_view, catalog_view, topdown_view, processes_view, machine_view;
extern const struct view sets_view, zoom_view, page_view;

/* By enum view_id. */
extern const struct view *const all_views[VIEW_COUNT];

/* The panes without their keys, to stand beside another view. */
void live_draw_panes(struct app *app, struct rect area);

/* The actions that Live and a zoomed pane share. */
bool live_act_on_rows(struct app *app, enum action action);

void zoom_open(struct app *app);

void catalog_view_start_search(struct app *app);
void catalog_view_show_query(struct app *app, const char *query);

/* For the CPUs of that group. */
void processes_view_focus(struct app *app, const struct aggr_group *group);

/* Opens an empty page of text, and returns it to be filled. */
struct document *page_open(struct app *app, const char *title);
void page_show_help(struct app *app);
void page_show_output(struct app *app);

#endif
