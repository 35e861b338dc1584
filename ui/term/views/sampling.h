/* Where the profile of the Functions view comes from: a profiler, or a replay's file. */
#ifndef PMTOP_TERM_VIEWS_SAMPLING_H
#define PMTOP_TERM_VIEWS_SAMPLING_H

#include "term/app/app.h"
#include "term/profile/browser.h"

/* What to sample. With a zeroed one, that is cycles or the clock on all that the session counts. */
struct sampling_subject {
    const struct watch *watch; /* an event, or a metric whose inputs are offered */
    const char *event;         /* or else the name of either */
    double rate;               /* of that event on this subject, each second; 0 when not known */

    struct pids pids;              /* only these processes, */
    const char *name;              /* called so; or without any, only this cgroup */
    const char *process_name;      /* in a replay, which tells processes apart only by it */
    const struct aggr_group *cpus; /* only on these */
};

struct sampling {
    struct browser browser; /* holds the profiler too */
    bool is_running;
    bool is_stored;       /* the profile was taken earlier */
    struct error trouble; /* why there is no profile */

    struct event_list choices;
    size_t chosen;
    double rate;
    bool off_cpu;

    struct target target;
    bool is_narrowed; /* to some processes or a cgroup, of all that the session counts */
    char *cgroup;
    char who[200], where[GROUP_LABEL_SIZE];

    /* In a replay. */
    char process_name[COMM_SIZE]; /* or empty for all */
    uint64_t recalled_at;         /* the position for which the profile was looked up */
};

bool sampling_is_possible(const struct app *app, struct error *why);

/* Each begins a new profile, or sets `trouble`: of another subject, of the same, of one of the
 * choices, of the next choice or the one before, and the one stored at a replay's position. */
void sampling_take_subject(struct sampling *sampling, struct app *app,
                           const struct sampling_subject *subject);
void sampling_start(struct sampling *sampling, struct app *app);
void sampling_choose(struct sampling *sampling, struct app *app, size_t position);
void sampling_step(struct sampling *sampling, struct app *app, bool on);
void sampling_recall(struct sampling *sampling, struct app *app);

/* Takes the new samples, and stops if the subject has ended. */
void sampling_update(struct sampling *sampling, const struct app *app);

/* The first keeps the profile, and the second empties it. */
void sampling_stop(struct sampling *sampling);
void sampling_forget(struct sampling *sampling);
void sampling_free(struct sampling *sampling);

#endif
