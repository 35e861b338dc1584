/* Signals as a descriptor to poll. Open it before any thread is started, so that all block them. */
#ifndef PMTOP_CLI_SIGNALS_H
#define PMTOP_CLI_SIGNALS_H

#include "base/error.h"

/* A signalfd for the signals that end a program and for SIGCHLD; a hangup is left alone under
 * nohup. -1 on failure. */
int signals_open_for_batch(struct error *err);

/* The same, with every hangup and with resizing, suspending and continuing. */
int signals_open_for_terminal(struct error *err);

#endif
