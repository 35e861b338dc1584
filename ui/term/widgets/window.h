/* The time that a graph shows: its columns end with the frame on show, and each has the peak of
 * the frames that it stands for. A short time comes from the history, a long one from the timeline.
 */
#ifndef PMTOP_TERM_WIDGETS_WINDOW_H
#define PMTOP_TERM_WIDGETS_WINDOW_H

#include "term/app/app.h"
#include "term/widgets/graph.h"

enum {
    WINDOW_HISTORY_SHIFT = 2 /* up to this one, the history serves */
};

struct window {
    const struct app *app;
    unsigned shift; /* a column has 2^this frames */
    bool is_from_timeline;
    struct frame_range frames;
};

/* What the user chose, or more where the timeline has nothing so fine. */
unsigned window_shift(const struct app *app);

/* At most that many columns, as far back as rows like `group` reach. */
struct window window_open(const struct app *app, const struct evaluator *evaluator,
                          const struct aggr_group *group, int columns);

void window_trace(const struct window *window, const struct evaluator *evaluator,
                  const struct aggr_group *group, struct trace *trace);

/* Both in one. */
void trace_read(struct trace *trace, const struct app *app, const struct evaluator *evaluator,
                const struct aggr_group *group, int columns);

/* All its frames together. */
void window_sum(const struct window *window, const struct evaluator *evaluator,
                const struct aggr_group *group, struct stretch *stretch);

/* For one that is not empty: its first frame, and the last of a column, counted from the right. */
struct moment window_start(const struct window *window);
struct moment window_moment(const struct window *window, int column);

#endif
