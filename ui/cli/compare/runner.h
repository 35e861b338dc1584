/* One run of a command that is being compared: its input and output, signals, and its failure. */
#ifndef PMTOP_CLI_COMPARE_RUNNER_H
#define PMTOP_CLI_COMPARE_RUNNER_H

#include "session/session.h"

struct runner {
    int stdio[3]; /* for the commands: /dev/null twice, and a file in memory for their messages */
    int signal_fd, timer_fd, wake_fd;
    int signal; /* that told pmtop to end; or 0 */
};

/* Close it after a failure too. */
bool runner_open(struct runner *runner, struct error *err);
void runner_close(struct runner *runner);

/* Runs a started session to the end of its COMMAND, which is `command` to the user. False when that
 * fails, with the end of what it said, or when `signal` is set. */
bool runner_run(struct runner *runner, struct session *session, const char *command,
                struct error *err);

#endif
