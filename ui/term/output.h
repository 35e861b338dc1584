/* The COMMAND's output, kept off the screen in a pipe and a buffer. */
#ifndef PMTOP_TERM_OUTPUT_H
#define PMTOP_TERM_OUTPUT_H

#include "base/error.h"
#include "base/strbuf.h"

/* The buffer keeps at least this much of the end. */
enum {
    OUTPUT_KEPT_BYTES = 1024 * 1024
};

struct output {
    int read_fd;  /* -1 once every writer has gone */
    int stdio[3]; /* for the COMMAND; -1 where it shares ours */
    struct strbuf text;
    bool cut; /* the start was dropped */
};

bool output_open(struct output *output, struct error *err);

/* Closes our copies of the COMMAND's descriptors, once it has its own. */
void output_hand_over(struct output *output);

/* Takes what waits, up to a bound, so that a flood cannot hold the screen up. */
void output_read(struct output *output);

void output_close(struct output *output);

#endif
