#include "cli/stat/hook.h"

#include <paths.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/output/console.h"

/* A terminal has already sent its own signal to the hook. */
static void await_end(struct batch *batch, struct child *child)
{
    while (!child_reap(child, false)) {
        struct signalfd_siginfo signal;
        poll(&(struct pollfd){.fd = batch->signal_fd, .events = POLLIN}, 1, -1);
        if (read(batch->signal_fd, &signal, sizeof(signal)) != sizeof(signal) ||
            signal.ssi_signo == SIGCHLD)
            continue;
        const int number = (int)signal.ssi_signo;
        const bool is_second = batch->signal && number != SIGHUP;
        if (is_second || signal.ssi_code != SI_KERNEL)
            kill(child->pid, is_second ? SIGKILL : number);
        batch->signal = number;
    }
}

int hook_run(struct batch *batch, const char *option, const char *command,
             const int stdio[static 3])
{
    struct strlist words = {0};
    strlist_add(&words, _PATH_BSHELL);
    strlist_add(&words, "-c");
    strlist_add(&words, command);
    char *const argv[] = {words.items[0], words.items[1], words.items[2], NULL};
    struct child child;
    struct error err;
    const bool started = batch_take_signals(batch, &err) &&
                         child_prepare(&child, argv, stdio, &err) && child_release(&child, &err);
    if (started)
        await_end(batch, &child);
    strlist_free(&words);
    if (!started)
        return console_fail(&err);
    if (child.status && !batch->signal)
        console_say("%s failed with status %d: %s", option, child.status, command);
    return child.status;
}
