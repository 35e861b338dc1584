/* The picture, drawn in memory. All text is made printable here, and clipped by columns. */
#ifndef PMTOP_TERM_TTY_CANVAS_H
#define PMTOP_TERM_TTY_CANVAS_H

#include "base/containers/vec.h"
#include "term/tty/glyphs.h"
#include "term/tty/rect.h"
#include "term/tty/theme.h"

struct cell {
    uint32_t character; /* 0 in the second column of a wide one */
    uint32_t style;
};

/* What a click means: a key, or else an item of the view. */
struct hotspot {
    struct rect area;
    int key;
    int item;
};

struct canvas {
    int width, height;
    struct cell *cells;
    int first_line,
        end_line; /* nothing is drawn outside these, which canvas_resize() sets to all */
    const struct glyphs *glyphs;
    VEC(struct hotspot) hotspots;
};

void canvas_resize(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);

/* Blanks it and forgets the hotspots. Returns all of it. */
struct rect canvas_clear(struct canvas *canvas);

void canvas_put(struct canvas *canvas, int x, int y, uint32_t character, enum style style);
void canvas_fill(struct canvas *canvas, struct rect area, uint32_t character, enum style style);

/* Gives the area another role, and keeps its characters and flags. A bar keeps its colour too: in
 * the cursor's white it would look like a hole on a light background. */
void canvas_tint(struct canvas *canvas, struct rect area, enum style role);

/* These write on the first line of `line`, and take what they used off its left, or its right. A
 * cut is marked. */
void canvas_write(struct canvas *canvas, struct rect *line, const char *text, enum style style);
void canvas_printf(struct canvas *canvas, struct rect *line, enum style style, const char *format,
                   ...) PRINTF_LIKE(4, 5);
void canvas_write_right(struct canvas *canvas, struct rect *line, const char *text,
                        enum style style);

/* Like canvas_write(), for `length` bytes; those with a mark (`marks` may be NULL) stand out. */
void canvas_write_marked(struct canvas *canvas, struct rect *line, const char *text, size_t length,
                         const bool *marks, enum style style);

/* The first `length` bytes of a text whose rest has no room, and the mark of a cut. */
void canvas_write_start(struct canvas *canvas, struct rect line, const char *text, size_t length,
                        enum style style);

/* For a field whose rest is not needed. */
void canvas_text(struct canvas *canvas, struct rect field, const char *text, enum style style);
void canvas_text_right(struct canvas *canvas, struct rect field, const char *text,
                       enum style style);

/* Wrapped and centred, for a view that has nothing else to show. */
void canvas_message(struct canvas *canvas, struct rect area, const char *text);

/* Draws a border, and returns the inside less a column of padding. */
struct rect canvas_box(struct canvas *canvas, struct rect area, enum style border);

/* Writes into the top or bottom border of a box, with a blank on either side. `edge` is from
 * canvas_top_edge() or canvas_bottom_edge(), and shrinks. */
struct rect canvas_top_edge(struct rect box);
struct rect canvas_bottom_edge(struct rect box);
void canvas_title(struct canvas *canvas, struct rect *edge, const char *text, enum style style);
void canvas_title_right(struct canvas *canvas, struct rect *edge, const char *text,
                        enum style style);

/* As far right as the border is still bare for all of the text; false if it is nowhere. The second
 * is for the bottom border. */
bool canvas_title_in_gap(struct canvas *canvas, struct rect edge, const char *text,
                         enum style style);
bool canvas_footnote(struct canvas *canvas, struct rect box, const char *text);

void canvas_hot_key(struct canvas *canvas, struct rect area, int key);
void canvas_hot_item(struct canvas *canvas, struct rect area, int item);

/* The one drawn last at that point, or NULL. */
const struct hotspot *canvas_hotspot_at(const struct canvas *canvas, int x, int y);

int columns_of(const char *text);

enum {
    SHORT_TEXT_SIZE = 320
};

/* A title or a label from a printf format. It lasts to the end of the enclosing block, and
 * allocates nothing. */
#define TEXT_OF(...) canvas_format((char[SHORT_TEXT_SIZE]){0}, __VA_ARGS__)
const char *canvas_format(char out[static SHORT_TEXT_SIZE], const char *format, ...)
    PRINTF_LIKE(2, 3);

#endif
