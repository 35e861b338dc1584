/* A profile on the screen, whatever its origin: as a list, a call tree or a flame graph, with the
 * details of the chosen function. */
#ifndef PMTOP_TERM_PROFILE_BROWSER_H
#define PMTOP_TERM_PROFILE_BROWSER_H

#include "profile/profiler.h"
#include "term/profile/call_tree.h"
#include "term/profile/flame.h"
#include "term/profile/function_list.h"
#include "term/profile/inspector.h"
#include "term/widgets/editor.h"

enum browser_style {
    BROWSE_LIST,
    BROWSE_TREE,
    BROWSE_FLAME,
    BROWSE_STYLE_COUNT,
};

/* Call browser_clear() on a zeroed one. It must stay where it is. */
struct browser {
    struct profile profile;
    struct profiler *profiler; /* finds source lines; NULL where the profile has them already */
    char filter[EDITOR_SIZE];
    enum browser_style style;
    bool is_open; /* the details have the cursor */

    struct scene scene;
    struct function_list functions;
    struct call_tree tree;
    struct flame flame;
    struct inspector inspector;
    bool has_details; /* they are up to date for `inspector.sum.function` */
};

/* Empties the profile, for one that has nothing to do with it. The style and the filter stay. */
void browser_clear(struct browser *browser);

/* After the profile has grown, or the filter has changed. */
void browser_update(struct browser *browser);
void browser_free(struct browser *browser);

/* `path` says whose profile it is, and `waiting` stands in for one without samples. */
void browser_draw(struct browser *browser, struct canvas *canvas, struct rect area,
                  const char *path, const char *waiting);

/* False for an action that means nothing here, as Esc does with nothing left to close. */
bool browser_act(struct browser *browser, enum action action);
void browser_click(struct browser *browser, int item);

/* The source line under the cursor of the open details, or NULL. */
const struct spot *browser_chosen_line(const struct browser *browser);

#endif
