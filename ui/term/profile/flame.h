/* A flame graph: each frame is as wide as its total, and stands on its caller. */
#ifndef PMTOP_TERM_PROFILE_FLAME_H
#define PMTOP_TERM_PROFILE_FLAME_H

#include "term/app/keys.h"
#include "term/profile/scene.h"

/* A zeroed one is empty. */
struct flame {
    VEC(struct flame_frame) frames; /* as last drawn */
    bool is_zoomed;
    uint32_t zoom; /* the stack that takes the whole width */
    int lowest;    /* the depth on the bottom line */
};

/* The cursor moves to a caller if its own frame is too narrow to be drawn. With a filter, only the
 * frames that match keep their colours. */
void flame_draw(struct flame *flame, struct scene *scene, struct canvas *canvas, struct rect box);
bool flame_act(struct flame *flame, struct scene *scene, enum action action);
void flame_click(const struct flame *flame, struct scene *scene, int item);

#endif
