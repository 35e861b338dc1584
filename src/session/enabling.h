/* Counting that is enabled and disabled, as by perf stat's -D and --control.
 *
 * The counters run all the time. Each switch ends a frame, and what was counted while disabled is
 * thrown away. So the checks against the kernel's accounts judge each stretch by itself, and the
 * events that are read from those accounts are switched like the others. */
#ifndef PMTOP_SESSION_ENABLING_H
#define PMTOP_SESSION_ENABLING_H

#include "stats/frame_sum.h"

enum enabling_state {
    ENABLING_ON,
    ENABLING_OFF,
    ENABLING_DELAYED, /* off, and the time before it is switched on does not count as time */
};

/* A zeroed one is on. */
struct enabling {
    enum enabling_state state;
    uint64_t start_ns; /* where the delay ended, in the source's time */
    bool has_total;
    struct frame_sum total;
    struct frame frame;
};

/* What becomes of a frame that was counted in the present state: a frame that lasts until the next
 * call, or NULL. A disabled interval has no columns. No more follow one that `is_final`.
 *
 * Where there is one total, `summed` has its watches; else it is NULL. The total comes with the
 * final frame, and is as long as the enabled stretches together. */
const struct frame *enabling_take(struct enabling *enabling, const struct frame *frame,
                                  const struct watch_list *summed, bool is_final);

void enabling_free(struct enabling *enabling);

#endif
