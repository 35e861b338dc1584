/* Where the panes go, worked out apart from drawing. */
#ifndef PMTOP_TERM_APP_LAYOUT_H
#define PMTOP_TERM_APP_LAYOUT_H

#include "term/tty/rect.h"

struct layout_request {
    struct rect area;
    int panes;
    int rows;     /* the most that a pane has */
    int sections; /* sockets and core types: each starts a line of a heat map; 0 allows no map */
    bool heat;    /* heat maps even where rows fit */
};

struct layout {
    struct rect area;
    int panes;
    int columns, lines; /* of panes: across, and down on one screen */
    bool heat;
};

struct layout layout_plan(const struct layout_request *request);

/* The first line of panes to show so that `pane` is on screen, as near to `first_line` as can be.
 */
int layout_scroll(const struct layout *layout, int first_line, int pane);

/* Empty for a pane that is scrolled out of sight. A short last line is stretched to the width. */
struct rect layout_pane(const struct layout *layout, int first_line, int pane);

enum {
    HEAT_LABEL_WIDTH = 9
};

/* How a heat map is cut into cells. */
struct heat_grid {
    int per_line;    /* cells */
    int cell_width;  /* with the gap after it, from 2 up */
    int cell_height; /* 2 with a name under it, else 1 */
    int fold;        /* a cell shows the worst of this many rows */
    bool by_section; /* else the sections run on, for want of lines */
};

/* For `sections` sections of at most `section_rows` rows, in `width` by `height`. */
struct heat_grid layout_heat(int sections, int section_rows, int width, int height);

#endif
