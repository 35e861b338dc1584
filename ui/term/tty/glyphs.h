/* The characters that are drawn with, in Unicode or in ASCII. */
#ifndef PMTOP_TERM_TTY_GLYPHS_H
#define PMTOP_TERM_TTY_GLYPHS_H

#include <stdint.h>

enum {
    GRAPH_STEPS = 8,
    HEAT_STEPS = 5
};

struct glyphs {
    uint32_t across, down, top_left, top_right, bottom_left, bottom_right, tick;
    uint32_t rising[GRAPH_STEPS];  /* a cell filled from below, by eighths */
    uint32_t growing[GRAPH_STEPS]; /* and from the left */
    uint32_t heat[HEAT_STEPS];     /* zero, then by quarters */
    uint32_t tiles[HEAT_STEPS];    /* the same where colour tells the steps apart */
    uint32_t dotted[GRAPH_STEPS];  /* `rising`, but lighter, for tall graphs */
    uint32_t track, offline, cut, caret, thumb;
    const char *yes, *no, *folded, *unfolded, *pointer, *flag, *dot, *at_least, *waiting;
    const char *up, *down_arrow, *recording, *plus_minus, *frame_edge, *times;
};

extern const struct glyphs unicode_glyphs, ascii_glyphs;

#endif
