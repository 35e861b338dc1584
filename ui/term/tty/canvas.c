#include "term/tty/canvas.h"

#include <stdio.h>

#include "base/text.h"

int columns_of(const char *text)
{
    return (int)text_width(text);
}

const char *canvas_format(char out[static SHORT_TEXT_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out, SHORT_TEXT_SIZE, format, arguments);
    va_end(arguments);
    return out;
}

void canvas_resize(struct canvas *canvas, int width, int height)
{
    free(canvas->cells);
    canvas->width = width;
    canvas->height = canvas->end_line = height;
    canvas->first_line = 0;
    canvas->cells = mem_array((size_t)width * (size_t)height, sizeof(*canvas->cells));
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    vec_free(&canvas->hotspots);
}

struct rect canvas_clear(struct canvas *canvas)
{
    for (int i = 0; i < canvas->width * canvas->height; i++)
        canvas->cells[i] = (struct cell){' ', ROLE_PLAIN};
    canvas->hotspots.count = 0;
    return (struct rect){0, 0, canvas->width, canvas->height};
}

static struct cell *cell_at(const struct canvas *canvas, int x, int y)
{
    const bool inside =
        x >= 0 && x < canvas->width && y >= canvas->first_line && y < canvas->end_line;
    return inside ? &canvas->cells[y * canvas->width + x] : NULL;
}

void canvas_put(struct canvas *canvas, int x, int y, uint32_t character, enum style style)
{
    struct cell *cell = cell_at(canvas, x, y);
    if (!cell)
        return;
    /* Half of a wide character cannot stay. */
    if (character && !cell->character && x > 0)
        cell[-1].character = ' ';
    if (x + 1 < canvas->width && !cell[1].character)
        cell[1].character = ' ';
    *cell = (struct cell){character, style};
}

void canvas_fill(struct canvas *canvas, struct rect area, uint32_t character, enum style style)
{
    const int left = max_int(area.x, 0), right = min_int(area.x + area.width, canvas->width) - 1;
    for (int y = area.y; left <= right && y < area.y + area.height; y++) {
        /* Only the ends can split a wide character. */
        canvas_put(canvas, left, y, character, style);
        canvas_put(canvas, right, y, character, style);
        struct cell *line = cell_at(canvas, 0, y);
        for (int x = left; line && x < right; x++)
            line[x] = (struct cell){character, style};
    }
}

void canvas_tint(struct canvas *canvas, struct rect area, enum style role)
{
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            struct cell *cell = cell_at(canvas, x, y);
            if (cell && (cell->character < U'█' || cell->character > U'▏'))
                cell->style = (cell->style & ~(uint32_t)ROLE_MASK) | role;
        }
    }
}

static void mark_cut(struct canvas *canvas, struct rect *line, int start, enum style style)
{
    if (line->width || line->x > start)
        canvas_put(canvas, line->width ? line->x : line->x - 1, line->y, canvas->glyphs->cut,
                   style);
    rect_take_left(line, line->width);
}

void canvas_write_marked(struct canvas *canvas, struct rect *line, const char *text, size_t length,
                         const bool *marks, enum style style)
{
    const int start = line->x;
    for (const char *at = text; line->height > 0 && at < text + length;) {
        const enum style own = marks && marks[at - text] ? ROLE_MATCH | BOLD | UNDERLINED : style;
        uint32_t character = text_next_printable(&at);
        if (character > '~' && canvas->glyphs == &ascii_glyphs)
            character = '?';
        const int width = text_char_width(character);
        if (width > line->width) {
            mark_cut(canvas, line, start, style);
            return;
        }
        for (int i = 0; i < width; i++)
            canvas_put(canvas, line->x + i, line->y, i ? 0 : character, own);
        rect_take_left(line, width);
    }
}

void canvas_write_start(struct canvas *canvas, struct rect line, const char *text, size_t length,
                        enum style style)
{
    const int start = line.x;
    canvas_write_marked(canvas, &line, text, length, NULL, style);
    mark_cut(canvas, &line, start, style);
}

void canvas_write(struct canvas *canvas, struct rect *line, const char *text, enum style style)
{
    canvas_write_marked(canvas, line, text, strlen(text), NULL, style);
}

void canvas_printf(struct canvas *canvas, struct rect *line, enum style style, const char *format,
                   ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    canvas_write(canvas, line, text, style);
}

void canvas_write_right(struct canvas *canvas, struct rect *line, const char *text,
                        enum style style)
{
    canvas_text(canvas, rect_take_right(line, columns_of(text)), text, style);
}

void canvas_text(struct canvas *canvas, struct rect field, const char *text, enum style style)
{
    canvas_write(canvas, &field, text, style);
}

void canvas_text_right(struct canvas *canvas, struct rect field, const char *text, enum style style)
{
    canvas_write_right(canvas, &field, text, style);
}

void canvas_message(struct canvas *canvas, struct rect area, const char *text)
{
    enum {
        WIDEST = 72
    };
    const size_t width = (size_t)clamp_int(area.width - 2, 1, WIDEST);
    int lines = 0;
    for (const char *rest = text; *rest; lines++)
        text_wrap(rest, width, &rest);
    rect_take_top(&area, (area.height - lines) / 2);
    while (*text && area.height) {
        const char *start = text;
        const size_t length = text_wrap(start, width, &text);
        struct rect line = rect_take_top(&area, 1);
        rect_take_left(&line, (line.width - (int)length) / 2);
        if (*text && !area.height)
            canvas_write_start(canvas, line, start, length, ROLE_MUTED);
        else
            canvas_write_marked(canvas, &line, start, length, NULL, ROLE_MUTED);
    }
}

struct rect canvas_box(struct canvas *canvas, struct rect area, enum style border)
{
    const struct glyphs *glyphs = canvas->glyphs;
    const int right = area.x + area.width - 1, bottom = area.y + area.height - 1;
    if (area.width >= 2 && area.height >= 2) {
        canvas_fill(canvas, (struct rect){area.x, area.y, area.width, 1}, glyphs->across, border);
        canvas_fill(canvas, (struct rect){area.x, bottom, area.width, 1}, glyphs->across, border);
        canvas_fill(canvas, (struct rect){area.x, area.y, 1, area.height}, glyphs->down, border);
        canvas_fill(canvas, (struct rect){right, area.y, 1, area.height}, glyphs->down, border);
        canvas_put(canvas, area.x, area.y, glyphs->top_left, border);
        canvas_put(canvas, right, area.y, glyphs->top_right, border);
        canvas_put(canvas, area.x, bottom, glyphs->bottom_left, border);
        canvas_put(canvas, right, bottom, glyphs->bottom_right, border);
    }
    return rect_inset(area, 2, 1);
}

struct rect canvas_top_edge(struct rect box)
{
    return rect_inset(rect_take_top(&box, 1), 1, 0);
}

struct rect canvas_bottom_edge(struct rect box)
{
    return rect_inset(rect_take_bottom(&box, 1), 1, 0);
}

static void write_padded(struct canvas *canvas, struct rect field, const char *text,
                         enum style style)
{
    if (field.width < 4)
        return;
    canvas_fill(canvas, field, ' ', style);
    canvas_text(canvas, rect_inset(field, 1, 0), text, style);
}

void canvas_title(struct canvas *canvas, struct rect *edge, const char *text, enum style style)
{
    if (*text)
        write_padded(canvas, rect_take_left(edge, max_int(columns_of(text), 2) + 2), text, style);
}

void canvas_title_right(struct canvas *canvas, struct rect *edge, const char *text,
                        enum style style)
{
    if (*text)
        write_padded(canvas, rect_take_right(edge, max_int(columns_of(text), 2) + 2), text, style);
}

bool canvas_title_in_gap(struct canvas *canvas, struct rect edge, const char *text,
                         enum style style)
{
    const int width = max_int(columns_of(text), 2) + 2;
    for (int x = edge.x + edge.width, gap = 0; x-- > edge.x;) {
        const struct cell *cell = cell_at(canvas, x, edge.y);
        gap = cell && cell->character == canvas->glyphs->across ? gap + 1 : 0;
        if (gap == width) {
            canvas_title(canvas, &(struct rect){x, edge.y, width, edge.height}, text, style);
            return true;
        }
    }
    return false;
}

bool canvas_footnote(struct canvas *canvas, struct rect box, const char *text)
{
    return canvas_title_in_gap(canvas, canvas_bottom_edge(box), text, ROLE_MUTED);
}

void canvas_hot_key(struct canvas *canvas, struct rect area, int key)
{
    *vec_add(&canvas->hotspots) = (struct hotspot){.area = area, .key = key};
}

void canvas_hot_item(struct canvas *canvas, struct rect area, int item)
{
    *vec_add(&canvas->hotspots) = (struct hotspot){.area = area, .item = item};
}

const struct hotspot *canvas_hotspot_at(const struct canvas *canvas, int x, int y)
{
    for (size_t i = canvas->hotspots.count; i-- > 0;) {
        if (rect_has(canvas->hotspots.items[i].area, x, y))
            return &canvas->hotspots.items[i];
    }
    return NULL;
}
