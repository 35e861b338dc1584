/* The terminal. Only this and keyboard.h call curses, and only from the main thread. */
#ifndef PMTOP_TERM_TTY_SCREEN_H
#define PMTOP_TERM_TTY_SCREEN_H

#include "base/error.h"
#include "base/files/spool.h"
#include "term/tty/canvas.h"

/* Whether standard input and output are a terminal that can be drawn on. */
bool screen_check(struct error *err);

/* From here until screen_close(), a crash or running out of memory restores the terminal too. */
bool screen_open(bool with_mouse, struct error *err);

/* Sends what undoes the screen, and returns the spool to wait on before screen_close(), which gives
 * up what the terminal has not taken. NULL when the screen is not open. */
struct spool *screen_leave(void);
void screen_close(void);

/* Whether the locale and the terminal have the block and line characters. */
bool screen_has_unicode(void);

bool screen_has_colour(void);
void screen_set_theme(enum theme_choice theme);

/* Gives the canvas the terminal's present size; the next picture is sent whole. */
void screen_fit(struct canvas *canvas);

/* Sends what differs from the last picture: nothing if that is nothing, or without
 * tty_is_ready(). It never waits for the terminal. */
void screen_show(const struct canvas *canvas);

/* Gives the terminal back and stops the process. Returns when it is continued, for
 * screen_resume() or screen_close(). */
void screen_suspend(void);

/* Takes the terminal again, after the process was stopped. */
void screen_resume(void);

#endif
