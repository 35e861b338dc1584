/* Restores the terminal where curses cannot be called: in a crash, or when memory runs out. */
#ifndef PMTOP_TERM_TTY_RESCUE_H
#define PMTOP_TERM_TTY_RESCUE_H

#include <termios.h>

/* From the thread that draws, before curses starts. `modes` is copied. */
void rescue_arm(const struct termios *modes);
void rescue_disarm(void);

/* What undoes all that will be sent to the terminal. It is copied. */
void rescue_set_sequence(const char *sequence);

#endif
