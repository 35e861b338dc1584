/* Keeps a source's target, counters and watches in step with a file's header. */
#ifndef PMTOP_SESSION_STORED_REPLAY_SOURCE_H
#define PMTOP_SESSION_STORED_REPLAY_SOURCE_H

#include "session/sources/source.h"
#include "session/stored/recorded_events.h"

struct replay_source {
    struct frame_source source;
    struct recorded_events recorded;
    struct record_header header; /* as it was last followed */

    bool chosen;         /* the selection is the user's */
    uint32_t own_choice; /* these two tell whether the user has changed the selection */
    size_t own_count;
};

/* For a zeroed one, after source_init(). */
void replay_source_init(struct replay_source *replay, bool is_log);
void replay_source_free(struct replay_source *replay);

bool replay_source_is_chosen(const struct replay_source *replay);

/* Gives it the names of another selection, as the user's. */
void replay_source_choose_as(struct replay_source *replay, const struct selection *like);

/* Cheap when nothing has changed. With `afresh` the history is emptied even so. */
bool replay_source_follow(struct replay_source *replay, const struct record_header *header,
                          bool afresh, struct error *err);

#endif
