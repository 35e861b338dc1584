#include "term/app/time/playback.h"

#include <time.h>

#include "base/clock.h"

enum {
    LEAPS = 10
};

static uint32_t next_interval(uint32_t present_ms, bool longer)
{
    static const uint32_t steps[] = {INTERVAL_MIN_MS, 20,    50,   100, 200, 500, 1000, 2000, 5000,
                                     10000,           30000, 60000};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const uint32_t step = steps[longer ? i : COUNT_OF(steps) - 1 - i];
        if (longer ? step > present_ms : step < present_ms)
            return step;
    }
    return present_ms;
}

static void change_pace(struct app *app, bool longer)
{
    char text[FIGURE_SIZE];
    if (!app->replay) {
        session_set_interval(app->session,
                             next_interval(session_interval_ms(app->session), longer));
        return;
    }
    app->play_ms = next_interval(app->play_ms, longer);
    app_say(app, ROLE_ACCENT, "Playing shows a frame every %s.",
            figure_duration(text, app->play_ms * NS_PER_MS));
}

static bool seek(struct app *app, int64_t frame)
{
    struct error err;
    return replay_seek(app->replay, frame, &err) || app_fail(app, &err);
}

void playback_go_to(struct app *app, uint64_t frame)
{
    seek(app, (int64_t)frame);
    app->changes++;
}

static void step(struct app *app, int direction, bool leap)
{
    const struct history *history = results_shown_history(app->results);
    const uint64_t length = app->replay ? replay_status(app->replay).frame_count
                                        : history->frame_count - history_oldest(history);
    const int64_t frames = direction * (leap && length > LEAPS ? (int64_t)(length / LEAPS) : 1);
    app->playing = app->time.has_mark = false;
    if (app->replay)
        seek(app, (int64_t)replay_status(app->replay).frame + frames);
    else if (direction < 0 || results_are_frozen(app->results))
        results_step(app->results, frames);
}

static void play(struct app *app)
{
    const struct replay_status status = replay_status(app->replay);
    app->playing = !app->playing;
    if (app->playing && status.frame + 1 >= status.frame_count)
        seek(app, 0);
}

void playback_play_on(struct app *app)
{
    const struct replay_status status = replay_status(app->replay);
    app->playing = status.frame + 1 < status.frame_count && seek(app, (int64_t)status.frame + 1);
    app->changes++;
}

static void stop_recording(struct app *app)
{
    const struct recording_status status = recording_status(session_recording(app->session));
    app_say(app, ROLE_GOOD, "Recorded %llu intervals in %s; 'pmtop replay' opens it.",
            (unsigned long long)status.frames, status.path);
    struct error err;
    if (!session_stop_recording(app->session, &err))
        app_fail(app, &err);
    if (status.is_flight_recorder && !app->always_attributing && app->tab != VIEW_PROCESSES)
        session_set_attribution(app->session, false);
}

static bool accept_path(struct app *app, const char *path)
{
    struct error err;
    if (!session_open_recording(app->session, path, OUTPUT_NO_WAIT, &err) ||
        !session_start_recording(app->session, &err))
        return app_fail(app, &err);
    free(app->recording_failure);
    app->recording_failure = NULL;
    return true;
}

static void record(struct app *app)
{
    if (session_recording(app->session)) {
        stop_recording(app);
        return;
    }
    if (!session_is_counting(app->session)) {
        app_say(app, ROLE_WARN, "Nothing is being counted, so there is nothing to record.");
        return;
    }
    char name[FIGURE_SIZE];
    const time_t now = time(NULL);
    struct tm local;
    strftime(name, sizeof(name), "pmtop-%Y%m%d-%H%M%S.jsonl", localtime_r(&now, &local));
    editor_suggest(&app_ask(app, accept_path, "", "%s",
                            session_trigger(app->session) ? "Record each firing to:" : "Record to:")
                        ->editor,
                   name);
}

void playback_notice_frame(struct app *app)
{
    app->changes++;
    if (app->views[app->view]->take_frame)
        app->views[app->view]->take_frame(app);
    if (session_has_ended(app->session))
        app->figures = AS_TOTAL;
    struct error err;
    if (!session_check_recording(app->session, &err)) {
        app_say(app, ROLE_BAD, "The recording has stopped: %s", err.text);
        app->recording_failure = mem_strdup(err.text);
    }
}

void playback_act(struct app *app, enum action action)
{
    switch (action) {
    case DO_FREEZE:
        app->time.is_searching = app->time.has_mark = false;
        results_freeze(app->results, !results_are_frozen(app->results));
        break;
    case DO_PLAY:
        play(app);
        break;
    case DO_STEP_BACK:
    case DO_LEAP_BACK:
        step(app, -1, action == DO_LEAP_BACK);
        break;
    case DO_STEP_ON:
    case DO_LEAP_ON:
        step(app, 1, action == DO_LEAP_ON);
        break;
    case DO_LONGER:
    case DO_SHORTER:
        change_pace(app, action == DO_LONGER);
        break;
    case DO_TOTALS:
        app->figures = app->figures == AS_RATE ? AS_TOTAL : AS_RATE;
        break;
    case DO_ZERO:
        results_zero(app->results);
        app_say(app, ROLE_ACCENT, "The totals start again from now.");
        break;
    case DO_RECORD:
        record(app);
        break;
    default:
        return;
    }
    app->changes++;
}
