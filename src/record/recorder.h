/* Writes a recording: each call is one write of whole lines, and never waits for a reader. */
#ifndef PMTOP_RECORD_RECORDER_H
#define PMTOP_RECORD_RECORDER_H

#include "base/files/spool.h"
#include "machine/machine.h"
#include "record/header.h"
#include "record/output_file.h"

struct recorder {
    struct output_file file;
    struct spool *spool;
    bool failed; /* and the caller has been told */
    uint64_t bytes;
    struct record_header written;
    uint64_t keeping_frames, keeping_from; /* since `written.spelled` was empty; `bytes` then */
    struct strbuf text;
};

/* Takes the file, and leaves it as it is. `flags` are of enum output_flag. */
bool recorder_open(struct recorder *recorder, const char *path, unsigned flags, struct error *err);

/* Empties the file, and writes the header. */
bool recorder_start(struct recorder *recorder, const struct machine *machine,
                    const struct record_header *header, struct error *err);

/* Writes what has changed in the header, which has the frame's aggregation ids, then the frame. It
 * allocates only for a change of header, or a frame that is longer than any before. */
bool recorder_add(struct recorder *recorder, const struct record_header *header,
                  const struct frame *frame, struct error *err);

/* The same for a frame's line that stands by itself. */
bool recorder_add_line(struct recorder *recorder, const struct record_header *header,
                       const struct strbuf *line, struct error *err);

/* The next frame does not follow the last, so that a replay starts afresh with it. */
void recorder_leave_gap(struct recorder *recorder);

bool recorder_add_profile(struct recorder *recorder, const json_t *profile, struct error *err);

/* Gives the reader of a pipe only a moment to take the rest. */
bool recorder_close(struct recorder *recorder, struct error *err);

#endif
