#include "term/widgets/window.h"

unsigned window_shift(const struct app *app)
{
    const unsigned least = timeline_coarsest_shift(session_timeline(app->session));
    return app->time.shift > WINDOW_HISTORY_SHIFT && app->time.shift < least ? least
                                                                             : app->time.shift;
}

static bool find_row(const struct app *app, const struct evaluator *evaluator,
                     const struct aggr_group *group, struct timeline_row *row)
{
    return timeline_find_row(session_timeline(app->session), app->results, evaluator->watch, group,
                             row);
}

/* Rows that began to be kept after the total start with a whole column, so that the two agree. */
static struct frame_range kept_frames(const struct window *window, const struct timeline_row *row,
                                      const struct aggr_group *group, uint64_t shown)
{
    const uint64_t rest = (UINT64_C(1) << window->shift) - 1, end = (shown | rest) + 1;
    const struct frame_range kept = timeline_frames(row->timeline);
    const bool is_late = group->by > BY_AGGR_ID && row->first > kept.first;
    return (struct frame_range){is_late ? (row->first + rest) & ~rest : row->first,
                                end < kept.end ? end : kept.end};
}

/* From the first in which the watch was counted. */
static struct frame_range held_frames(const struct evaluator *evaluator, uint64_t shown,
                                      uint64_t wanted)
{
    const struct history *history = evaluator->history;
    const struct series *series = evaluator->series[0];
    uint64_t first = history_oldest(history) > wanted ? history_oldest(history) : wanted;
    while (series && first <= shown && !series->spans_ns[history_slot(history, first)])
        first++;
    return (struct frame_range){first, shown + 1};
}

struct window window_open(const struct app *app, const struct evaluator *evaluator,
                          const struct aggr_group *group, int columns)
{
    struct window window = {.app = app, .shift = window_shift(app)};
    const uint64_t shown = results_shown_frame(app->results), last = shown >> window.shift;
    const uint64_t count = (uint64_t)clamp_int(columns, 0, HISTORY_MOST_FRAMES);
    if (shown >= evaluator->history->frame_count)
        return window;
    const uint64_t wanted = last < count ? 0 : (last + 1 - count) << window.shift;
    struct timeline_row row;
    window.is_from_timeline = window.shift > WINDOW_HISTORY_SHIFT &&
                              find_row(app, evaluator, group, &row) && row.first <= shown &&
                              shown < timeline_frames(row.timeline).end;
    window.frames = window.is_from_timeline ? kept_frames(&window, &row, group, shown)
                                            : held_frames(evaluator, shown, wanted);
    if (window.frames.first < wanted)
        window.frames.first = wanted;
    if (window.frames.first >= window.frames.end)
        window.frames = (struct frame_range){0};
    return window;
}

static int column_count(const struct window *window)
{
    const struct frame_range frames = window->frames;
    return frames.end
               ? (int)(((frames.end - 1) >> window->shift) - (frames.first >> window->shift)) + 1
               : 0;
}

static struct frame_range frames_of(const struct window *window, int column)
{
    const uint64_t first = (((window->frames.end - 1) >> window->shift) - (uint64_t)column)
                           << window->shift;
    const uint64_t end = first + (UINT64_C(1) << window->shift);
    return (struct frame_range){first > window->frames.first ? first : window->frames.first,
                                end < window->frames.end ? end : window->frames.end};
}

/* `row` is NULL for the history. */
static void read_frames(const struct window *window, const struct evaluator *evaluator,
                        const struct aggr_group *group, const struct timeline_row *row,
                        struct frame_range frames, struct stretch *stretch)
{
    const size_t size = stretch_size(evaluator->watch);
    memset(stretch, 0, size);
    if (row) {
        frames.first = frames.first >> window->shift << window->shift;
        timeline_read(row, frames, stretch);
    }
    for (uint64_t frame = frames.first; !window->is_from_timeline && frame < frames.end; frame++) {
        struct stretch one;
        stretch_read(&one, evaluator, group, frame);
        stretch_add(stretch, &one, size);
    }
}

void window_trace(const struct window *window, const struct evaluator *evaluator,
                  const struct aggr_group *group, struct trace *trace)
{
    struct timeline_row row;
    const bool has_row = window->is_from_timeline && find_row(window->app, evaluator, group, &row);
    trace->count = column_count(window);
    for (int age = 0; age < trace->count && !window->shift; age++) {
        const struct value value =
            evaluator_read(evaluator, group, window->frames.end - 1 - (uint64_t)age);
        trace->numbers[age] = units_number(evaluator->watch, value, AS_RATE);
        trace->states[age] = value.state;
    }
    for (int age = 0; age < trace->count && window->shift; age++) {
        struct stretch stretch;
        read_frames(window, evaluator, group, has_row ? &row : NULL, frames_of(window, age),
                    &stretch);
        trace->numbers[age] = stretch_peak(&stretch);
        trace->states[age] = stretch.peak_state;
    }
}

void trace_read(struct trace *trace, const struct app *app, const struct evaluator *evaluator,
                const struct aggr_group *group, int columns)
{
    const struct window window = window_open(app, evaluator, group, columns);
    window_trace(&window, evaluator, group, trace);
}

void window_sum(const struct window *window, const struct evaluator *evaluator,
                const struct aggr_group *group, struct stretch *stretch)
{
    struct timeline_row row;
    const bool has_row = window->is_from_timeline && find_row(window->app, evaluator, group, &row);
    read_frames(window, evaluator, group, has_row ? &row : NULL, window->frames, stretch);
}

struct moment window_start(const struct window *window)
{
    const struct app *app = window->app;
    return window->is_from_timeline
               ? timeline_bucket(session_timeline(app->session), window->frames.first)->first
               : *history_moment(results_shown_history(app->results), window->frames.first);
}

struct moment window_moment(const struct window *window, int column)
{
    const struct app *app = window->app;
    const uint64_t last = frames_of(window, column).end - 1;
    return window->is_from_timeline ? timeline_bucket(session_timeline(app->session), last)->last
                                    : *history_moment(results_shown_history(app->results), last);
}
