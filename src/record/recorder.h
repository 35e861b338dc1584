/* Writes a recording: each call is one write of whole lines. */
#ifndef PMTOP_RECORD_RECORDER_H
#define PMTOP_RECORD_RECORDER_H

#include "machine/machine.h"
#include "record/setup.h"

struct recorder {
    char *path;
    int fd;
    uint64_t bytes;
    struct setup written;
    struct strbuf text;
};

/* Whether the path may be written; it touches nothing. */
bool recorder_may_open(const char *path, bool force, struct error *err);

/* Writes the header. Close a zeroed recorder after a failure too. */
bool recorder_open(struct recorder *recorder, const char *path, bool force,
                   const struct machine *machine, const struct setup *setup, struct error *err);

/* Writes what has changed in the setup and in the frame's places, then the frame. It allocates
 * only for a change of setup, or a frame that is longer than any before. */
bool recorder_add(struct recorder *recorder, const struct setup *setup, const struct frame *frame,
                  struct error *err);

bool recorder_close(struct recorder *recorder, struct error *err);

#endif
