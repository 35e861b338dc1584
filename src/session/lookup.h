/* The watches that one name stands for in a selection, and whether they can count there. */
#ifndef PMTOP_SESSION_LOOKUP_H
#define PMTOP_SESSION_LOOKUP_H

#include "session/selection_state.h"

struct lookup {
    const char *name;
    const char *formula; /* makes it the user's own metric; or NULL */
    const char *filter;  /* the kernel's, for a tracepoint; or NULL */
    bool only_metrics;   /* even if an event has the same name */
};

/* These fill an empty list, which the caller frees after a failure too. The first loads the full
 * catalog if that might change the answer; the second never does, and takes no filter. */
bool lookup_watches(const struct selection *selection, const struct lookup *lookup,
                    struct watch_list *found, struct error *err);
bool lookup_at_hand(const struct selection *selection, const struct lookup *lookup,
                    struct watch_list *found);

/* Judges a watch against the selection's target, or its file. */
void lookup_judge(const struct selection *selection, struct watch *watch);

#endif
