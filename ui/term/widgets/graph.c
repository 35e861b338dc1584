#include "term/widgets/graph.h"

#include <math.h>

enum {
    TALL_GRAPH = 2
};

double trace_peak(const struct trace *trace)
{
    double peak = 0;
    for (int age = 0; age < trace->count; age++)
        peak = trace->numbers[age] > peak ? trace->numbers[age] : peak;
    return peak;
}

const char *trace_name_peak(char out[static FIGURE_SIZE], const struct trace *trace,
                            const struct glyphs *glyphs, const struct watch *watch)
{
    const double peak = trace_peak(trace);
    bool has_value = false;
    for (int age = 0; age < trace->count; age++) {
        if (trace->numbers[age] >= peak)
            return figure_marked(out, glyphs, watch, peak, trace->states[age]);
        has_value |= !isnan(trace->numbers[age]);
    }
    return has_value ? figure_plain(out, watch, peak) : NULL;
}

/* How many of `steps` a number fills: at least one unless it is zero or less. */
static int steps_filled(double number, double top, int steps)
{
    if (!(number > 0 && top > 0))
        return 0;
    return number >= top ? steps : max_int((int)(number / top * steps + 0.5), 1);
}

static void draw_column(struct canvas *canvas, int x, int y, int steps, const uint32_t *fill,
                        enum style style)
{
    for (; steps > 0; y--, steps -= GRAPH_STEPS)
        canvas_put(canvas, x, y, fill[min_int(steps, GRAPH_STEPS) - 1], style);
}

static void mark_unsure(struct canvas *canvas, int x, int bottom, int steps, bool tall,
                        enum style style)
{
    const bool can_dot = !tall && canvas->glyphs == &unicode_glyphs;
    const int last = max_int(steps, 1) - 1;
    canvas_put(canvas, x, bottom - last / GRAPH_STEPS, can_dot ? canvas->glyphs->dotted[last] : '?',
               style);
}

void graph_draw(struct canvas *canvas, struct rect area, const struct trace *trace, double top,
                enum style style)
{
    /* A tall slab of solid colour would drown the text. The top stays free, so that graphs above
     * one another do not run together. */
    const bool tall = area.height >= TALL_GRAPH;
    const uint32_t *fill = tall ? canvas->glyphs->dotted : canvas->glyphs->rising;
    const int bottom = area.y + area.height - 1, most = area.height * GRAPH_STEPS - 1 - tall;
    /* With the blanks in the same colour, the terminal is sent far fewer changes of it. */
    canvas_fill(canvas, area, ' ', style);
    for (int age = 0; area.height > 0 && age < min_int(trace->count, area.width); age++) {
        const int x = area.x + area.width - 1 - age;
        const int steps = steps_filled(trace->numbers[age], top, most);
        if (steps)
            draw_column(canvas, x, bottom, steps, fill, style);
        else if (!isnan(trace->numbers[age]))
            canvas_put(canvas, x, bottom, fill[0], ROLE_BORDER);
        if (!isnan(trace->numbers[age]) && trace->states[age] > STATE_ESTIMATED)
            mark_unsure(canvas, x, bottom, steps, tall, style);
    }
}

void graph_draw_bar(struct canvas *canvas, struct rect line, double share, enum style style)
{
    int left =
        line.width > 0 && line.height > 0 ? steps_filled(share, 1, line.width * GRAPH_STEPS) : 0;
    for (int x = line.x; left > 0; x++, left -= GRAPH_STEPS)
        canvas_put(canvas, x, line.y, canvas->glyphs->growing[min_int(left, GRAPH_STEPS) - 1],
                   style);
}
