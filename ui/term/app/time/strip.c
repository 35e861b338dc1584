#include "term/app/time/strip.h"

#include <stdio.h>

#include "term/widgets/graph.h"
#include "term/widgets/pane.h"

enum {
    LINES = 2,
    LEAST_ROOM = 11,
    WIDE = 70,
    NAME_WIDTH = 17
};

const struct watch *strip_find_row(const struct app *app, struct timeline_row *row)
{
    const struct watch *watch = pane_watch(app, pane_watch(app, app->pane) ? app->pane : 0);
    return watch && timeline_find_row(session_timeline(app->session), app->results, watch,
                                      results_all(app->results), row)
               ? watch
               : NULL;
}

uint64_t strip_position(const struct app *app)
{
    return app->time.has_mark ? app->time.mark : results_shown_frame(app->results);
}

static uint64_t bucket_count(const struct timeline *timeline)
{
    const struct frame_range frames = timeline_frames(timeline);
    return (frames.end - frames.first + timeline_bucket_size(timeline) - 1) /
           timeline_bucket_size(timeline);
}

/* Where there are fewer buckets than cells, each fills several. */
static struct frame_range frames_of(const struct timeline *timeline, int cell, int cells)
{
    const uint64_t first = (uint64_t)cell * bucket_count(timeline) / (uint64_t)cells;
    const uint64_t end = (uint64_t)(cell + 1) * bucket_count(timeline) / (uint64_t)cells;
    const uint64_t origin = timeline_frames(timeline).first, size = timeline_bucket_size(timeline);
    return (struct frame_range){origin + first * size,
                                origin + (end > first ? end : first + 1) * size};
}

static int cell_of(const struct timeline *timeline, uint64_t frame, int cells)
{
    const uint64_t bucket =
        (frame - timeline_frames(timeline).first) / timeline_bucket_size(timeline);
    const uint64_t count = bucket_count(timeline), width = (uint64_t)cells;
    return (int)(count < width ? (2 * bucket + 1) * width / (2 * count)
                               : ((bucket + 1) * width - 1) / count);
}

bool strip_frame_at(const struct app *app, int x, int y, uint64_t *frame)
{
    const struct rect cells = app->time.strip;
    struct timeline_row row;
    if (!rect_has(cells, x, y) || !strip_find_row(app, &row))
        return false;
    const struct frame_range frames = frames_of(row.timeline, x - cells.x, cells.width);
    struct stretch stretch = {0};
    timeline_read(&row, frames, &stretch);
    *frame =
        isnan(stretch_peak(&stretch)) ? frames.first : timeline_peak_frame(row.timeline, &stretch);
    return true;
}

/* The time of day, or else the time from the start. */
static const char *name_time(char out[static FIGURE_SIZE], const struct timeline *timeline,
                             const struct moment *moment)
{
    const struct frame_range frames = timeline_frames(timeline);
    const enum time_style style =
        figure_time_style(timeline_bucket(timeline, frames.first)->first.wall_ns,
                          timeline_bucket(timeline, frames.end - 1)->last.wall_ns);
    return moment->wall_ns ? time_of_day_text(out, moment->wall_ns, style)
                           : figure_duration(out, moment->time_ns);
}

static void draw_ends(struct app *app, struct rect *area, const struct timeline *timeline)
{
    const struct frame_range frames = timeline_frames(timeline);
    char first[FIGURE_SIZE], last[FIGURE_SIZE];
    name_time(first, timeline, &timeline_bucket(timeline, frames.first)->first);
    name_time(last, timeline, &timeline_bucket(timeline, frames.end - 1)->last);
    const char *ends = TEXT_OF("%s to %s", first, last);
    struct rect field = rect_take_right(area, columns_of(ends) + 1);
    canvas_text_right(&app->canvas, rect_take_top(&field, 1), ends, ROLE_MUTED);

    const size_t firings = timeline_firing_count(timeline);
    char text[FIGURE_SIZE] = "m peak  n next";
    if (app->replay && replay_status(app->replay).is_reading)
        snprintf(text, sizeof(text), "reading, %d%%",
                 (int)(100 * replay_status(app->replay).share_read));
    else if (firings || session_trigger(app->session))
        snprintf(text, sizeof(text), "%s %zu firing%s", app->canvas.glyphs->flag, firings,
                 firings == 1 ? "" : "s");
    canvas_text_right(&app->canvas, field, text, firings ? ROLE_WARN : ROLE_MUTED);
}

static void draw_marks(struct app *app, struct rect line, const struct timeline *timeline)
{
    const struct frame_range frames = timeline_frames(timeline);
    for (uint64_t frame = frames.first; frame < frames.end;
         frame += timeline_bucket_size(timeline)) {
        if (timeline_bucket(timeline, frame)->has_break)
            canvas_put(&app->canvas, line.x + cell_of(timeline, frame, line.width), line.y,
                       app->canvas.glyphs->down, ROLE_MUTED);
    }
    for (uint64_t frame = frames.first; timeline_find_firing(timeline, frame, false, &frame);
         frame = (frame | (timeline_bucket_size(timeline) - 1)) + 1)
        canvas_text(&app->canvas,
                    (struct rect){line.x + cell_of(timeline, frame, line.width), line.y, 1, 1},
                    app->canvas.glyphs->flag, ROLE_WARN);
}

static bool is_blank(const struct canvas *canvas, struct rect line, int start, int width)
{
    for (int x = start; x < start + width; x++) {
        if (x < 0 || x >= line.width ||
            canvas->cells[line.y * canvas->width + line.x + x].character != ' ')
            return false;
    }
    return true;
}

/* The time goes on a side where it hides no mark, if there is one. */
static void draw_position(struct app *app, struct rect line, const struct timeline *timeline)
{
    const struct frame_range frames = timeline_frames(timeline);
    const uint64_t frame = strip_position(app);
    if (frame < frames.first || frame >= frames.end)
        return;
    char time[FIGURE_SIZE];
    name_time(time, timeline,
              app->time.has_mark ? &timeline_bucket(timeline, frame)->first
                                 : history_moment(results_shown_history(app->results), frame));
    uint64_t firing = 0;
    const bool has_fired = timeline_find_firing(timeline, frame, false, &firing) && firing == frame;
    const int cell = cell_of(timeline, frame, line.width), width = columns_of(time) + 1;
    canvas_text(&app->canvas, (struct rect){line.x + cell, line.y, 1, 1}, app->canvas.glyphs->up,
                (has_fired ? ROLE_WARN : ROLE_ACCENT) | BOLD);
    const int start = is_blank(&app->canvas, line, cell + 2, width - 1) ? cell + 2 : cell - width;
    if (is_blank(&app->canvas, line, start, width - 1))
        canvas_text(&app->canvas, (struct rect){line.x + start, line.y, width, 1}, time,
                    ROLE_ACCENT);
}

static bool is_wanted(const struct app *app)
{
    const bool has_numbers = app->view == VIEW_LIVE || app->view == VIEW_ZOOM ||
                             app->view == VIEW_TOPDOWN || app->view == VIEW_PROCESSES;
    if (app->replay)
        return has_numbers && replay_status(app->replay).frame_count > 1;
    return has_numbers && (app->time.is_searching || app->time.shift ||
                           results_show_the_past(app->results) || session_trigger(app->session));
}

void strip_draw(struct app *app, struct rect *area)
{
    app->time.strip = (struct rect){0};
    if (!is_wanted(app) || area->height < LEAST_ROOM)
        return;
    struct rect lines = rect_inset(rect_take_bottom(area, LINES), 1, 0);
    struct timeline_row row;
    const struct watch *watch = strip_find_row(app, &row);
    if (!watch)
        return;
    char name[TITLE_SIZE], peak[FIGURE_SIZE], unit[UNITS_LABEL_SIZE];
    figure_title(name, sizeof(name), watch);
    const bool is_wide = lines.width >= WIDE;
    struct rect label = rect_take_left(&lines, is_wide ? NAME_WIDTH : 0);
    if (is_wide)
        draw_ends(app, &lines, row.timeline);
    const double share = app->replay ? replay_status(app->replay).share_read : 1;
    const int room = min_int(lines.width, HISTORY_MOST_FRAMES);
    canvas_fill(&app->canvas, (struct rect){lines.x, lines.y, room, 1}, app->canvas.glyphs->track,
                ROLE_BORDER);
    lines.width = clamp_int((int)(room * share), 1, room);
    app->time.strip = lines;

    struct trace trace;
    trace.count = lines.width;
    for (int cell = 0; cell < lines.width; cell++) {
        struct stretch stretch;
        memset(&stretch, 0, stretch_size(watch));
        timeline_read(&row, frames_of(row.timeline, cell, lines.width), &stretch);
        trace.numbers[lines.width - 1 - cell] = stretch_peak(&stretch);
        trace.states[lines.width - 1 - cell] = stretch.peak_state;
    }
    const enum style colour = pane_colour(pane_watch(app, app->pane) ? app->pane : 0);
    graph_draw(&app->canvas, rect_take_top(&lines, 1), &trace, trace_peak(&trace), colour);
    draw_marks(app, lines, row.timeline);
    draw_position(app, lines, row.timeline);

    rect_take_right(&label, 1);
    canvas_text(&app->canvas, rect_take_top(&label, 1), name, colour | BOLD);
    if (trace_name_peak(peak, &trace, app->canvas.glyphs, watch))
        canvas_printf(&app->canvas, &label, ROLE_MUTED, "peak %s%s", peak,
                      watch_is_count(watch) ? units_label(unit, watch, AS_RATE) : "");
}
