/* Counting: takes events, gives frames. Every function here is for one and the same thread. */
#ifndef PMTOP_COUNT_COUNT_H
#define PMTOP_COUNT_COUNT_H

#include "count/target.h"
#include "event/event.h"
#include "machine/machine.h"
#include "stats/frame.h"

struct counting;

/* Checks the target against the machine and the user's rights, and opens nothing yet. The machine
 * must outlive the result; the target is copied. */
struct counting *count_create(const struct machine *machine, const struct target *target,
                              uint32_t interval_ms, struct error *err);

/* Returns at once, even with many tracepoints open. */
void count_destroy(struct counting *counting);

/* The aggregation ids that frames will have. */
const struct aggr_id *count_aggr_ids(const struct counting *counting, size_t *count);

/* Turns the state of an available event into the reason why this target cannot count it, where
 * that is known without trying: an uncore event with a task, a kernel-only one in user mode. */
void count_judge(const struct counting *counting, struct event *event);

/* Plans counters for available events, which are copied, and writes each one's id. With
 * `together` they count in one group if they fit. A counter that is already planned is shared
 * where that costs no accuracy. Nothing is opened until count_start() or count_commit(). */
void count_add(struct counting *counting, const struct event *const events[], size_t count,
               bool together, uint32_t ids[]);

/* Undoes one count_add(); a counter closes with its last user. */
void count_remove(struct counting *counting, const uint32_t ids[], size_t count);

/* Frames get tasks while this is on, from the first whole interval. It commits by itself. */
void count_set_attribution(struct counting *counting, bool on);

enum count_pace {
    COUNT_IN_BACKGROUND, /* threads open, close and poll; use count_wake_fd() and count_take() */
    COUNT_IN_CALLER,     /* opens before it returns, and polls inside count_wait() */
};

/* Starts the clock. A TARGET_COMMAND's counters are open on return at either pace, so that it can
 * be released. A counter that fails to open is no failure here: its readings say why. */
bool count_start(struct counting *counting, enum count_pace pace, struct error *err);

/* Hands changes made since the start to the background, without waiting. The counters that stay
 * lose nothing. A new counter has no column until it has been read. */
void count_commit(struct counting *counting);

/* 0 for no ticks: one frame when the target ends or count_now() asks. */
void count_set_interval(struct counting *counting, uint32_t interval_ms);

/* STATE_AVAILABLE, or why the counter opened nowhere. For COUNT_IN_CALLER, after the start. */
enum state count_outcome(const struct counting *counting, uint32_t id, struct error *reason);

/* Readable while a frame waits. */
int count_wake_fd(const struct counting *counting);

/* The oldest waiting frame, or NULL. It lasts until the next call. When frames are not taken,
 * later ones grow longer; no count is lost. */
const struct frame *count_take(struct counting *counting);

/* Polls until the next tick or the target's end. NULL as soon as `stop_fd` (or -1) is readable. */
const struct frame *count_wait(struct counting *counting, int stop_fd);

/* Ends the interval now, for COUNT_IN_CALLER. */
const struct frame *count_now(struct counting *counting);

#endif
