/* The source that reads a recording, or a log of `perf stat`.
 *
 * The latest frame of the results is always the one at the replay's position, so move with
 * replay_seek(), not results_step(). Each move may replace the watches, the target, the interval
 * and the history; the views' watches stay. The watches follow the recording's until the selection
 * is changed: what is new then gets the recorded counters, history included, or a reason. */
#ifndef PMTOP_SESSION_REPLAY_H
#define PMTOP_SESSION_REPLAY_H

#include "session/source.h"

struct replay;

struct replay_options {
    /* Where a log of perf's came from: --machine, or NULL. A recording has its own. */
    const struct machine *machine;
    const struct catalog_options *catalog;
    bool seekable; /* for the screens: keeps history, and needs a regular file */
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

/* For a seekable one, once: reads to the last frame. If cancelled, the replay ends at the frame
 * reached, with a warning. Fails when there is no frame. `progress` may be NULL. */
bool replay_load(struct replay *replay, replay_progress *progress, void *data, struct error *err);

/* After replay_load(): to that frame, or the nearest that there is, with the running totals since
 * the start and the history before it. */
bool replay_seek(struct replay *replay, int64_t frame, struct error *err);

/* The same, to where it is: fills per-task totals that were restarted. */
bool replay_reread(struct replay *replay, struct error *err);

/* The same, to the first frame that ends at or after that time. */
bool replay_seek_time(struct replay *replay, uint64_t time_ns, struct error *err);

struct replay_status {
    const char *path;
    bool is_perf_log;
    bool has_intervals;          /* else it is one total */
    bool has_tasks;              /* some frame so far tells who caused its counts */
    uint64_t frame, frame_count; /* the position, from 0; the length, as far as it was read */
    uint64_t time_ns, length_ns; /* the ends of that frame and of the last */
    const char *warning;         /* such as that the last frame was cut off; or NULL */
};

struct replay_status replay_status(const struct replay *replay);

/* Whether the file has readings of this event of the catalog; for a metric, of all its inputs. */
bool replay_has_entry(struct replay *replay, const struct entry *entry);

#endif
