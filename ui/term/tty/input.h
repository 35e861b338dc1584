/* What the user did, free of curses. */
#ifndef PMTOP_TERM_TTY_INPUT_H
#define PMTOP_TERM_TTY_INPUT_H

#include <stdbool.h>

#define CONTROL(letter) ((letter) - 'a' + 1)

/* A key is a Unicode character, or one of these. */
enum key {
    K_TAB = '\t',
    K_ENTER = '\n',
    K_ESCAPE = 27,
    K_BACKSPACE = 127,
    K_UP = 0x110000,
    K_DOWN,
    K_LEFT,
    K_RIGHT,
    K_PAGE_UP,
    K_PAGE_DOWN,
    K_HOME,
    K_END,
    K_DELETE,
    K_BACK_TAB,
    K_F1,
    K_F10,
    K_WHEEL_UP,
    K_WHEEL_DOWN,
    K_CLICK,
    K_OTHER,
};

struct key_input {
    int key;
    int x, y;    /* of a click */
    bool pasted; /* text, never a command */
};

#endif
