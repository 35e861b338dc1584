/* The source that reads a recording, or a log of `perf stat`.
 *
 * The latest frame of the results is always the one at the replay's position, so move with
 * replay_seek(), not results_step(). Each move may replace the watches, the target, the interval
 * and the history; the views' watches stay. The watches follow the recording's until the selection
 * is changed: what is new then gets the recorded counters, history included, or a reason. */
#ifndef PMTOP_SESSION_SOURCES_REPLAY_H
#define PMTOP_SESSION_SOURCES_REPLAY_H

#include "profile/profile.h"
#include "session/past/timeline.h"
#include "session/recording/trigger.h"

struct replay;

struct replay_options {
    /* Where a log of perf's came from: --machine, or NULL. A recording has its own. */
    const struct machine *machine;
    const struct catalog_options *catalog;
    bool seekable;         /* for the screens: keeps history, and needs a regular file */
    const char *from, *to; /* as for time_range_init(); the replay has only those frames */
};

/* Reads the start of the file; "-" is standard input. What the options point to must outlive the
 * result. It has the first selection and no frame yet. */
struct replay *replay_open(const char *path, const struct replay_options *options,
                           struct error *err);

/* Closing that closes the replay, with its machine and its catalogs. */
struct frame_source *replay_as_source(struct replay *replay);

/* Empties the selection, which no longer follows the recording's: call it before -e, -M and -s
 * are applied, and session_apply() after. */
void replay_choose(struct replay *replay);

/* Called every few megabytes; false cancels. */
typedef bool replay_progress(void *data, uint64_t bytes_read, uint64_t bytes_in_all);

/* For a seekable one, once: reads the first few megabytes, and goes to the last frame of those.
 * Fails when there is no frame, or `progress`, which may be NULL, cancels the search for one. */
bool replay_load(struct replay *replay, replay_progress *progress, void *data, struct error *err);

/* Reads a little further for the timeline, unless the status says that all has been read. That
 * begins again when the selection gains a watch, and after the two calls that follow. */
void replay_read_on(struct replay *replay);

/* Has the timeline keep these rows too. */
void replay_keep_rows(struct replay *replay, enum group_by by);

/* The timeline gets this formula's firings; with NULL, those that were recorded. */
bool replay_set_trigger(struct replay *replay, const char *formula, struct trigger_rows rows,
                        struct error *err);

const struct timeline *replay_timeline(const struct replay *replay);

/* After replay_load(): to that frame, or the nearest that has been read. */
bool replay_seek(struct replay *replay, int64_t frame, struct error *err);

/* What must be true besides the frame at the position; the less, the quicker a move is. At first
 * that is the totals and the whole history. */
struct replay_needs {
    bool totals;   /* the running ones, since the start or the last gap */
    size_t frames; /* of history */
};

/* Meets them here, and after each move. */
bool replay_provide(struct replay *replay, struct replay_needs needs, struct error *err);

/* Fills per-task totals that were restarted. */
bool replay_reread(struct replay *replay, struct error *err);

/* Fills a zeroed profile with the one that was sampled nearest to the position, within a minute,
 * and gives the time of day at which that ended. */
bool replay_find_profile(struct replay *replay, struct profile *profile, uint64_t *wall_ns,
                         struct error *err);

struct replay_status {
    const char *path;
    const char *program; /* that was measured; or empty */
    const char *trigger; /* the formula of replay_set_trigger(); or NULL */
    bool is_perf_log, has_profiles;
    bool has_intervals;          /* else it is one total */
    uint64_t frame, frame_count; /* the position, from 0; the length, as far as it was read */
    uint64_t time_ns;            /* the end of that frame */
    bool is_reading;             /* replay_read_on() has more to do */
    double share_read;
    const char *warning; /* such as that the last frame was cut off; or NULL */
};

struct replay_status replay_status(const struct replay *replay);

/* Whether the file has readings of this event of the catalog; for a metric, of all its inputs. */
bool replay_has_entry(struct replay *replay, const struct entry *entry);

#endif
