/* One line of text that the user types. A zeroed one is empty. */
#ifndef PMTOP_TERM_WIDGETS_EDITOR_H
#define PMTOP_TERM_WIDGETS_EDITOR_H

#include "term/tty/canvas.h"
#include "term/tty/input.h"

enum {
    EDITOR_SIZE = 1024
};

struct editor {
    char text[EDITOR_SIZE];
    size_t caret;
    bool suggested; /* typing replaces the text, until it has been edited */
};

void editor_set(struct editor *editor, const char *text);
void editor_suggest(struct editor *editor, const char *text);

/* False for a key that does not edit. Text past the limit is dropped. */
bool editor_take(struct editor *editor, const struct key_input *input);

/* Scrolled so that the caret shows. */
void editor_draw(const struct editor *editor, struct canvas *canvas, struct rect line);

#endif
