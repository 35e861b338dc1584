/* TARGET_USER: finding the user's processes, and giving each a place. Until a child is found it
 * counts, by inheritance, at its ancestor's. So one that lives for a moment is not missed. */
#ifndef PMTOP_COUNT_USERS_H
#define PMTOP_COUNT_USERS_H

#include "count/engine.h"

struct users *users_create(struct engine *engine);
void users_destroy(struct users *users);

/* For the worker: opens every group on processes that are new, and closes it on those gone. */
void users_follow(struct engine *engine);
void users_threads(const struct users *users, struct sites *threads);

/* These need the lock. A place's cgroup, or NULL. */
const char *users_cgroup(const struct users *users, size_t place);

/* After a frame: empties the places whose last counts it held. */
void users_vacate(struct engine *engine);

#endif
