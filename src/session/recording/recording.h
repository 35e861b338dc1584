/* Writes a source's frames to a recording. */
#ifndef PMTOP_SESSION_RECORDING_RECORDING_H
#define PMTOP_SESSION_RECORDING_RECORDING_H

#include "base/files/spool.h"
#include "record/output_file.h"
#include "session/results.h"

struct frame_source;

struct recording;

/* Takes the file ahead of a run, and leaves it as it is. `flags` are of enum output_flag. */
struct recording *recording_open(const char *path, unsigned flags, struct error *err);

/* Empties the file and begins to record a source that has a target and outlives the recording.
 * The recording's clock starts with its first frame. After a failure, stop. */
bool recording_attach(struct recording *recording, const struct frame_source *source,
                      struct error *err);

enum {
    FLIGHT_DEFAULT_AROUND = 30,
    FLIGHT_MOST_AROUND = 100000,
    FLIGHT_RING_BYTES = 64 * 1024 * 1024
};

/* Makes it a flight recorder, before it is attached: it writes only the frames that are
 * `is_triggered`, and `around` more on each side, as far as those before fit in the ring. With
 * `profiles` a firing is sampled too. */
void recording_keep_only_triggered(struct recording *recording, size_t around, bool profiles);

/* Once for each frame. Changes of selection, views' watches, interval and target are noticed here.
 * After a failure, stop: the frames before it can be replayed. */
bool recording_add(struct recording *recording, const struct frame *frame, struct error *err);

struct recording_status {
    const char *path;
    uint64_t frames, bytes, time_ns;
    bool is_flight_recorder;
};

struct recording_status recording_status(const struct recording *recording);

/* To wait on before stopping, where a pipe is recorded to. NULL for NULL. */
struct spool *recording_spool(const struct recording *recording);

/* Takes NULL. False when the last of the file could not be written. */
bool recording_stop(struct recording *recording, struct error *err);

#endif
