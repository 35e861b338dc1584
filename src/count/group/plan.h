/* Putting parts into groups that the kernel will both accept and run. For the worker. */
#ifndef PMTOP_COUNT_GROUP_PLAN_H
#define PMTOP_COUNT_GROUP_PLAN_H

#include "count/engine.h"

struct plan {
    struct groups groups;   /* new ones, not yet laid out */
    struct group *extended; /* a live software group that takes `additions`, or NULL */
    struct parts additions;
    struct group *reference; /* among the groups of the first plan that the audit checks; or NULL */
};

enum plan_owners {
    OWN_NOTHING,
    OWN_SOFTWARE,
    OWN_ALL
};

/* Finds a group for every part that has none. With `owners`, makes the group that is read at
 * context switches too, and tells the counters that it leaves out why. */
void plan_make(struct engine *engine, enum plan_owners owners, struct plan *plan);

void plan_free(struct plan *plan);

#endif
