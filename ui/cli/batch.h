/* A live session without a screen: how signals end it, and what becomes of its COMMAND. */
#ifndef PMTOP_CLI_BATCH_H
#define PMTOP_CLI_BATCH_H

#include "session/session.h"

/* Begin with a session from session_create(), and a `signal_fd` of -1. */
struct batch {
    struct session *session;
    int signal_fd;
    bool interrupted; /* the COMMAND has been told to end */
    int signal;       /* the latest that told pmtop to end; or 0 */
};

/* Opens `signal_fd`, unless it is open. */
bool batch_take_signals(struct batch *batch, struct error *err);

/* Takes over the signals, and says so if the target is less than the user may expect. */
bool batch_start(struct batch *batch, struct error *err);

/* Lets the COMMAND run, if there is one. Returns 0, or else says why not and gives its status. */
int batch_release_command(struct batch *batch);

/* Call it when `signal_fd` is readable. */
bool batch_should_stop(struct batch *batch);

/* Whether a signal has told pmtop to end, even one that has not been read yet. */
bool batch_is_told_to_end(struct batch *batch);

/* Whether the COMMAND runs on after the end of the processes that were counted, and says so. It
 * should then be left to finish. */
bool batch_outlives_target(struct batch *batch);

/* Waits for the end of the COMMAND, or for a second signal. */
void batch_await_command(struct batch *batch);

/* Returns the COMMAND's exit status. */
int batch_finish(struct batch *batch);

/* Closes the session too. */
void batch_close(struct batch *batch);

#endif
