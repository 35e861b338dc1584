/* Headings, paragraphs and labelled lines, wrapped to whatever width they are given. */
#ifndef PMTOP_TERM_WIDGETS_DOCUMENT_H
#define PMTOP_TERM_WIDGETS_DOCUMENT_H

#include "base/containers/arena.h"
#include "term/tty/canvas.h"

struct passage {
    const char *label; /* may be NULL */
    const char *text;
    enum style style;
};

/* A zeroed one is empty. */
struct document {
    VEC_OF(struct passage);
    struct arena texts;
};

/* The texts are copied, and a NULL text adds nothing. */
void document_add(struct document *document, const char *label, const char *text, enum style style);
void document_addf(struct document *document, const char *label, enum style style,
                   const char *format, ...) PRINTF_LIKE(4, 5);

/* An empty line, unless the document is empty or ends with one. */
void document_add_gap(struct document *document);
void document_add_heading(struct document *document, const char *text);

int document_height(const struct document *document, int width);

/* The first marks a cut on its last line. The second is for a page that scrolls, and so has none.
 */
void document_draw(const struct document *document, struct canvas *canvas, struct rect area);
void document_draw_from(const struct document *document, struct canvas *canvas, struct rect area,
                        int first_line);

/* document_draw() for one text, or NULL, which takes its lines off the top of `area`. */
void document_draw_text(struct canvas *canvas, struct rect *area, const char *text,
                        enum style style);

void document_free(struct document *document);

#endif
