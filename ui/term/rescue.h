/* Restores the terminal where curses cannot be called: in a crash, or when memory runs out. */
#ifndef PMTOP_TERM_RESCUE_H
#define PMTOP_TERM_RESCUE_H

#include <termios.h>

/* `sequence` undoes all that was sent to the terminal. Both are copied. */
void rescue_arm(const struct termios *modes, const char *sequence);
void rescue_disarm(void);

#endif
