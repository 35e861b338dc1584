/* What is being watched: it holds the selection, has it counted, and keeps the frames. */
#ifndef PMTOP_SESSION_MONITOR_H
#define PMTOP_SESSION_MONITOR_H

#include "session/selection.h"
#include "stats/evaluator.h"

struct monitor {
    const struct machine *machine;
    struct selection selection;
    VEC(struct watch *)
    view_watches; /* counted like the selection's, but shown elsewhere and not saved */

    struct counting *counting; /* NULL where nothing can be counted, or frames come from a file */
    struct target target;
    uint32_t interval_ms;
    bool started, attributing;
    bool ended; /* the target has, and no more frames will come */

    struct history history;
    struct grouping
        groupings[GROUP_BY_COUNT]; /* empty where the aggregation ids do not allow one */
    struct task_totals per_task;

    /* While frozen, copies of the history and the per-task totals stay on show and counting goes
     * on. */
    bool frozen;
    struct history paused;
    struct task_totals paused_tasks;
    uint64_t paused_frame;
};

/* One that counts nothing until it has a target. The arguments must outlive it. */
struct monitor *monitor_create(const struct machine *machine, struct catalogs *catalogs);
void monitor_destroy(struct monitor *monitor);

/* Chooses what to count, before the start or while counting in the background; the history starts
 * afresh and keeps at most `most_frames`, and the views' watches leave. On failure nothing changes.
 */
bool monitor_set_target(struct monitor *monitor, const struct target *target, size_t most_frames,
                        struct error *err);

/* For frames that come from a file, in place of monitor_set_target(). */
void monitor_set_aggr_ids(struct monitor *monitor, const struct aggr_id *aggr_ids,
                          size_t aggr_count, size_t most_frames);

/* At COUNT_IN_CALLER, a watch whose counters could not be opened gets that state and reason. */
bool monitor_start(struct monitor *monitor, enum count_pace pace, struct error *err);

/* Has the watches that were added to the selection counted, and lets go of those removed. */
void monitor_apply(struct monitor *monitor);

/* Takes a watch out of the selection; call monitor_apply() after the last. */
void monitor_remove(struct monitor *monitor, size_t index);

/* Replaces the selection. Counters that both need go on. */
bool monitor_load_set(struct monitor *monitor, const struct set *set, struct error *err);

/* The monitor owns a view's watch until it is dismissed. Call monitor_apply() after the last. */
void monitor_invite(struct monitor *monitor, struct watch *view_watch);
void monitor_dismiss(struct monitor *monitor, struct watch *view_watch);

void monitor_set_interval(struct monitor *monitor, uint32_t interval_ms);
void monitor_set_attribution(struct monitor *monitor, bool on);

void monitor_feed(struct monitor *monitor, const struct frame *frame);

/* Empties the per-task totals, which from now on takes only these aggregation ids; with a count of
 * 0, all. */
void monitor_restart_tasks(struct monitor *monitor, const size_t *aggr_ids, size_t aggr_count);

/* Starts the running totals again. */
void monitor_zero(struct monitor *monitor);

void monitor_freeze(struct monitor *monitor, bool frozen);

/* Freezes, and moves by that many frames within the history. False at its end. */
bool monitor_step(struct monitor *monitor, int64_t frames);

/* The history and the frame on show. Before the first frame, that is one which is not held. */
const struct history *monitor_shown_history(const struct monitor *monitor);
uint64_t monitor_shown_frame(const struct monitor *monitor);

/* It has no history, so it is of the last frame even after monitor_step(). */
struct task_totals *monitor_shown_tasks(struct monitor *monitor);

/* The rows of a watch when `by` is asked for: no finer than the watch and the aggregation ids
 * allow. */
const struct grouping *monitor_rows(const struct monitor *monitor, const struct watch *watch,
                                    enum group_by by);

/* evaluator_bind() to the history on show, with the checks that need the other watches. */
void monitor_bind(const struct monitor *monitor, struct evaluator *evaluator,
                  const struct watch *watch);

/* The one group of all aggregation ids. */
const struct aggr_group *monitor_all(const struct monitor *monitor);

#endif
