/* Roles, and the colours that each theme gives them. The background is always the user's own. */
#ifndef PMTOP_TERM_TTY_THEME_H
#define PMTOP_TERM_TTY_THEME_H

#include <stdbool.h>

#include "config/settings.h"

enum {
    SERIES_COLOURS = 6,
    FLAME_USER_SHADES = 4,
};

/* A style is one role with any of the flags. */
enum style {
    ROLE_PLAIN,
    ROLE_MUTED,
    ROLE_BORDER,
    ROLE_ACCENT,
    ROLE_GOOD,
    ROLE_WARN,
    ROLE_BAD,
    ROLE_MATCH,
    ROLE_CURSOR,                 /* the row under the cursor */
    ROLE_BADGE,                  /* the name of the program, the open view */
    ROLE_ALERT,                  /* a badge that must be noticed */
    ROLE_HEAT,                   /* and the three after it, from low to high */
    ROLE_SERIES = ROLE_HEAT + 4, /* one for each pane in turn */

    /* The frames of a flame graph. The C library and the kernel have two shades each. */
    ROLE_FLAME_USER = ROLE_SERIES + SERIES_COLOURS,
    ROLE_FLAME_LIBC = ROLE_FLAME_USER + FLAME_USER_SHADES,
    ROLE_FLAME_KERNEL = ROLE_FLAME_LIBC + 2,
    ROLE_FLAME_PLAIN = ROLE_FLAME_KERNEL + 2,
    ROLE_COUNT,

    ROLE_MASK = 0x3F,
    BOLD = 0x40,
    UNDERLINED = 0x80,
};

struct look {
    short foreground, background; /* -1 for the terminal's own */
    bool bold, dim, reverse;
};

/* `colours` is how many the terminal has. */
struct look theme_look(enum theme_choice theme, enum style role, int colours);

const char *theme_title(enum theme_choice theme);

#endif
