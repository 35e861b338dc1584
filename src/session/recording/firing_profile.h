/* Samples for a few seconds when a trigger fires, for a recording. */
#ifndef PMTOP_SESSION_RECORDING_FIRING_PROFILE_H
#define PMTOP_SESSION_RECORDING_FIRING_PROFILE_H

#include "base/json.h"
#include "session/results.h"

struct frame_source;

enum {
    FIRING_PROFILE_MS = 3000,       /* and on to the end of that interval */
    FIRING_PROFILE_EVERY_MS = 30000 /* at most, so that a restless trigger costs little */
};

/* A zeroed one has not sampled yet. */
struct firing_profile {
    struct profiler *profiler; /* while it samples */
    bool has_begun;
    uint64_t began_ns; /* the time of the frame that fired */
};

/* For the source's latest frame. It samples the trigger's first event that can be, and else cycles
 * or the clock. Gives a profile that has ended, for the caller to release; else NULL. Where
 * sampling fails, the profile is empty and its note says why. */
json_t *firing_profile_follow(struct firing_profile *sampling, const struct frame_source *source,
                              const struct frame *frame);

/* Gives the profile that is under way in the same way, or NULL. */
json_t *firing_profile_finish(struct firing_profile *sampling);

#endif
