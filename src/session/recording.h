/* Writes a source's frames to a recording. */
#ifndef PMTOP_SESSION_RECORDING_H
#define PMTOP_SESSION_RECORDING_H

#include "base/files/spool.h"
#include "record/output_file.h"
#include "session/source.h"

struct recording;

/* Takes the file ahead of a run, and leaves it as it is. `flags` are of enum output_flag. */
struct recording *recording_open(const char *path, unsigned flags, struct error *err);

/* Empties the file and begins to record a source that has a target and outlives the recording.
 * The recording's clock starts with its first frame. After a failure, stop. */
bool recording_attach(struct recording *recording, const struct frame_source *source,
                      struct error *err);

/* Once for each frame. Changes of selection, views' watches,
 * interval and target are noticed here. After a failure, stop: the frames before it can be
 * replayed. */
bool recording_add(struct recording *recording, const struct frame *frame, struct error *err);

struct recording_status {
    const char *path;
    uint64_t frames, bytes, time_ns;
};

struct recording_status recording_status(const struct recording *recording);

/* To wait on before stopping, where a pipe is recorded to. NULL for NULL. */
struct spool *recording_spool(const struct recording *recording);

/* Takes NULL. False when the last of the file could not be written. */
bool recording_stop(struct recording *recording, struct error *err);

#endif
