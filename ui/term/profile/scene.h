/* What the ways of showing a profile share: the sums, the filter, the choice, and their look. */
#ifndef PMTOP_TERM_PROFILE_SCENE_H
#define PMTOP_TERM_PROFILE_SCENE_H

#include "profile/summary.h"
#include "profile/symbols/demangle.h"
#include "term/tty/canvas.h"

enum {
    SHARE_WIDTH = 7
};

struct scene {
    struct summary summary;
    const char *filter; /* "" for none */

    /* What the cursor is on; each may be PROFILE_NONE. Until it is moved, it follows the top one.
     */
    uint32_t function, stack;
    bool has_moved;
};

static inline const struct function *scene_function(const struct scene *scene, uint32_t function)
{
    return &scene->summary.profile->functions.items[function];
}

static inline const struct stack *scene_stack(const struct scene *scene, uint32_t stack)
{
    return &scene->summary.profile->stacks.items[stack];
}

/* Whether its name or module holds the filter, in any case until that has a capital. */
bool scene_matches(const struct scene *scene, uint32_t function);

/* Choosing a function also chooses its largest stack. */
void scene_choose_function(struct scene *scene, uint32_t function);
void scene_choose_stack(struct scene *scene, uint32_t stack);

/* The function's name. If that is wider than `width`, `out` gets it without its template arguments,
 * which would hide its end: std::vector<>::resize. */
const char *scene_short_name(char out[static DEMANGLED_SIZE], const struct function *function,
                             int width);

/* The colour of a function's bar. */
enum style scene_bar_style(const struct function *function);

/* These two take their room off the left of the line. A share is from 0 to 1. */
void scene_draw_share(struct canvas *canvas, struct rect *line, double share, enum style style);
struct rect scene_take_bar(struct rect *line, int width);

/* The name, and at the right the module if there is room. With NULL, their headings. */
void scene_draw_function(struct canvas *canvas, struct rect line, int indent,
                         const struct function *function);

#endif
