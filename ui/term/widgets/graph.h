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

bool trace_has_value(const struct trace *trace);

/* The greatest number, or 0. */
double trace_peak(const struct trace *trace);

/* That of the frame with the greatest number. */
enum state trace_peak_state(const struct trace *trace);

/* `top` is the number that fills the area's height. */
void graph_draw(struct canvas *canvas, struct rect area, const struct trace *trace, double top,
                enum style style);

/* A bar from the left; `share` is from 0 to 1. */
void graph_draw_bar(struct canvas *canvas, struct rect line, double share, enum style style);

/* 0 for zero, then 1 to 4 by quarters of `top`. */
int graph_heat_step(double number, double top);

#endif
