/* What a session's frames add up to: the history, its groupings and the per-task totals. */
#ifndef PMTOP_SESSION_RESULTS_H
#define PMTOP_SESSION_RESULTS_H

#include "session/selection.h"
#include "stats/tasks/process_table.h"
#include "stats/thresholds/alarm.h"

struct results;

/* Both arguments must outlive the results. */
struct results *results_create(const struct machine *machine, const struct selection *selection);
void results_destroy(struct results *results);

/* For a source: starts afresh with these aggregation ids, to keep at most `most_frames`. */
void results_restart(struct results *results, const struct aggr_id *aggr_ids, size_t aggr_count,
                     size_t most_frames);

/* For a source, which says what counters to keep and restores totals: never the paused copies. */
struct history *results_history(struct results *results);
struct task_totals *results_tasks(struct results *results);

/* Who the tasks' processes are. A recording's frames fill it; live, the session does. */
struct process_table *results_processes(struct results *results);

/* The view's watch that tells each task's CPU time, whatever is selected; or NULL. A live source
 * adds it with the attribution. */
struct watch *results_cpu_time(const struct results *results);

void results_add(struct results *results, const struct frame *frame);

/* Empties the per-task totals, which from now on take only these aggregation ids; with a count of
 * 0, all. */
void results_restart_tasks(struct results *results, const size_t *aggr_ids, size_t aggr_count);

/* Starts the running totals again. */
void results_zero(struct results *results);

void results_freeze(struct results *results, bool frozen);
bool results_are_frozen(const struct results *results);

/* Freezes, and moves by that many frames within the history. False at its end. */
bool results_step(struct results *results, int64_t frames);
bool results_show_the_past(const struct results *results);

/* The history and the frame on show. Before the first frame, that is one which is not held. */
const struct history *results_shown_history(const struct results *results);
uint64_t results_shown_frame(const struct results *results);

/* For a live source that has a history: keeps who caused the counts of those frames. */
void results_keep_past_tasks(struct results *results);

/* After results_step() they hold that one frame, if it is kept, and so no running totals. */
struct task_totals *results_shown_tasks(struct results *results);

/* The rows of a watch when `by` is asked for: no finer than the watch and the aggregation ids
 * allow. */
const struct grouping *results_rows(const struct results *results, const struct watch *watch,
                                    enum group_by by);

/* evaluator_bind() to the history on show, with the checks that need the other watches. */
void results_bind(const struct results *results, struct evaluator *evaluator,
                  const struct watch *watch);

/* alarm_judge() for a value of the frame on show, or of the totals up to it. */
enum standing results_judge(const struct results *results, const struct evaluator *evaluator,
                            const struct aggr_group *group, struct value value, bool is_total);

/* The one group of all aggregation ids. */
const struct aggr_group *results_all(const struct results *results);

/* Whether there are such rows. Those by cluster, cache or die exist only once they have been asked
 * for here, and until the results restart. */
bool results_offer(struct results *results, enum group_by by);

/* Empty where the aggregation ids do not allow it. */
const struct grouping *results_grouping(const struct results *results, enum group_by by);

#endif
