/* Opening new groups on all the threads of a target that goes on creating more. For the worker. */
#ifndef PMTOP_COUNT_TARGET_ATTACH_H
#define PMTOP_COUNT_TARGET_ATTACH_H

#include "count/engine.h"

/* Adds the target's threads as they are now, in rising order, orphans too. Takes the lock. */
void attach_list_threads(struct engine *engine, struct sites *threads);

/* Lays the groups out and opens them, switched off. No thread gets a group twice. Those that may
 * have got none are added to `doubtful`. */
void attach_groups(struct engine *engine, const struct groups *groups, struct pids *doubtful);

#endif
