/* pmtop with no command word: the monitor. */
#include <signal.h>

#include "cli/console.h"
#include "cli/interactive.h"
#include "cli/session.h"
#include "term/screen.h"

struct run {
    const struct options *options;
    struct interactive ui;
    struct session session;
    struct output output;
};

/* A start set that has gone must not lock the user out. */
static const char *usable_start_set(struct interactive *ui)
{
    struct set set = {0};
    struct error err;
    const bool loads = set_load(&set, ui->settings.start_set, &err);
    set_free(&set);
    if (!loads)
        strlist_addf(&ui->notes, "The set to start with could not be loaded: %s", err.text);
    return loads ? ui->settings.start_set : SET_DEFAULT_PRESET;
}

static bool open_session(struct run *run, const struct invocation *call, struct error *err)
{
    const struct options *options = run->options;
    if (options->record && !recording_may_start(options->record, options->force, err))
        return false;
    if (options->word_count && !output_open(&run->output, err))
        return false;
    struct session_style style = {
        .interactive = true,
        .hasty = !options->requests.count && !options->word_count && !options->record &&
                 !options->interval_count,
        .start_set = options->requests.count ? NULL : usable_start_set(&run->ui),
        .interval_ms = run->ui.settings.interval_ms,
    };
    memcpy(style.child_stdio, run->output.stdio, sizeof(style.child_stdio));
    const bool opened = session_open(&run->session, call, &style, err);
    output_hand_over(&run->output);
    return opened;
}

static bool start(struct run *run, struct error *err)
{
    const struct options *options = run->options;
    struct session *session = &run->session;
    struct app *app = &run->ui.app;
    if (!interactive_attach(&run->ui, options, session->monitor, err))
        return false;
    app->set = session->set;
    session->set = (struct set){0};
    app->set_changed = options->requests.count > 1;
    app->child = session->has_child ? &session->child : NULL;
    app->output = session->has_child ? &run->output : NULL;
    monitor_set_attribution(app->monitor, app->always_attributing);
    if (options->record && !app->monitor->counting)
        return error_set(
            err, "nothing can be counted, so there is nothing to record; 'pmtop info' tells why");
    if (!monitor_start(app->monitor, COUNT_IN_BACKGROUND, err) ||
        !interactive_open_screen(&run->ui, options, err))
        return false;
    if (options->record)
        app->recording = recording_start(app->monitor, options->record, options->force, err);
    return !options->record || app->recording;
}

/* What the COMMAND printed belongs on the terminal, where it would have gone without us. */
static void print_output(struct output *output)
{
    output_read(output);
    if (output->cut)
        console_say("the command printed more than is kept; this is the end of it");
    console_print(&output->text);
}

static int finish(struct run *run, int status)
{
    struct child *child = run->ui.app.child;
    struct error err;
    if (child && child_reap(child, false))
        status = child->status;
    else if (child)
        kill(child->pid, SIGTERM);
    print_output(&run->output);
    if (!recording_stop(run->ui.app.recording, &err))
        return console_fail(&err);
    return status;
}

static int watch(struct run *run, const struct invocation *call)
{
    struct error err;
    if (!interactive_open(&run->ui, "'pmtop stat'", &err) || !open_session(run, call, &err) ||
        !start(run, &err)) {
        screen_close();
        return console_fail(&err);
    }
    if (!session_release_child(&run->session, &err)) {
        screen_close();
        return finish(run, console_fail(&err));
    }
    return finish(run, interactive_run(&run->ui, run->options));
}

int command_monitor(const struct invocation *call)
{
    struct run run = {.options = &call->options, .output = {.read_fd = -1, .stdio = {-1, -1, -1}}};
    const int status = watch(&run, call);
    interactive_close(&run.ui);
    session_close(&run.session);
    output_close(&run.output);
    return status;
}
