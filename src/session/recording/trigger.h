/* A formula that marks the frames in which it holds. Its watches are among the views' watches of a
 * source, which counts them or finds them in its file. */
#ifndef PMTOP_SESSION_RECORDING_TRIGGER_H
#define PMTOP_SESSION_RECORDING_TRIGGER_H

#include "session/results.h"

struct frame_source;

/* It holds in a frame if it does in any of these rows. */
struct trigger_rows {
    bool are_tasks;
    enum group_by by;
    enum tasks_by tasks_by;
};

/* A zeroed one has no formula, and marks nothing. */
struct trigger {
    char *formula;
    struct trigger_rows rows;
    bool holds; /* in the latest frame */
};

/* Appends the formula's watches, one for each core type. Fails for a formula that is wrong, or that
 * cannot be counted here. */
bool trigger_build(const struct selection *selection, const char *formula,
                   struct watch_list *watches, struct error *err);

/* Whether trigger_build() made it. */
bool trigger_owns(const struct watch *watch);

/* A NULL formula leaves none. The watches are the caller's to exchange. */
void trigger_set(struct trigger *trigger, const char *formula, struct trigger_rows rows);
void trigger_free(struct trigger *trigger);

/* Sets `is_triggered` and `is_firing` in a copy of the results' latest frame. It holds where its
 * value is known, is not suspect and is not 0. A frame in which no row tells changes nothing, so
 * that a gap within a spike is no second firing. */
void trigger_check(struct trigger *trigger, const struct frame_source *source, struct frame *frame);

#endif
