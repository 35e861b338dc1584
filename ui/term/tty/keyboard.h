/* Keys, pastes and mouse reports from the open screen. */
#ifndef PMTOP_TERM_TTY_KEYBOARD_H
#define PMTOP_TERM_TTY_KEYBOARD_H

#include "term/tty/input.h"

/* For screen_open(). */
void keyboard_prepare(void);

/* False when no input waits. */
bool keyboard_read(struct key_input *input);

#endif
