/* The COMMAND's output, kept off the screen in a pipe and a buffer. */
#ifndef PMTOP_TERM_APP_OUTPUT_H
#define PMTOP_TERM_APP_OUTPUT_H

#include "base/error.h"
#include "base/strbuf.h"

/* The buffer keeps at least this much of the end. */
enum {
    OUTPUT_KEPT_BYTES = 1024 * 1024
};

struct output {
    int read_fd;     /* -1 once every writer has gone */
    int lifeline_fd; /* closing it lets the relay take over */
    int stdio[3];    /* for the COMMAND; -1 where it shares ours */
    struct strbuf text;
    bool cut; /* the start was dropped */
};

#define OUTPUT_CLOSED                                             \
    {                                                             \
        .read_fd = -1, .lifeline_fd = -1, .stdio = { -1, -1, -1 } \
    }

/* Also starts the relay: a process that sleeps until we let go of the pipe, however that happens,
 * and then copies it to standard output for as long as it has a writer. Without a reader, the
 * COMMAND would die of SIGPIPE. Call this before any thread is started or file is opened, and
 * before we become a subreaper: the relay must be no child of ours, or it would pass for the
 * COMMAND's. */
bool output_open(struct output *output, struct error *err);

/* Closes our copies of the COMMAND's descriptors, once it has its own. */
void output_hand_over(struct output *output);

/* Takes what waits, up to a bound, so that a flood cannot hold the screen up. */
void output_read(struct output *output);

/* Prints what is kept and leaves the rest to the relay, without allocating. */
void output_abandon(struct output *output);

void output_close(struct output *output);

#endif
