/* What enables, disables and ends counting from outside: -D, --timeout, and the commands that
 * another program sends through --control. */
#ifndef PMTOP_CLI_STAT_CONTROL_H
#define PMTOP_CLI_STAT_CONTROL_H

#include "cli/options/options.h"

enum {
    CONTROL_LINE_SIZE = 256
};

struct control {
    const struct stat_options *options;
    int wake_fd; /* readable when control_next() may have something, or a signal waits */
    int timer_fd;
    int command_fd, ack_fd; /* or -1 */
    bool is_delaying;
    char input[CONTROL_LINE_SIZE]; /* what has been read and not yet taken */
    size_t input_length;
    bool has_refused; /* a command, and said so */
};

/* Close it after a failure too. */
bool control_open(struct control *control, const struct stat_options *options, struct error *err);
void control_close(struct control *control);

/* Once, before the first run. */
bool control_watch_signals(struct control *control, int signal_fd, struct error *err);

/* As each run begins: starts the delay, or else the timeout. */
void control_start(struct control *control);

enum control_step {
    CONTROL_NOTHING,
    CONTROL_END_DELAY,
    CONTROL_TIME_OUT,
    CONTROL_ENABLE, /* these two wait for control_acknowledge() */
    CONTROL_DISABLE,
};

/* It never waits. */
enum control_step control_next(struct control *control);
void control_acknowledge(const struct control *control);

#endif
