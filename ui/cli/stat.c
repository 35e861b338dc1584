/* pmtop stat: count, and print rows. */
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/console.h"
#include "cli/destination.h"
#include "cli/report.h"
#include "cli/session.h"
#include "cli/signals.h"
#include "monitor/recording.h"

struct run {
    const struct options *options;
    struct session session;
    struct report *report;
    struct destination *destination;
    struct recording *recording;
    int signal_fd;
    bool interrupted; /* the COMMAND has been told to end */
};

/* The first signal is for the COMMAND, whose end we then report. A terminal has already sent its
 * own to the COMMAND as well. */
static bool should_stop(struct run *run)
{
    struct signalfd_siginfo signal;
    struct child *child = &run->session.child;
    if (read(run->signal_fd, &signal, sizeof(signal)) != sizeof(signal))
        return false;
    if (signal.ssi_signo == SIGCHLD)
        return run->session.has_child && child_reap(child, false);
    if (!run->session.has_child || run->interrupted)
        return true;
    run->interrupted = true;
    if (signal.ssi_code != SI_KERNEL)
        kill(child->pid, (int)signal.ssi_signo);
    return false;
}

static enum delivery print_intervals(struct run *run, struct error *err)
{
    struct monitor *monitor = run->session.monitor;
    for (uint64_t printed = 0;;) {
        const struct frame *frame = count_wait(monitor->counting, run->signal_fd);
        const bool stopping = !frame;
        if (stopping && !should_stop(run))
            continue;
        frame = stopping ? count_now(monitor->counting) : frame;
        if (run->recording && !recording_add(run->recording, frame, err))
            return DELIVERY_FAILED;
        monitor_feed(monitor, frame);
        const enum delivery result =
            destination_write(run->destination, report_frame(run->report), err);
        if (result != DELIVERED || stopping || monitor->ended ||
            ++printed == run->options->interval_count)
            return result;
    }
}

/* As with perf, a COMMAND that outlasts the counting is told to end; that is no failure of its. */
static int finish_child(struct run *run)
{
    struct child *child = &run->session.child;
    const struct monitor *monitor = run->session.monitor;
    if (!run->session.has_child)
        return EXIT_SUCCESS;
    if (child_reap(child, monitor->ended && monitor->target.kind == TARGET_COMMAND))
        return child->status;
    kill(child->pid, SIGTERM);
    return EXIT_SUCCESS;
}

static bool start(struct run *run, struct error *err)
{
    struct monitor *monitor = run->session.monitor;
    const struct permission *permission = &run->session.machine->permission;
    if (monitor->target.kind == TARGET_USER)
        console_say("counting only your own processes%s: %s\nTo count every CPU: %s",
                    permission->kernel_mode ? "" : ", in user mode", permission->cause,
                    permission->fix);
    run->signal_fd = signals_open_for_batch(err);
    if (run->signal_fd < 0)
        return false;
    monitor_set_attribution(monitor, run->options->split == SPLIT_PROCESS);
    if (!monitor_start(monitor, COUNT_IN_CALLER, err))
        return false;
    if (!report_idle_watches(&monitor->selection))
        return error_set(err,
                         "there is nothing to count; 'pmtop list --available' shows what can be");
    run->report = report_open(run->options, monitor, monitor->interval_ms > 0);
    run->destination = destination_open(run->options, err);
    if (run->destination && run->options->record)
        run->recording = recording_start(monitor, run->options->record, run->options->force, err);
    return run->destination && (run->recording || !run->options->record);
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
    const enum delivery result = print_intervals(run, &err);
    const int status = finish_child(run);
    return result == DELIVERY_FAILED ? console_fail(&err) : status;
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
    if (!report_check(options, &err) || !destination_check(options, options->record, &err) ||
        (options->record && !recording_may_start(options->record, options->force, &err)))
        return console_fail(&err);
    const bool opened = session_open(&run.session, call, &style, &err);
    if (run.session.catalogs)
        console_warn(catalogs_warnings(run.session.catalogs));
    int status = opened ? count_and_print(&run) : console_fail(&err);
    report_close(run.report);
    if (!destination_close(run.destination, &err))
        status = console_fail(&err);
    if (!recording_stop(run.recording, &err))
        status = console_fail(&err);
    if (run.signal_fd >= 0)
        close(run.signal_fd);
    session_close(&run.session);
    return status;
}
