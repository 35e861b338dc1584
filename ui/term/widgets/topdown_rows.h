/* The nodes of the top-down tree that are on show, each with a bar for its share and a graph. */
#ifndef PMTOP_TERM_WIDGETS_TOPDOWN_ROWS_H
#define PMTOP_TERM_WIDGETS_TOPDOWN_ROWS_H

#include "catalog/metrics/topdown.h"
#include "term/app/app.h"
#include "term/widgets/list.h"

struct topdown_row {
    const struct topdown_node *node; /* NULL in the heading of a core type */
    const char *core_type;
    int depth;
    bool open;
    struct watch *view_watch; /* while it is on show */
};

struct topdown_rows {
    VEC_OF(struct topdown_row *);
};

void topdown_rows_draw(struct app *app, const struct topdown_rows *rows, struct list *list,
                       struct rect area);

/* Whether any of them can have numbers. */
bool topdown_rows_are_counted(const struct app *app, const struct topdown_rows *rows);

/* A node's value, in percent. */
struct value topdown_share(const struct app *app, const struct watch *watch);

/* Whether the node has values, and none from a CPU or process that ran enough to be judged. */
bool topdown_is_idle(const struct app *app, const struct watch *watch);

#endif
