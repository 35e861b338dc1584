#include "cli/batch.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/out_of_memory.h"
#include "cli/output/console.h"
#include "cli/signals.h"

bool batch_take_signals(struct batch *batch, struct error *err)
{
    if (batch->signal_fd < 0)
        batch->signal_fd = signals_open_for_batch(err);
    return batch->signal_fd >= 0;
}

bool batch_start(struct batch *batch, struct error *err)
{
    const struct permission *permission = &session_machine(batch->session)->permission;
    if (!batch_take_signals(batch, err))
        return false;
    if (session_target(batch->session)->kind == TARGET_USER)
        console_say("counting only your own processes%s: %s\nTo count every CPU: %s",
                    permission->kernel_mode ? "" : ", in user mode", permission->cause,
                    permission->fix);
    return true;
}

int batch_release_command(struct batch *batch)
{
    struct error err;
    const struct child *child = session_command(batch->session);
    if (!session_release_command(batch->session, &err)) {
        console_fail(&err);
        return child->status;
    }
    out_of_memory_outlast(child ? child->pid : 0, NULL);
    return EXIT_SUCCESS;
}

/* The first signal is for the COMMAND, whose end we then report. A terminal has already sent its
 * own to the COMMAND as well. One hangup may come twice, from the shell and from the kernel, so
 * none counts as a second signal. */
bool batch_should_stop(struct batch *batch)
{
    struct signalfd_siginfo signal;
    const struct child *child = session_command(batch->session);
    if (read(batch->signal_fd, &signal, sizeof(signal)) != sizeof(signal))
        return false;
    const int number = (int)signal.ssi_signo;
    if (number == SIGCHLD)
        return session_reap_command(batch->session);
    batch->signal = number;
    const bool stops = !child || (batch->interrupted && number != SIGHUP);
    if (stops || number == SIGTERM)
        signals_hurry();
    if (stops)
        return true;
    batch->interrupted |= number != SIGHUP;
    if (signal.ssi_code != SI_KERNEL)
        session_signal_command(batch->session, number);
    return false;
}

bool batch_is_told_to_end(struct batch *batch)
{
    while (signals_next_for_command(batch->signal_fd, &batch->signal))
        continue;
    return batch->signal != 0;
}

void batch_await_command(struct batch *batch)
{
    while (session_command(batch->session) && !session_reap_command(batch->session) &&
           !batch_should_stop(batch))
        poll(&(struct pollfd){.fd = batch->signal_fd, .events = POLLIN}, 1, -1);
}

bool batch_outlives_target(struct batch *batch)
{
    const struct child *child = session_command(batch->session);
    if (!child || !session_has_ended(batch->session) ||
        session_target(batch->session)->kind == TARGET_COMMAND ||
        session_reap_command(batch->session))
        return false;
    console_say("the target has ended; waiting for %s", child->name);
    return true;
}

/* As with perf, a COMMAND that outlasts a limit is told to end; that is no failure of its. */
int batch_finish(struct batch *batch)
{
    const struct child *child = session_command(batch->session);
    out_of_memory_outlast(0, NULL);
    if (!child)
        return EXIT_SUCCESS;
    if (session_signal_command(batch->session, SIGTERM)) {
        console_say("counting has ended before %s, which was sent SIGTERM", child->name);
        return EXIT_SUCCESS;
    }
    if (batch->interrupted && child->status == EXIT_SIGNALLED + SIGINT)
        signals_hurry();
    return child->status;
}

void batch_close(struct batch *batch)
{
    if (batch->signal_fd >= 0)
        close(batch->signal_fd);
    session_close(batch->session);
}
