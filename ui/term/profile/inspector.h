/* One function of a profile: its hot lines, its callers and its callees. A zeroed one is empty. */
#ifndef PMTOP_TERM_PROFILE_INSPECTOR_H
#define PMTOP_TERM_PROFILE_INSPECTOR_H

#include "term/profile/scene.h"
#include "term/widgets/list.h"

enum detail_kind {
    DETAIL_LINE,
    DETAIL_CALLER,
    DETAIL_CALLEE,
    DETAIL_KIND_COUNT,
};

struct inspector {
    struct function_sum sum;
    struct portions portions[DETAIL_KIND_COUNT];
    const char *why_no_lines; /* a constant, set by the caller; may be NULL */
    struct list list;         /* over the portions of every kind, in their order */
};

/* For the scene's function, whose lines must have been looked up. */
void inspector_build(struct inspector *inspector, const struct scene *scene);
void inspector_free(struct inspector *inspector);

/* These draw a box: in a few lines, or in full, with a cursor if it is open. */
void inspector_draw_brief(const struct inspector *inspector, const struct scene *scene,
                          struct canvas *canvas, struct rect box);
void inspector_draw_full(struct inspector *inspector, const struct scene *scene,
                         struct canvas *canvas, struct rect box, bool is_open);

/* NULL when there is none. */
const struct portion *inspector_under_cursor(const struct inspector *inspector,
                                             enum detail_kind *kind);

#endif
