/* Points of a file from which a replay can read on. They have no totals, so that they can lie close
 * together in bounded memory. */
#ifndef PMTOP_SESSION_STORED_WAYPOINT_H
#define PMTOP_SESSION_STORED_WAYPOINT_H

#include "session/stored/file_cursor.h"

/* A zeroed one is empty. */
struct waypoints {
    VEC_OF(struct waypoint);
    uint64_t stride; /* bytes of the file between two */
    size_t header_bytes;
};

/* Takes one at the cursor if it is due, and thins them out when they grow too many. */
void waypoints_offer(struct waypoints *waypoints, const struct file_cursor *cursor);

/* The last one that is at or before that frame. Its header is only lent. */
struct file_position waypoints_before(const struct waypoints *waypoints, uint64_t frame);

void waypoints_free(struct waypoints *waypoints);

#endif
