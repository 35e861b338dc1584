/* Keeps a monitor's target, counters and watches in step with a file's. */
#ifndef PMTOP_SESSION_STORED_BINDING_H
#define PMTOP_SESSION_STORED_BINDING_H

#include "session/monitor.h"
#include "session/stored/recorded_events.h"

struct binding {
    struct monitor *monitor;
    size_t most_frames;
    const char *path; /* to look ahead in for a name; NULL where that is not possible */
    struct recorded_events recorded;
    struct recorded hooks;
    struct record_header header; /* as it was last applied */

    bool chosen;         /* the selection is the user's */
    bool rebuilding;     /* an unknown name is no mistake of the user's now */
    uint32_t own_choice; /* these two tell whether the user has changed the selection */
    size_t own_count;
};

/* For a zeroed binding, which must not move. */
void binding_init(struct binding *binding, struct monitor *monitor, bool is_log,
                  size_t most_frames);
void binding_free(struct binding *binding);

/* Cheap when nothing has changed. With `afresh` the history is emptied even so. */
bool binding_follow(struct binding *binding, const struct record_header *header, bool afresh,
                    struct error *err);

#endif
