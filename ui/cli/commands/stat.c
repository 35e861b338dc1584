#include "cli/commands/stat.h"

#include <unistd.h>

#include "base/clock.h"
#include "cli/batch.h"
#include "cli/configure.h"
#include "cli/options/split.h"
#include "cli/out_of_memory.h"
#include "cli/output/console.h"
#include "cli/output/destination.h"
#include "cli/output/report.h"
#include "cli/signals.h"

struct run {
    const struct options *options;
    struct configuration config;
    struct batch batch;
    struct report *report;
    struct destination *destination;
    uint64_t frames;
    bool printing; /* until a write fails, or the reader goes */
    bool failed;   /* a write did, and that has been said */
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

/* The session's listener. */
static bool print(void *data)
{
    struct run *run = data;
    struct error err;
    if (!session_check_recording(run->batch.session, &err))
        fail(run, &err);
    if (run->printing && !must_give_up(run)) {
        const enum delivery result =
            destination_write(run->destination, report_frame(run->report), &err);
        run->printing = result == DELIVERED;
        if (result == DELIVERY_FAILED)
            fail(run, &err);
    }
    return !must_give_up(run) && ++run->frames != run->options->interval_count;
}

static void run_through_signals(struct run *run)
{
    struct error cannot_fail;
    while (session_run(run->batch.session, run->batch.signal_fd, print, run, &cannot_fail) ==
           SOURCE_WAITING) {
        if (batch_should_stop(&run->batch)) {
            session_end_interval(run->batch.session);
            print(run);
            return;
        }
    }
}

static bool start(struct run *run, struct error *err)
{
    if (!report_check_sort(run->options, session_selection(run->batch.session), err) ||
        !batch_start(&run->batch, err))
        return false;
    session_set_attribution(run->batch.session, split_is_by_task(run->options->split));
    if (!session_start(run->batch.session, COUNT_IN_CALLER, err))
        return false;
    if (!report_idle_watches(session_selection(run->batch.session)))
        return error_set(err,
                         "there is nothing to count; 'pmtop list --available' shows what can be");
    run->report =
        report_open(run->options, run->batch.session, session_interval_ms(run->batch.session) > 0);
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

static int count_and_print(struct run *run)
{
    struct error err;
    const struct child *child = session_command(run->batch.session);
    if (!start(run, &err))
        return console_fail(&err);
    if (!session_release_command(run->batch.session, &err)) {
        console_fail(&err);
        return child->status;
    }
    out_of_memory_outlast(child ? child->pid : 0, NULL);
    start_files(run);
    if (!must_give_up(run))
        run_through_signals(run);
    out_of_memory_outlast(0, NULL);
    return batch_finish(&run->batch);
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

int command_stat(const struct invocation *call)
{
    const struct options *options = &call->options;
    const bool rows_need_stdout = options->format > FORMAT_WIDE && !options->output;
    const bool one_total = options->word_count && !options->interval_count;
    const struct command_style style = {
        .child_stdio = {-1, rows_need_stdout ? STDERR_FILENO : -1, -1},
        .start_set = SET_DEFAULT_PRESET,
        .interval_ms = one_total ? 0 : INTERVAL_DEFAULT_MS,
    };

    struct run run = {.options = options, .batch = {.session = session_create(), .signal_fd = -1}};
    struct error err;
    console_start_spooling();
    const bool opened = open_files(&run, &err) &&
                        configure_session(run.batch.session, &run.config, call, &style, &err);
    if (run.config.catalogs)
        console_warn(catalogs_warnings(run.config.catalogs));
    const int status = opened ? count_and_print(&run) : console_fail(&err);
    report_close(run.report);
    close_files(&run);
    console_stop_spooling();
    batch_close(&run.batch);
    configuration_free(&run.config);
    return run.failed ? EXIT_FAILURE : status;
}
