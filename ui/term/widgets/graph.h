/* Graphs of the history, in columns with the latest on the right. They start at zero and
 * leave a gap where nothing was counted. A partial or suspect frame has a ? on its column, or in a
 * graph of one line is dotted. */
#ifndef PMTOP_TERM_WIDGETS_GRAPH_H
#define PMTOP_TERM_WIDGETS_GRAPH_H

#include "term/widgets/figure.h"

struct trace {
    int count;
    double numbers[HISTORY_MOST_FRAMES]; /* the latest first; NaN for a gap */
    enum state states[HISTORY_MOST_FRAMES];
};

/* The greatest number, or 0. */
double trace_peak(const struct trace *trace);

/* That number, marked as its frame's state asks. Returns `out`, or NULL if there are only gaps. */
const char *trace_name_peak(char out[static FIGURE_SIZE], const struct trace *trace,
                            const struct glyphs *glyphs, const struct watch *watch);

/* `top` is the number that fills the area's height. */
void graph_draw(struct canvas *canvas, struct rect area, const struct trace *trace, double top,
                enum style style);

/* A bar from the left; `share` is from 0 to 1. */
void graph_draw_bar(struct canvas *canvas, struct rect line, double share, enum style style);

#endif
