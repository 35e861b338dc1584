#include "term/widgets/document.h"

#include "base/text.h"

void document_add(struct document *document, const char *label, const char *text, enum style style)
{
    if (text)
        *vec_add(document) = (struct passage){arena_strdup(&document->texts, label),
                                              arena_strdup(&document->texts, text), style};
}

void document_addf(struct document *document, const char *label, enum style style,
                   const char *format, ...)
{
    char *text = mem_print_arguments(format);
    document_add(document, label, text, style);
    free(text);
}

void document_add_gap(struct document *document)
{
    if (document->count && *document->items[document->count - 1].text)
        document_add(document, NULL, "", ROLE_PLAIN);
}

void document_add_heading(struct document *document, const char *text)
{
    document_add_gap(document);
    document_add(document, NULL, text, ROLE_ACCENT | BOLD);
}

static int label_width(const struct document *document, int width)
{
    int widest = 0;
    vec_each(passage, document)
        widest = max_int(widest, passage->label ? columns_of(passage->label) + 2 : 0);
    return min_int(widest, width / 2);
}

static bool has_text_after(const struct document *document, const struct passage *passage)
{
    while (++passage < document->items + document->count) {
        if (*passage->text)
            return true;
    }
    return false;
}

/* Returns the number of lines, and draws those that fall into `area` if there is a canvas. */
static int walk(const struct document *document, struct canvas *canvas, struct rect area,
                int first_line, bool marks_cut)
{
    const int labels = label_width(document, area.width);
    int number = 0;
    vec_each(passage, document) {
        const int indent = passage->label ? labels : 0;
        const char *rest = passage->text;
        do {
            const char *start = rest;
            const size_t length = text_wrap(start, (size_t)max_int(area.width - indent, 1), &rest);
            if (number++ < first_line || !canvas)
                continue;
            struct rect line = rect_take_top(&area, 1);
            const struct rect label = rect_take_left(&line, indent);
            if (passage->label && start == passage->text)
                canvas_text(canvas, (struct rect){label.x, label.y, label.width - 1, label.height},
                            passage->label, ROLE_MUTED);
            if (marks_cut && line.height && !area.height &&
                (*rest || has_text_after(document, passage)))
                canvas_write_start(canvas, line, start, strcspn(start, "\n"), passage->style);
            else
                canvas_write_marked(canvas, &line, start, length, NULL, passage->style);
        } while (*rest);
    }
    return number;
}

int document_height(const struct document *document, int width)
{
    return walk(document, NULL, (struct rect){.width = width}, 0, false);
}

void document_draw(const struct document *document, struct canvas *canvas, struct rect area)
{
    walk(document, canvas, area, 0, true);
}

void document_draw_from(const struct document *document, struct canvas *canvas, struct rect area,
                        int first_line)
{
    walk(document, canvas, area, first_line, false);
}

void document_draw_text(struct canvas *canvas, struct rect *area, const char *text,
                        enum style style)
{
    struct passage passage = {NULL, text, style};
    rect_take_top(area, walk(&(struct document){.items = &passage, .count = text != NULL}, canvas,
                             *area, 0, true));
}

void document_free(struct document *document)
{
    vec_free(document);
    arena_free(&document->texts);
}
