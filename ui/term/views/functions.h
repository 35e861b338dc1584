/* Functions: which code causes an event. Sampling runs only while this view is open. A replay shows
 * the profile that was recorded nearest to its position. */
#ifndef PMTOP_TERM_VIEWS_FUNCTIONS_H
#define PMTOP_TERM_VIEWS_FUNCTIONS_H

#include "profile/profile.h"
#include "term/app/app.h"

extern const struct view functions_view;

/* What to sample. With a zeroed one, that is cycles or the clock on all that the session counts. */
struct functions_subject {
    const struct watch *watch; /* an event, or a metric whose inputs are offered */
    const char *event;         /* or else the name of either */
    double rate;               /* of that event on this subject, each second; 0 when not known */

    struct pids pids;              /* only these processes, */
    const char *name;              /* called so; or without any, only this cgroup */
    const char *process_name;      /* in a replay, which tells processes apart only by it */
    const struct aggr_group *cpus; /* only on these */

    void (*back)(struct app *app); /* where Esc leads; NULL for Live */
};

/* Opens the view and starts to sample. The subject is not kept. */
void functions_view_open(struct app *app, const struct functions_subject *subject);

#endif
