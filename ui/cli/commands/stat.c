#include "cli/commands/stat.h"

#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/batch.h"
#include "cli/configure.h"
#include "cli/options/perf_advice.h"
#include "cli/options/split.h"
#include "cli/options/stat_options.h"
#include "cli/output/console.h"
#include "cli/output/destination.h"
#include "cli/output/report.h"
#include "cli/output/row_list.h"
#include "cli/signals.h"
#include "cli/stat/control.h"
#include "cli/stat/events.h"
#include "cli/stat/hook.h"

enum {
    EXIT_NOT_FOUND = 127
};

struct run {
    const struct invocation *call;
    const struct options *options;
    struct command_style style;
    struct control control;
    struct configuration config;
    struct batch batch;
    struct report *report;
    struct destination *destination;
    uint64_t frames, whole_runs;
    bool prints_means; /* at the end, and no rows before */
    bool was_enabled;  /* at some time in this run */
    bool printing;     /* until a write fails, or the reader goes */
    bool failed;       /* a write did, and that has been said */
};

static void fail(struct run *run, const struct error *err)
{
    console_fail(err);
    run->failed = true;
}

/* Trouble with the rows or the recording ends the run, unless that would end a COMMAND. Then the
 * other of the two goes on as well. */
static bool must_give_up(const struct run *run)
{
    return !session_command(run->batch.session) && (run->failed || !run->printing);
}

static void write_rows(struct run *run, const struct strbuf *(*compose)(struct report *))
{
    if (!run->printing || must_give_up(run))
        return;
    struct error err;
    const enum delivery result = destination_write(run->destination, compose(run->report), &err);
    run->printing = result == DELIVERED;
    if (result == DELIVERY_FAILED)
        fail(run, &err);
}

/* The session's listener. */
static bool print(void *data)
{
    struct run *run = data;
    struct error err;
    if (!session_check_recording(run->batch.session, &err))
        fail(run, &err);
    if (!run->prints_means && session_is_triggered(run->batch.session))
        write_rows(run, report_frame);
    return !must_give_up(run) && ++run->frames != run->options->interval_count;
}

/* The sender goes on before any rows are printed. Returns whether counting does. */
static bool set_enabled(struct run *run, enum control_step step)
{
    const bool has_frame = session_set_enabled(run->batch.session, step != CONTROL_DISABLE);
    run->was_enabled |= step != CONTROL_DISABLE;
    if (step != CONTROL_END_DELAY)
        control_acknowledge(&run->control);
    return (!has_frame || print(run)) && !session_has_ended(run->batch.session);
}

/* Takes the signals, timers and commands that wait. Returns whether counting goes on. */
static bool attend(struct run *run)
{
    for (;;) {
        const enum control_step step = control_next(&run->control);
        const bool is_switch = step != CONTROL_NOTHING && step != CONTROL_TIME_OUT;
        if (is_switch && !set_enabled(run, step))
            return false;
        if (step == CONTROL_TIME_OUT || batch_should_stop(&run->batch)) {
            session_end_interval(run->batch.session);
            print(run);
            return false;
        }
        if (step == CONTROL_NOTHING)
            return true;
    }
}

static void count(struct run *run)
{
    struct session *session = run->batch.session;
    struct error cannot_fail;
    run->frames = 0;
    control_start(&run->control);
    while (session_run(session, run->control.wake_fd, print, run, &cannot_fail) == SOURCE_WAITING &&
           attend(run))
        continue;
    if (session_show_sum(session))
        write_rows(run, report_sum);
    if (!run->was_enabled)
        console_say("nothing was counted: %s", run->options->stat.starts_disabled
                                                   ? "no 'enable' came through --control"
                                                   : "the run ended within the delay of -D");
}

/* --timeout still holds, and the COMMAND may still wait for its acknowledgements. */
static void await_command(struct run *run)
{
    while (!session_reap_command(run->batch.session) && !batch_should_stop(&run->batch)) {
        const enum control_step step = control_next(&run->control);
        if (step == CONTROL_TIME_OUT)
            return;
        if (step == CONTROL_NOTHING)
            poll(&(struct pollfd){.fd = run->control.wake_fd, .events = POLLIN}, 1, -1);
        else if (step != CONTROL_END_DELAY)
            control_acknowledge(&run->control);
    }
}

static bool can_group(const struct session *session, enum group_by by, struct error *err)
{
    if (!grouping_needs_machine(by) || results_offer(session_results(session), by))
        return true;
    const char *unit = by == BY_CLUSTER ? "cluster" : by == BY_CACHE ? "cache" : "die";
    return error_set(err, "this machine does not tell which CPUs share a %s; try --per-socket",
                     unit);
}

static bool start(struct run *run, struct error *err)
{
    struct session *session = run->batch.session;
    const struct stat_options *stat = &run->options->stat;
    const bool is_first = !run->report, has_intervals = session_interval_ms(session) > 0;
    if (is_first && (!batch_start(&run->batch, err) ||
                     !control_watch_signals(&run->control, run->batch.signal_fd, err)))
        return false;
    session_set_attribution(session, row_list_is_by_task(run->options, session));
    run->was_enabled = !stat->delay_ms && !stat->starts_disabled;
    if (!run->was_enabled || stat->control)
        session_allow_switching(session, stat->delay_ms     ? ENABLING_DELAYED
                                         : run->was_enabled ? ENABLING_ON
                                                            : ENABLING_OFF);
    if (stat->summary && has_intervals)
        session_keep_sum(session);
    if (!session_start(session, COUNT_IN_CALLER, err) ||
        !can_group(session, split_grouping(run->options->split), err))
        return false;
    if (is_first && !report_idle_watches(session_selection(session)))
        return error_set(err,
                         "there is nothing to count; 'pmtop list --available' shows what can be");
    if (is_first)
        run->report = report_open(run->options, session, has_intervals);
    else
        report_follow(run->report, session);
    run->prints_means = run->options->repeat.number > 1 && !has_intervals;
    return true;
}

/* Only now is it certain that there will be something to put in place of the old files. */
static void start_files(struct run *run)
{
    struct error err;
    destination_start_live(run->destination);
    run->printing = true;
    if (!session_start_recording(run->batch.session, &err))
        fail(run, &err);
}

static bool configure(struct run *run, struct session *session, struct error *err)
{
    const struct options *options = run->options;
    const bool is_first = !run->config.catalogs;
    const bool is_configured =
        configure_session(session, &run->config, run->call, &run->style, err) &&
        events_adjust(session, options, err) &&
        report_check_sort(options, session_selection(session), err);
    if (is_first && run->config.catalogs)
        console_warn(catalogs_warnings(run->config.catalogs));
    return is_configured;
}

/* Returns whether the run took place, and sets `status` either way. */
static bool count_and_print(struct run *run, int *status)
{
    struct error err;
    if (!configure(run, run->batch.session, &err) || !start(run, &err)) {
        *status = console_fail(&err);
        return false;
    }
    *status = batch_release_command(&run->batch);
    if (*status)
        return false;
    if (!run->whole_runs)
        start_files(run);
    if (!must_give_up(run))
        count(run);
    if (batch_outlives_target(&run->batch))
        await_command(run);
    *status = batch_finish(&run->batch);
    return true;
}

/* A wrong name should come to light before --pre has done its work. */
static int rehearse(struct run *run)
{
    struct error err;
    struct session *session = session_create();
    const int status = configure(run, session, &err) ? EXIT_SUCCESS : console_fail(&err);
    session_close(session);
    return status;
}

static int run_hook(struct run *run, const char *option, const char *command)
{
    return command ? hook_run(&run->batch, option, command, run->style.child_stdio) : EXIT_SUCCESS;
}

static bool has_more_runs(const struct run *run)
{
    const struct run_count *repeat = &run->options->repeat;
    return repeat->is_given && (repeat->number ? run->whole_runs < repeat->number : run->printing);
}

/* A run that a signal cut short is left out of the means, unless it is the only one. Returns the
 * status of --post. */
static int finish_run(struct run *run, int status)
{
    const bool is_whole = !batch_is_told_to_end(&run->batch);
    if (run->prints_means && (is_whole || !run->whole_runs))
        report_add_run(run->report);
    if (!is_whole)
        return EXIT_SUCCESS;
    run->whole_runs++;
    if (status && run->options->repeat.is_given)
        console_say("run %" PRIu64 " ended with status %d", run->whole_runs, status);
    if (has_more_runs(run) || run->options->stat.post)
        batch_await_command(&run->batch);
    return status ? EXIT_SUCCESS : run_hook(run, "--post", run->options->stat.post);
}

/* Each run has a session of its own. The one before stays until this one has taken place, since the
 * means are shown through the latest. */
static bool run_again(struct run *run, int *status)
{
    struct session *before = run->batch.session;
    session_stop_counting(before);
    run->batch.session = session_create();
    if (count_and_print(run, status)) {
        session_close(before);
        return true;
    }
    session_close(run->batch.session);
    run->batch.session = before;
    report_follow(run->report, before);
    return false;
}

static int run_all(struct run *run)
{
    const struct stat_options *stat = &run->options->stat;
    int status = EXIT_SUCCESS, failure = stat->pre ? rehearse(run) : EXIT_SUCCESS;
    while (!failure) {
        failure = run_hook(run, "--pre", stat->pre);
        if (failure || batch_is_told_to_end(&run->batch))
            break;
        if (stat->sync)
            sync();
        int latest = EXIT_SUCCESS;
        if (!run->whole_runs && !count_and_print(run, &latest))
            return latest;
        if (run->whole_runs && !run_again(run, &latest)) {
            failure = latest;
            break;
        }
        status = latest ? latest : status;
        failure = finish_run(run, latest);
        if (!has_more_runs(run) || batch_is_told_to_end(&run->batch))
            break;
    }
    const bool is_cut_short = !run->report || has_more_runs(run);
    if (run->prints_means && is_cut_short)
        console_say("stopped after %" PRIu64 " of %" PRIu64 " runs", run->whole_runs,
                    run->options->repeat.number);
    if (run->prints_means)
        write_rows(run, report_means);
    if (is_cut_short && run->batch.signal)
        return EXIT_SIGNALLED + run->batch.signal;
    return failure ? failure : status;
}

/* Before signals are blocked, since a named pipe opens only once it has a reader. */
static bool open_files(struct run *run, struct error *err)
{
    const struct options *options = run->options;
    if (!report_check(options, err) || !destination_check(options, options->record, err))
        return false;
    if (options->record && !session_open_recording(run->batch.session, options->record,
                                                   options->force ? OUTPUT_FORCE : 0, err))
        return false;
    run->destination = destination_open(options, err);
    return run->destination != NULL;
}

static void close_files(struct run *run)
{
    struct error err;
    signals_drain(recording_spool(session_recording(run->batch.session)));
    if (!session_stop_recording(run->batch.session, &err))
        fail(run, &err);
    if (!destination_close(run->destination, &err))
        fail(run, &err);
}

static struct command_style style_of(const struct options *options)
{
    const struct stat_options *stat = &options->stat;
    const bool rows_need_stdout =
        options->format > FORMAT_WIDE &&
        (stat->has_log_fd ? stat->log_fd == STDOUT_FILENO : !options->output);
    const bool one_total = (options->word_count || stat->timeout_ms || stat->control) &&
                           !options->interval_count && !options->when;
    return (struct command_style){
        .child_stdio = {-1, rows_need_stdout ? STDERR_FILENO : -1, -1},
        .start_set = stat->is_null ? NULL : SET_DEFAULT_PRESET,
        .interval_ms = one_total ? 0 : INTERVAL_DEFAULT_MS,
    };
}

/* Unless there is a program of that name. */
static void advise_on_missing(const struct options *options, int status)
{
    struct error err;
    if (status == EXIT_NOT_FOUND && options->word_count &&
        perf_advice_on_stat_command(options->words[0], &err))
        console_fail(&err);
}

int command_stat(const struct invocation *call)
{
    const struct options *options = &call->options;
    struct run run = {.call = call,
                      .options = options,
                      .style = style_of(options),
                      .batch = {.session = session_create(), .signal_fd = -1}};
    struct error err;
    console_start_spooling();
    const bool opened = control_open(&run.control, &options->stat, &err) &&
                        stat_options_check(options, &err) && open_files(&run, &err);
    const int status = opened ? run_all(&run) : console_fail(&err);
    advise_on_missing(options, status);
    report_close(run.report);
    close_files(&run);
    console_stop_spooling();
    control_close(&run.control);
    batch_close(&run.batch);
    configuration_free(&run.config);
    return run.failed || run.control.has_refused ? EXIT_FAILURE : status;
}
