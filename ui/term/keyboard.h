/* Keys, pastes and mouse reports from the open screen. */
#ifndef PMTOP_TERM_KEYBOARD_H
#define PMTOP_TERM_KEYBOARD_H

#include "term/input.h"

/* For screen_open(). */
void keyboard_prepare(void);

/* False when no input waits. */
bool keyboard_read(struct input *input);

#endif
