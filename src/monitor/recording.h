/* Writes what a monitor sees to a recording. */
#ifndef PMTOP_MONITOR_RECORDING_H
#define PMTOP_MONITOR_RECORDING_H

#include "monitor/monitor.h"

struct recording;

/* Whether recording_start() would take this path; it touches nothing. */
bool recording_may_start(const char *path, bool force, struct error *err);

/* Creates the file, for a monitor that has a target and outlives the recording. Without `force`,
 * a file that holds anything is refused. The recording's clock starts with its first frame. */
struct recording *recording_start(const struct monitor *monitor, const char *path, bool force,
                                  struct error *err);

/* Once for each frame, before or after monitor_feed(). Changes of selection, guests, interval and
 * target are noticed here. After a failure, stop: the frames before it can be replayed. */
bool recording_add(struct recording *recording, const struct frame *frame, struct error *err);

struct recording_status {
    const char *path;
    uint64_t frames, bytes, time_ns;
};

struct recording_status recording_status(const struct recording *recording);

/* Takes NULL. False when the last of the file could not be written. */
bool recording_stop(struct recording *recording, struct error *err);

#endif
