/* The event loop: it sleeps in poll() until there is a key, a signal, a frame or output. */
#ifndef PMTOP_TERM_APP_LOOP_H
#define PMTOP_TERM_APP_LOOP_H

#include "term/app/app.h"

struct loop_options {
    int signal_fd;
    uint64_t frame_limit; /* quit after this many; 0 for no limit */
    bool hurry_first;     /* the first interval is a short one, so that numbers come at once */
};

/* Runs until the user quits, with the screen open. Returns 0, or the signal that ended it.
 * When the terminal hangs up, a COMMAND is still counted and recorded to its end. */
int loop_run(struct app *app, const struct loop_options *options);

#endif
