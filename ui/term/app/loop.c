#include "term/app/loop.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "term/app/chrome.h"
#include "term/app/dispatch.h"
#include "term/app/time/playback.h"
#include "term/tty/keyboard.h"
#include "term/tty/screen.h"
#include "term/tty/tty.h"

enum {
    FIRST_INTERVAL_MS = 250,
    REDRAW_RETRY_MS = 20,
    READING_REDRAW_MS = 200,
    INPUT_BURST = 4096
};
enum waited {
    ON_INPUT,
    ON_SIGNAL,
    ON_FRAME,
    ON_OUTPUT,
    ON_CATALOG,
    ON_VIEW,
    WAITED_COUNT
};

struct loop {
    struct app *app;
    const struct loop_options *options;
    uint64_t frames, next_play_ns;
    uint64_t opened_at; /* the frame where a replay began, until its file has been read */
    uint64_t next_reading_picture_ns;
    int ending_signal;
    bool stale;
    bool hung_up;    /* the terminal has gone, and the COMMAND is counted to its end unseen */
    bool input_left; /* curses may hold keys that poll() cannot see */
};

static void end_by(struct loop *loop, int signal_number)
{
    loop->app->quitting = true;
    loop->ending_signal = signal_number;
}

static void lose_terminal(struct loop *loop)
{
    loop->hung_up = true;
    loop->input_left = false;
    if (!loop->app->child)
        end_by(loop, SIGHUP);
}

/* `kill` continues a stopped job so that it can end, and it must not take the terminal then. */
static void take_signals(struct loop *loop)
{
    struct app *app = loop->app;
    bool continued = false, resized = false;
    struct signalfd_siginfo signal;
    while (read(loop->options->signal_fd, &signal, sizeof(signal)) == sizeof(signal)) {
        const int number = (int)signal.ssi_signo;
        if (number == SIGTSTP)
            screen_suspend();
        if (number == SIGTSTP || number == SIGCONT)
            continued = true;
        else if (number == SIGWINCH)
            resized = true;
        else if (number == SIGHUP && !isatty(STDIN_FILENO))
            lose_terminal(loop);
        else if (number != SIGCHLD)
            end_by(loop, number);
        else
            session_reap_command(app->session);
    }
    if (app->quitting || loop->hung_up)
        return;
    if (continued)
        screen_resume();
    if (continued || resized)
        screen_fit(&app->canvas);
    loop->stale = true;
}

/* Keys act on what was last drawn, so the picture is brought up to date between them, though it is
 * sent only after the last. Text for a prompt needs no picture. */
static void take_input(struct loop *loop)
{
    struct app *app = loop->app;
    struct key_input input;
    int taken = 0;
    for (; taken < INPUT_BURST && !app->quitting && keyboard_read(&input); taken++) {
        const bool is_text =
            input.pasted || (app->prompt.accept && input.key >= ' ' && input.key < K_UP);
        if (loop->stale && !is_text)
            chrome_draw(app);
        dispatch_input(app, &input);
        loop->stale = true;
    }
    loop->input_left = taken == INPUT_BURST;
}

static bool count_frame(void *data)
{
    struct loop *loop = data;
    playback_notice_frame(loop->app);
    loop->app->quitting = ++loop->frames == loop->options->frame_limit;
    loop->stale = true;
    return !loop->app->quitting;
}

static bool is_reading(const struct app *app)
{
    return app->replay && replay_status(app->replay).is_reading;
}

/* A long file is read between the keys. It then shows its end, unless the user has moved. */
static void read_on(struct loop *loop)
{
    struct app *app = loop->app;
    replay_read_on(app->replay);
    if (is_reading(app) && clock_now_ns() < loop->next_reading_picture_ns)
        return;
    loop->next_reading_picture_ns = clock_now_ns() + READING_REDRAW_MS * NS_PER_MS;
    loop->stale = true;
    const struct replay_status status = replay_status(app->replay);
    if (status.is_reading || loop->opened_at == UINT64_MAX)
        return;
    if (status.frame == loop->opened_at && !app->playing)
        playback_go_to(app, status.frame_count - 1);
    if (status.warning)
        app_say(app, ROLE_WARN, "%s", status.warning);
    loop->opened_at = UINT64_MAX;
}

/* In milliseconds for poll(): for ever, unless a replay is busy or a picture waits. */
static int time_to_sleep(struct loop *loop)
{
    const struct app *app = loop->app;
    const uint64_t now_ns = clock_now_ns(), pace_ns = app->play_ms * NS_PER_MS;
    if (!app->playing || loop->next_play_ns > now_ns + pace_ns)
        loop->next_play_ns = now_ns + pace_ns;
    if (loop->input_left || is_reading(app) || (app->playing && now_ns >= loop->next_play_ns))
        return 0;
    if (loop->stale && !loop->hung_up)
        return REDRAW_RETRY_MS;
    return app->playing ? (int)((loop->next_play_ns - now_ns) / NS_PER_MS) + 1 : -1;
}

/* A terminal that has gone is readable for ever, with nothing to read. */
static bool terminal_is_gone(short events)
{
    int waiting = 0;
    return events & (POLLHUP | POLLERR | POLLNVAL) ||
           (events && ioctl(STDIN_FILENO, FIONREAD, &waiting) < 0);
}

static void wait_and_take(struct loop *loop)
{
    struct app *app = loop->app;
    struct error cannot_fail;
    struct catalogs *catalogs = selection_catalogs(app->selection);
    const struct view *view = app->views[app->tab];
    struct pollfd waited[WAITED_COUNT] = {
        [ON_INPUT] = {loop->hung_up ? -1 : STDIN_FILENO, POLLIN, 0},
        [ON_SIGNAL] = {loop->options->signal_fd, POLLIN, 0},
        [ON_FRAME] = {session_wake_fd(app->session), POLLIN, 0},
        [ON_OUTPUT] = {app->output ? app->output->read_fd : -1, POLLIN, 0},
        [ON_CATALOG] = {catalogs_wake_fd(catalogs), POLLIN, 0},
        [ON_VIEW] = {view->wake_fd ? view->wake_fd(app) : -1, POLLIN, 0},
    };
    poll(waited, WAITED_COUNT, time_to_sleep(loop));

    /* Frames come first, so that one cut before the COMMAND ended is not taken for the last. */
    if (waited[ON_FRAME].revents)
        session_run(app->session, -1, count_frame, loop, &cannot_fail);
    if (waited[ON_SIGNAL].revents)
        take_signals(loop);
    if (waited[ON_OUTPUT].revents)
        output_read(app->output);
    if (waited[ON_CATALOG].revents) {
        catalogs_search(catalogs);
        loop->stale = true;
    }
    if (view->wake && waited[ON_VIEW].revents) {
        view->wake(app);
        loop->stale = true;
    }
    if (app->playing && clock_now_ns() >= loop->next_play_ns) {
        playback_play_on(app);
        loop->next_play_ns = UINT64_MAX;
        loop->stale = true;
    }
    if (terminal_is_gone(waited[ON_INPUT].revents))
        lose_terminal(loop);
    else if (waited[ON_INPUT].revents || loop->input_left)
        take_input(loop);
    else if (is_reading(app))
        read_on(loop);
}

static void say_warnings(struct app *app)
{
    struct strlist *warnings = catalogs_warnings(selection_catalogs(app->selection));
    if (!warnings->count || app->notice)
        return;
    app_say(app, ROLE_WARN, "%s%s", warnings->items[0],
            warnings->count > 1 ? " ('pmtop list' prints all the warnings)" : "");
    strlist_free(warnings);
}

int loop_run(struct app *app, const struct loop_options *options)
{
    struct loop loop = {.app = app, .options = options, .stale = true};
    loop.opened_at = is_reading(app) ? replay_status(app->replay).frame : UINT64_MAX;
    if (options->hurry_first && session_interval_ms(app->session) > 2 * FIRST_INTERVAL_MS)
        session_shorten_interval(app->session, FIRST_INTERVAL_MS);
    while (!app->quitting) {
        if (loop.stale && !loop.hung_up && tty_is_ready()) {
            say_warnings(app);
            chrome_draw(app);
            screen_show(&app->canvas);
            loop.stale = false;
        }
        wait_and_take(&loop);
        if (loop.hung_up && app->child && app->child->ended && session_has_ended(app->session))
            end_by(&loop, SIGHUP);
    }
    return loop.ending_signal;
}
