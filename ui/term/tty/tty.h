/* The way from curses to the terminal. Curses waits until the terminal has taken each picture, and
 * flow control or a slow link can make that long. So it writes into memory, and a spool sends that
 * on. */
#ifndef PMTOP_TERM_TTY_TTY_H
#define PMTOP_TERM_TTY_TTY_H

#include <stdio.h>

#include "base/error.h"
#include "base/files/spool.h"

/* The stream for newterm(). It leads to the terminal, so that curses can set its modes, until
 * tty_divert(). NULL on failure. */
FILE *tty_open(struct error *err);
void tty_divert(void);

/* Gives up what the terminal has not taken. */
void tty_close(void);

/* Sends what curses has written since the last call. */
void tty_flush(void);

/* The same, and then this text. */
void tty_send(const char *text);

/* False while the terminal has not taken all that was sent. */
bool tty_is_ready(void);

struct spool *tty_spool(void);

#endif
