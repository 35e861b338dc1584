/* Writes a recording: each call is one write of whole lines, and never waits for a reader. */
#ifndef PMTOP_RECORD_RECORDER_H
#define PMTOP_RECORD_RECORDER_H

#include "base/spool.h"
#include "machine/machine.h"
#include "record/output_file.h"
#include "record/setup.h"

struct recorder {
    struct output_file file;
    struct spool *spool;
    bool failed; /* and the caller has been told */
    uint64_t bytes;
    struct setup written;
    struct strbuf text;
};

/* Takes the file, and leaves it as it is. `flags` are of enum output_flag. */
bool recorder_open(struct recorder *recorder, const char *path, unsigned flags, struct error *err);

/* Empties the file, and writes the header. */
bool recorder_start(struct recorder *recorder, const struct machine *machine,
                    const struct setup *setup, struct error *err);

/* Writes what has changed in the setup and in the frame's places, then the frame. It allocates
 * only for a change of setup, or a frame that is longer than any before. */
bool recorder_add(struct recorder *recorder, const struct setup *setup, const struct frame *frame,
                  struct error *err);

/* Gives the reader of a pipe only a moment to take the rest. */
bool recorder_close(struct recorder *recorder, struct error *err);

#endif
