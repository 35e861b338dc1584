/* pmtop stat: count, and print rows. */
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/out_of_memory.h"
#include "cli/output/console.h"
#include "cli/output/destination.h"
#include "cli/output/report.h"
#include "cli/session.h"
#include "cli/signals.h"
#include "session/recording.h"

struct run {
    const struct options *options;
    struct session session;
    struct report *report;
    struct destination *destination;
    struct recording *recording; /* NULL when there is none, or once it has failed */
    bool printing;               /* until a write fails, or the reader goes */
    bool failed;                 /* a write did, and that has been said */
    int signal_fd;
    bool interrupted; /* the COMMAND has been told to end */
};

/* The first signal is for the COMMAND, whose end we then report. A terminal has already sent its
 * own to the COMMAND as well. One hangup may come twice, from the shell and from the kernel, so
 * none counts as a second signal. */
static bool should_stop(struct run *run)
{
    struct signalfd_siginfo signal;
    struct child *child = &run->session.child;
    if (read(run->signal_fd, &signal, sizeof(signal)) != sizeof(signal))
        return false;
    const int number = (int)signal.ssi_signo;
    if (number == SIGCHLD)
        return run->session.has_child && child_reap(child, false);
    const bool stops = !run->session.has_child || (run->interrupted && number != SIGHUP);
    if (stops || number == SIGTERM)
        signals_hurry();
    if (stops)
        return true;
    run->interrupted |= number != SIGHUP;
    if (signal.ssi_code != SI_KERNEL)
        kill(child->pid, number);
    return false;
}

static void fail(struct run *run, const struct error *err)
{
    console_fail(err);
    run->failed = true;
}

static void stop_recording(struct run *run)
{
    struct error err;
    if (!recording_stop(run->recording, &err))
        fail(run, &err);
    run->recording = NULL;
}

static void record(struct run *run, const struct frame *frame)
{
    struct error err;
    if (run->recording && !recording_add(run->recording, frame, &err)) {
        fail(run, &err);
        stop_recording(run);
    }
}

static void print(struct run *run)
{
    if (!run->printing)
        return;
    struct error err;
    const enum delivery result =
        destination_write(run->destination, report_frame(run->report), &err);
    run->printing = result == DELIVERED;
    if (result == DELIVERY_FAILED)
        fail(run, &err);
}

/* Trouble with the rows or the recording ends the run, unless that would end a COMMAND. Then the
 * other of the two goes on as well. */
static bool must_give_up(const struct run *run)
{
    return !run->session.has_child && (run->failed || !run->printing);
}

static void take_intervals(struct run *run)
{
    struct monitor *monitor = run->session.monitor;
    for (uint64_t taken = 0;;) {
        const struct frame *frame = count_wait(monitor->counting, run->signal_fd);
        const bool stopping = !frame;
        if (stopping && !should_stop(run))
            continue;
        frame = stopping ? count_now(monitor->counting) : frame;
        record(run, frame);
        if (must_give_up(run))
            return;
        monitor_feed(monitor, frame);
        print(run);
        if (stopping || must_give_up(run) || monitor->ended ||
            ++taken == run->options->interval_count)
            return;
    }
}

/* As with perf, a COMMAND that outlasts the counting is told to end; that is no failure of its. */
static int finish_child(struct run *run)
{
    struct child *child = &run->session.child;
    const struct monitor *monitor = run->session.monitor;
    if (!run->session.has_child)
        return EXIT_SUCCESS;
    if (!child_reap(child, monitor->ended && monitor->target.kind == TARGET_COMMAND)) {
        kill(child->pid, SIGTERM);
        console_say("counting has ended before %s, which was sent SIGTERM", child->name);
        return EXIT_SUCCESS;
    }
    if (run->interrupted && child->status == EXIT_SIGNALLED + SIGINT)
        signals_hurry();
    return child->status;
}

static bool start(struct run *run, struct error *err)
{
    struct monitor *monitor = run->session.monitor;
    const struct permission *permission = &run->session.machine->permission;
    run->signal_fd = signals_open_for_batch(err);
    if (run->signal_fd < 0)
        return false;
    if (monitor->target.kind == TARGET_USER)
        console_say("counting only your own processes%s: %s\nTo count every CPU: %s",
                    permission->kernel_mode ? "" : ", in user mode", permission->cause,
                    permission->fix);
    monitor_set_attribution(monitor, run->options->split == SPLIT_PROCESS);
    if (!monitor_start(monitor, COUNT_IN_CALLER, err))
        return false;
    if (!report_idle_watches(&monitor->selection))
        return error_set(err,
                         "there is nothing to count; 'pmtop list --available' shows what can be");
    run->report = report_open(run->options, monitor, monitor->interval_ms > 0);
    return true;
}

/* Only now is it certain that there will be something to put in place of the old files. */
static void start_files(struct run *run)
{
    struct error err;
    destination_start_live(run->destination);
    run->printing = true;
    if (run->recording && !recording_attach(run->recording, run->session.monitor, &err)) {
        fail(run, &err);
        stop_recording(run);
    }
}

static int count_and_print(struct run *run)
{
    struct error err;
    if (!start(run, &err))
        return console_fail(&err);
    if (!session_release_child(&run->session, &err)) {
        console_fail(&err);
        return run->session.child.status;
    }
    out_of_memory_outlast(run->session.has_child ? run->session.child.pid : 0, NULL);
    start_files(run);
    if (!must_give_up(run))
        take_intervals(run);
    out_of_memory_outlast(0, NULL);
    return finish_child(run);
}

/* Before signals are blocked, since a named pipe opens only once it has a reader. */
static bool open_files(struct run *run, struct error *err)
{
    const struct options *options = run->options;
    if (!report_check(options, err) || !destination_check(options, options->record, err))
        return false;
    if (options->record && !(run->recording = recording_open(options->record, options->force, err)))
        return false;
    run->destination = destination_open(options, err);
    return run->destination != NULL;
}

static void close_files(struct run *run)
{
    struct error err;
    signals_drain(recording_spool(run->recording));
    stop_recording(run);
    if (!destination_close(run->destination, &err))
        fail(run, &err);
}

int command_stat(const struct invocation *call)
{
    const struct options *options = &call->options;
    const bool rows_need_stdout = options->format > FORMAT_TABLE && !options->output;
    const bool one_total = options->word_count && !options->interval_count;
    const struct session_style style = {
        .child_stdio = {-1, rows_need_stdout ? STDERR_FILENO : -1, -1},
        .start_set = SET_DEFAULT_PRESET,
        .interval_ms = one_total ? 0 : INTERVAL_DEFAULT_MS,
    };

    struct run run = {.options = options, .signal_fd = -1};
    struct error err;
    console_start_spooling();
    const bool opened = open_files(&run, &err) && session_open(&run.session, call, &style, &err);
    if (run.session.catalogs)
        console_warn(catalogs_warnings(run.session.catalogs));
    const int status = opened ? count_and_print(&run) : console_fail(&err);
    report_close(run.report);
    close_files(&run);
    console_stop_spooling();
    if (run.signal_fd >= 0)
        close(run.signal_fd);
    session_close(&run.session);
    return run.failed ? EXIT_FAILURE : status;
}
