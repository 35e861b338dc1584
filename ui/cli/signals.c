#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    GRACE_MS = 500,
    GLANCE_MS = 50
};

static uint64_t deadline_ns; /* 0 until a wait finds that pmtop has been told to end */
static bool hurried;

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

int signals_next_for_command(int signal_fd, int *latest)
{
    struct signalfd_siginfo signal;
    while (read(signal_fd, &signal, sizeof(signal)) == sizeof(signal)) {
        const int number = (int)signal.ssi_signo;
        if (number == SIGCHLD)
            continue;
        const bool is_second = *latest && number != SIGHUP;
        *latest = number;
        if (is_second || signal.ssi_code != SI_KERNEL)
            return is_second ? SIGKILL : number;
    }
    return 0;
}

void signals_hurry(void)
{
    hurried = true;
}

static bool is_told_to_end(void)
{
    sigset_t pending;
    sigpending(&pending);
    return hurried || sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
           sigismember(&pending, SIGHUP) || sigismember(&pending, SIGQUIT);
}

void signals_drain(struct spool *spool)
{
    while (spool && !spool_wait(spool, GLANCE_MS)) {
        if (!deadline_ns && is_told_to_end())
            deadline_ns = clock_now_ns() + GRACE_MS * NS_PER_MS;
        if (deadline_ns && clock_now_ns() >= deadline_ns)
            return;
    }
}
