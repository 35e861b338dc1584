/* TARGET_USER: finding the user's processes, and giving each a place. Until a child is found it
 * counts, by inheritance, at its ancestor's. So one that lives for a moment is not missed. */
#ifndef PMTOP_COUNT_TARGET_USER_H
#define PMTOP_COUNT_TARGET_USER_H

#include "count/engine.h"

struct users *users_create(struct engine *engine);
void users_destroy(struct users *users);

/* For the worker: opens every group on processes that are new, and closes it on those gone. With
 * `by_thread`, new threads get groups of their own too. */
void users_follow(struct engine *engine, bool by_thread);
void users_name_threads(struct engine *engine);
void users_threads(const struct users *users, struct sites *threads);

/* These need the lock. A place's cgroup, or NULL. */
const char *users_cgroup(const struct users *users, size_t aggr);

/* The place of the processes that have none of their own, which is taken into use. */
size_t users_place_for_the_rest(struct engine *engine);

/* Why processes may have been missed in this interval, or NULL. Where the caller `has_found` a gap
 * of unknown cause, all groups are opened anew. */
const char *users_take_gap(struct users *users, bool has_found);

/* After a frame: empties the places whose last counts it held. */
void users_vacate(struct engine *engine);

#endif
