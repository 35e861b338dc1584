#include "term/widgets/catalog/entry_row.h"

#include "term/app/watching.h"
#include "term/widgets/about.h"
#include "term/widgets/graph.h"
#include "term/widgets/window.h"

enum {
    MARK_WIDTH = 4,
    MARKED_BYTES = 1024,
    TOTAL_WIDTH = 13,
    WIDEST_SPARKLINE = 40,
    NARROWEST_WORDS = 12
};

int entry_row_name_width(const struct entry *entry)
{
    return MARK_WIDTH + columns_of(entry->definition.name) +
           (entry->core_type ? columns_of(figure_core_type(entry->core_type)) + 1 : 0);
}

static void write_matched(struct canvas *canvas, struct rect *field, const char *text,
                          enum search_text kind, enum style style, const struct search *search)
{
    bool marks[MARKED_BYTES] = {false};
    if (!text)
        return;
    const size_t length = strnlen(text, MARKED_BYTES);
    if (search)
        search_mark(search, text, kind, marks, length);
    canvas_write_marked(canvas, field, text, length, marks, style);
}

static void draw_total(struct app *app, struct rect line, const struct watch *watch)
{
    struct evaluator evaluator;
    results_bind(app->results, &evaluator, watch);
    const struct aggr_group *all = results_all(app->results);
    const struct value value = app_value(app, &evaluator, all);
    char text[FIGURE_SIZE];
    figure_long(text, app->canvas.glyphs, watch, value, app->figures);
    canvas_text_right(&app->canvas,
                      rect_take_right(&line, max_int(TOTAL_WIDTH, columns_of(text) + 1)), text,
                      figure_style(value) | BOLD);

    struct trace trace;
    line = rect_take_right(&line, WIDEST_SPARKLINE);
    trace_read(&trace, app, &evaluator, all, line.width);
    graph_draw(&app->canvas, line, &trace, trace_peak(&trace), ROLE_GOOD);
}

void entry_row_draw_mark(struct canvas *canvas, struct rect *line, bool watched, bool counts)
{
    if (watched)
        canvas_write(canvas, line, "[x] ", ROLE_GOOD | BOLD);
    else
        canvas_write(canvas, line, counts ? "[ ] " : "[-] ", ROLE_MUTED);
}

void entry_row_draw(struct app *app, struct rect line, const struct entry *entry,
                    struct entry_columns columns, const struct search *search)
{
    struct canvas *canvas = &app->canvas;
    const struct definition *definition = &entry->definition;
    const struct watch *watch = watching_find(app, entry);
    const enum state state = about_state(app, entry);
    const bool counts = state == STATE_AVAILABLE;

    struct rect name = rect_take_left(&line, columns.name_width);
    entry_row_draw_mark(canvas, &name, watch != NULL, counts);
    if (entry->core_type)
        canvas_printf(canvas, &name, ROLE_ACCENT, "%s ", figure_core_type(entry->core_type));
    write_matched(canvas, &name, definition->name, SEARCH_NAME, watch ? BOLD : ROLE_PLAIN, search);
    rect_take_left(&line, 2);
    if (columns.topic_width) {
        canvas_text(canvas, rect_take_left(&line, columns.topic_width),
                    definition->topic ? definition->topic : "", ROLE_MUTED);
        rect_take_left(&line, 2);
    }
    if (watch && watch->state == STATE_AVAILABLE && app_has_numbers(app)) {
        draw_total(app, line, watch);
        return;
    }
    if (!counts || definition->deprecated) {
        canvas_write_right(canvas, &line,
                           counts        ? "deprecated"
                           : app->replay ? "not recorded"
                                         : state_label(state),
                           ROLE_WARN);
        rect_take_right(&line, 2);
    }
    if (line.width >= NARROWEST_WORDS)
        write_matched(canvas, &line, definition->description, SEARCH_PROSE, ROLE_MUTED, search);
}
