/* Signals as a descriptor to poll. Open it before any thread is started, so that all block them. */
#ifndef PMTOP_CLI_SIGNALS_H
#define PMTOP_CLI_SIGNALS_H

#include "base/error.h"
#include "base/files/spool.h"

enum {
    EXIT_SIGNALLED = 128 /* plus the signal's number, as a shell has it */
};

/* A signalfd for the signals that end a program and for SIGCHLD; a hangup is left alone under
 * nohup. -1 on failure. */
int signals_open_for_batch(struct error *err);

/* The same, with every hangup and with resizing, suspending and continuing. */
int signals_open_for_terminal(struct error *err);

/* Reads signals until one is to be passed on to a running command, and returns that; 0 when no more
 * wait. `*latest` keeps the last that told pmtop to end. The first is passed on as it is, unless
 * the terminal has sent it to the command too, and a second as SIGKILL. One hangup may come twice,
 * so that is no second. */
int signals_next_for_command(int signal_fd, int *latest);

/* Waits until the reader has taken all; takes NULL. Once pmtop has been told to end, all such waits
 * together take little more than half a second. */
void signals_drain(struct spool *spool);

/* Notes that a signal which told pmtop to end has been read from the descriptor. */
void signals_hurry(void);

#endif
