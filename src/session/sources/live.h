/* The source that counts: it gives the selection's watches counters on a target. What has a
 * counterpart in session.h is described there. */
#ifndef PMTOP_SESSION_SOURCES_LIVE_H
#define PMTOP_SESSION_SOURCES_LIVE_H

#include "session/sources/source.h"

struct live {
    struct frame_source source;
    struct counting *counting; /* NULL until there is a target */
    enum count_pace pace;
    bool started, attributing, is_recorded, has_instance_rows;
    bool shortened; /* the present interval is */
};

struct live *live_create(const struct machine *machine, struct catalogs *catalogs,
                         size_t most_frames);
bool live_set_target(struct live *live, const struct target *target, struct error *err);
bool live_start(struct live *live, enum count_pace pace, struct error *err);
void live_set_interval(struct live *live, uint32_t interval_ms);
void live_shorten_interval(struct live *live, uint32_t interval_ms);
void live_set_attribution(struct live *live, bool on);

/* Whether anything wants each task's CPU time, and who its process is. */
bool live_describes_tasks(const struct live *live);

/* Gives the new watches counters, which open when the source is applied. */
void live_plan(struct live *live);

/* Takes a watch's counters away; those that no other watch uses close. */
void live_release(struct live *live, struct watch *watch);

/* No more frames will come, until there is a new target. */
void live_end(struct live *live);
void live_stop(struct live *live); /* closes the counters */

#endif
