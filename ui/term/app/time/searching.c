#include "term/app/time/searching.h"

#include "base/time_of_day.h"
#include "session/past/spikes.h"
#include "term/app/time/playback.h"
#include "term/app/time/strip.h"
#include "term/widgets/window.h"

enum {
    FEWEST_COLUMNS = 16
};

/* Live, a moment older than the history can only be pointed at. */
static void point_at(struct app *app, uint64_t frame)
{
    const struct timeline *timeline = session_timeline(app->session);
    const struct bucket *bucket = timeline_bucket(timeline, frame);
    const uint64_t first = frame & ~(timeline_bucket_size(timeline) - 1);
    struct timeline_row row;
    struct stretch stretch = {0};
    const struct watch *watch = strip_find_row(app, &row);
    char from[TIME_OF_DAY_SIZE], to[TIME_OF_DAY_SIZE], peak[FIGURE_SIZE], unit[UNITS_LABEL_SIZE];
    timeline_read(&row, (struct frame_range){first, first + 1}, &stretch);
    app->time.has_mark = true;
    app->time.mark = frame;
    if (isnan(stretch_peak(&stretch)))
        return;
    app_say(app, ROLE_ACCENT,
            "From %s to %s, %s peaked at %s%s. Of so long ago only peaks and sums are kept: , "
            "widens the graphs to show them. A recording keeps every interval.",
            time_of_day_text(from, bucket->first.wall_ns - bucket->first.duration_ns, TIME_CLOCK),
            time_of_day_text(to, bucket->last.wall_ns, TIME_CLOCK), watch->name,
            figure_marked(peak, app->canvas.glyphs, watch, stretch.peak, stretch.peak_state),
            watch_is_count(watch) ? units_label(unit, watch, AS_RATE) : "");
}

static void go_to(struct app *app, uint64_t frame)
{
    app->playing = app->time.has_mark = false;
    if (app->replay) {
        playback_go_to(app, frame);
        return;
    }
    app->changes++;
    if (frame >= results_shown_history(app->results)->frame_count)
        results_freeze(app->results, false);
    if (frame < history_oldest(results_shown_history(app->results)))
        point_at(app, frame);
    else
        results_step(app->results, (int64_t)(frame - results_shown_frame(app->results)));
}

static void go_to_peak(struct app *app, const struct watch *watch, const struct timeline_row *row)
{
    struct stretch stretch = {0};
    timeline_read(row, timeline_frames(row->timeline), &stretch);
    if (isnan(stretch_peak(&stretch)))
        app_say(app, ROLE_WARN, "%s has had no value yet.", watch->name);
    else
        go_to(app, timeline_peak_frame(row->timeline, &stretch));
}

static void go_to_next(struct app *app, const struct watch *watch, const struct timeline_row *row,
                       bool backwards)
{
    const uint64_t here = strip_position(app);
    const bool has_firings = timeline_firing_count(row->timeline) > 0;
    const char *side = backwards ? "earlier" : "later";
    uint64_t frame = 0;
    if (has_firings ? timeline_find_firing(row->timeline, here + !backwards, backwards, &frame)
                    : spikes_find(row, here, backwards, &frame))
        go_to(app, frame);
    else if (has_firings)
        app_say(app, ROLE_WARN, "There is no %s firing. %c looks the other way.", side,
                backwards ? 'n' : 'N');
    else
        app_say(app, ROLE_WARN,
                "%s has no %s spike. %c looks the other way, and m goes to its peak.", watch->name,
                side, backwards ? 'n' : 'N');
}

static void search(struct app *app, enum action action)
{
    struct timeline_row row;
    const struct watch *watch = strip_find_row(app, &row);
    app->time.is_searching |= watch != NULL;
    if (!watch)
        app_say(app, ROLE_WARN, "Nothing has been counted yet.");
    else if (action == DO_PEAK)
        go_to_peak(app, watch, &row);
    else
        go_to_next(app, watch, &row, action == DO_PREVIOUS_SPIKE);
    if (watch && app->replay && replay_status(app->replay).is_reading)
        app_say(app, ROLE_WARN, "Only %d%% of the file has been read so far.",
                (int)(100 * replay_status(app->replay).share_read));
}

static void widen(struct app *app, bool wider)
{
    const struct timeline *timeline = session_timeline(app->session);
    const struct frame_range frames = timeline_frames(timeline);
    const unsigned shift = window_shift(app);
    if (wider && (frames.end - frames.first) >> shift <= FEWEST_COLUMNS)
        app_say(app, ROLE_ACCENT, "The graphs have room for all the time there is.");
    else if (wider)
        app->time.shift = shift + 1;
    else if (shift > WINDOW_HISTORY_SHIFT && shift <= timeline_coarsest_shift(timeline))
        app->time.shift = WINDOW_HISTORY_SHIFT;
    else
        app->time.shift = shift - (shift > 0);
}

static bool accept_trigger(struct app *app, const char *text)
{
    struct error err;
    const bool is_blank = !text[strspn(text, " ")];
    return session_set_trigger(app->session, is_blank ? NULL : text, app->time.trigger_rows,
                               &err) ||
           app_fail(app, &err);
}

static void ask_trigger(struct app *app)
{
    const char *formula = session_trigger(app->session);
    if (app_has_numbers(app))
        app_ask(app, accept_trigger, formula ? formula : "", "%s",
                formula ? "Mark when:" : "Mark when (as in page-faults > 10000):");
    else
        app_say(app, ROLE_WARN, "Nothing is being counted, so no trigger could fire.");
}

bool searching_act(struct app *app, enum action action)
{
    if (action == DO_PEAK || action == DO_NEXT_SPIKE || action == DO_PREVIOUS_SPIKE)
        search(app, action);
    else if (action == DO_MORE_TIME || action == DO_LESS_TIME)
        widen(app, action == DO_MORE_TIME);
    else if (action == DO_TRIGGER)
        ask_trigger(app);
    else
        return false;
    return true;
}

bool searching_click(struct app *app, int x, int y)
{
    uint64_t frame = 0;
    if (!strip_frame_at(app, x, y, &frame))
        return false;
    go_to(app, frame);
    return true;
}

void searching_prepare(struct app *app)
{
    session_keep_rows(app->session, app->by);
    if (!app->replay)
        return;
    const unsigned shift = window_shift(app);
    const struct replay_needs needs = {
        .totals = app->figures == AS_TOTAL,
        .frames = (size_t)app->canvas.width << (shift > WINDOW_HISTORY_SHIFT ? 0 : shift),
    };
    struct error err;
    if (!replay_provide(app->replay, needs, &err) && !app->notice)
        app_fail(app, &err);
}
