/* Replacing groups while counting goes on. For the worker. */
#ifndef PMTOP_COUNT_HANDOVER_H
#define PMTOP_COUNT_HANDOVER_H

#include "count/engine.h"

/* Takes a part out of its groups, which go stale if they cannot do without it. Needs the lock. */
void rebuild_detach(struct engine *engine, struct part *part);

/* Opens groups for parts that have none, and hands over to them from the stale ones. With
 * `owners_change` what attribution covers is decided anew. Returns whether any were opened. */
bool rebuild(struct engine *engine, bool owners, bool owners_change);

#endif
