#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>

static int open_with(const int *extra, size_t extra_count, struct error *err)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < extra_count; i++)
        sigaddset(&signals, extra[i]);

    const int fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (fd < 0)
        error_set(err, "cannot watch for signals: %s", strerror(errno));
    else
        pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return fd;
}

int signals_open_for_batch(struct error *err)
{
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    return open_with((const int[]){SIGHUP}, hangup.sa_handler != SIG_IGN, err);
}

int signals_open_for_terminal(struct error *err)
{
    static const int extra[] = {SIGHUP, SIGQUIT, SIGWINCH, SIGTSTP, SIGCONT};
    return open_with(extra, COUNT_OF(extra), err);
}
