#include "cli/commands/monitor.h"

#include <signal.h>
#include <unistd.h>

#include "cli/configure.h"
#include "cli/interactive.h"
#include "cli/out_of_memory.h"
#include "cli/output/console.h"
#include "cli/signals.h"

struct run {
    const struct options *options;
    struct interactive ui;
    struct configuration config;
    struct session *session;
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
    if (options->word_count && !output_open(&run->output, err))
        return false;
    if (options->record && !session_open_recording(run->session, options->record,
                                                   options->force ? OUTPUT_FORCE : 0, err))
        return false;
    struct command_style style = {
        .interactive = true,
        .quick = !options->requests.count && !options->word_count && !options->record &&
                 !options->interval_count && !options->when,
        .start_set = options->requests.count ? NULL : usable_start_set(&run->ui),
        .interval_ms = run->ui.settings.interval_ms,
    };
    memcpy(style.child_stdio, run->output.stdio, sizeof(style.child_stdio));
    const bool opened = configure_session(run->session, &run->config, call, &style, err);
    output_hand_over(&run->output);
    return opened;
}

static bool start(struct run *run, struct error *err)
{
    const struct options *options = run->options;
    struct app *app = &run->ui.app;
    if (!interactive_attach(&run->ui, options, run->session, err))
        return false;
    app->set = run->config.set;
    run->config.set = (struct set){0};
    app->set_changed = options->requests.count > 1;
    app->output = app->child ? &run->output : NULL;
    session_set_attribution(run->session, app->always_attributing);
    if (options->record && !session_is_counting(run->session))
        return error_set(
            err, "nothing can be counted, so there is nothing to record; 'pmtop info' tells why");
    return session_start(run->session, COUNT_IN_BACKGROUND, err) &&
           interactive_open_screen(&run->ui, options, err);
}

/* Only once the COMMAND runs is there something to put in place of an old file. A failure ends the
 * run, unless that would end the COMMAND. */
static bool start_recording(struct run *run, struct error *err)
{
    struct app *app = &run->ui.app;
    if (session_start_recording(run->session, err))
        return true;
    if (!app->child)
        return false;
    app->recording_failure = mem_strdup(err->text);
    strlist_addf(&run->ui.notes, "Nothing is recorded: %s", err->text);
    return true;
}

/* What the COMMAND printed belongs on the terminal, where it would have gone without us. */
static void print_output(struct output *output)
{
    output_read(output);
    if (output->cut)
        console_say("the command printed more than is kept; this is the end of it");
    struct spool *spool = spool_open(STDOUT_FILENO);
    signals_drain(console_spool_for(STDOUT_FILENO));
    spool_write(spool, output->text.text, output->text.length);
    signals_drain(spool);
    spool_close(spool);
}

/* A hangup is passed on as it is, so that a COMMAND under nohup lives. The COMMAND and the
 * recording come before the terminal, which may keep us waiting. */
static int finish(struct run *run, int status)
{
    struct app *app = &run->ui.app;
    const int farewell = run->ui.ending_signal == SIGHUP ? SIGHUP : SIGTERM;
    const bool is_running = session_signal_command(run->session, farewell);
    if (app->child && !is_running)
        status = app->child->status;
    struct error err;
    signals_drain(recording_spool(session_recording(run->session)));
    const bool recorded = session_stop_recording(run->session, &err);

    interactive_close_screen();
    if (app->output)
        print_output(app->output);
    if (app->child && is_running)
        console_say("%s was still running, and was sent %s", app->child->name,
                    farewell == SIGHUP ? "SIGHUP" : "SIGTERM");
    if (app->recording_failure)
        console_say("%s", app->recording_failure);
    if (!recorded)
        console_fail(&err);
    return recorded && !app->recording_failure ? status : EXIT_FAILURE;
}

static int fail_to_start(const struct error *err)
{
    interactive_close_screen();
    return console_fail(err);
}

static int watch(struct run *run, const struct invocation *call)
{
    const struct app *app = &run->ui.app;
    struct error err;
    if (!interactive_open(&run->ui, "'pmtop stat'", &err) || !open_session(run, call, &err) ||
        !start(run, &err))
        return fail_to_start(&err);
    if (!session_release_command(run->session, &err))
        return finish(run, fail_to_start(&err));
    out_of_memory_outlast(app->child ? app->child->pid : 0, app->output);
    if (!start_recording(run, &err))
        return fail_to_start(&err);
    const int status = interactive_run(&run->ui, run->options);
    out_of_memory_outlast(0, NULL);
    return finish(run, status);
}

int command_monitor(const struct invocation *call)
{
    struct run run = {
        .options = &call->options, .session = session_create(), .output = OUTPUT_CLOSED};
    console_start_spooling();
    const int status = watch(&run, call);
    console_stop_spooling();
    interactive_close(&run.ui);
    session_close(run.session);
    configuration_free(&run.config);
    output_close(&run.output);
    return status;
}
