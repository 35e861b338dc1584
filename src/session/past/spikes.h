/* Finds the spikes in one row of a timeline. A spike is a run of buckets whose peaks stand far
 * above the usual one; it is found at its highest frame. */
#ifndef PMTOP_SESSION_PAST_SPIKES_H
#define PMTOP_SESSION_PAST_SPIKES_H

#include "session/past/timeline.h"

/* The first one after that frame, or the last one before it. False without one. */
bool spikes_find(const struct timeline_row *row, uint64_t frame, bool backwards, uint64_t *found);

#endif
