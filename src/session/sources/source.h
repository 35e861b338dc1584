/* Where a session's frames come from: live counting (live.h) or a file (replay.h). */
#ifndef PMTOP_SESSION_SOURCES_SOURCE_H
#define PMTOP_SESSION_SOURCES_SOURCE_H

#include "session/results.h"
#include "session/selection_state.h"
#include "session/sources/source_step.h"

enum {
    PROGRAM_NAME_SIZE = 128
};

struct frame_source;

struct source_ops {
    /* With SOURCE_FRAME, `*frame` lasts until the next call. Any wait ends once `stop_fd` (or -1)
     * is readable. */
    enum source_step (*next)(struct frame_source *source, int stop_fd, const struct frame **frame,
                             struct error *err);

    /* Gives the watches that are new in the selection their numbers. */
    void (*apply)(struct frame_source *source);
    void (*close)(struct frame_source *source);
};

/* The first member of each kind of source, which keeps it up to date. */
struct frame_source {
    const struct source_ops *ops;
    const struct machine *machine;
    struct selection selection;
    struct results *results;
    size_t most_frames; /* of history */
    struct target target;
    struct strlist cgroups;          /* behind a recorded target's */
    char program[PROGRAM_NAME_SIZE]; /* the COMMAND, or the one process of -p; else empty */
    uint32_t interval_ms;
    bool ended; /* a live target has, and no more frames will come */
};

/* The source must not move, and the arguments must outlive it. */
void source_init(struct frame_source *source, const struct source_ops *ops,
                 const struct machine *machine, struct catalogs *catalogs, size_t most_frames);
void source_free(struct frame_source *source);

#endif
