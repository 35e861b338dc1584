#include "cli/compare/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/out_of_memory.h"
#include "cli/signals.h"

enum {
    MESSAGE_BYTES = 700,
    TRIM_MS = 200
};

static bool wake_on(const struct runner *runner, int fd)
{
    return epoll_ctl(runner->wake_fd, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){.events = EPOLLIN}) == 0;
}

/* The messages go to a file, since reading a pipe would wake pmtop and so cost the command time. */
bool runner_open(struct runner *runner, struct error *err)
{
    *runner = (struct runner){{-1, -1, -1}, signals_open_for_batch(err), -1, -1, 0};
    if (runner->signal_fd < 0)
        return false;
    const struct timespec period = {.tv_nsec = TRIM_MS * NS_PER_MS};
    if ((runner->stdio[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC)) < 0 ||
        (runner->stdio[STDOUT_FILENO] = open("/dev/null", O_WRONLY | O_CLOEXEC)) < 0 ||
        (runner->stdio[STDERR_FILENO] = memfd_create("messages", MFD_CLOEXEC)) < 0 ||
        fcntl(runner->stdio[STDERR_FILENO], F_SETFL, O_APPEND) < 0 ||
        (runner->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) < 0 ||
        timerfd_settime(runner->timer_fd, 0, &(struct itimerspec){period, period}, NULL) < 0 ||
        (runner->wake_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        !wake_on(runner, runner->signal_fd) || !wake_on(runner, runner->timer_fd))
        return error_set(err, "cannot prepare the commands' input and output: %s", strerror(errno));
    return true;
}

void runner_close(struct runner *runner)
{
    const int fds[] = {runner->stdio[0],  runner->stdio[1], runner->stdio[2],
                       runner->signal_fd, runner->timer_fd, runner->wake_fd};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
}

static off_t start_of_last_messages(const struct runner *runner)
{
    struct stat status = {0};
    fstat(runner->stdio[STDERR_FILENO], &status);
    return status.st_size > MESSAGE_BYTES ? status.st_size - MESSAGE_BYTES : 0;
}

/* Gives back the memory of all but the last, however much the command says. */
static void trim_messages(const struct runner *runner)
{
    uint64_t ticks = 0;
    if (read(runner->timer_fd, &ticks, sizeof(ticks)) > 0 && start_of_last_messages(runner))
        (void)!fallocate(runner->stdio[STDERR_FILENO], FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                         0, start_of_last_messages(runner));
}

/* `running` is NULL between the runs. */
static void take_signals(struct runner *runner, struct session *running)
{
    for (int number; (number = signals_next_for_command(runner->signal_fd, &runner->signal));) {
        if (running)
            session_signal_command(running, number);
    }
}

static bool fail_with_messages(const struct runner *runner, const char *command, int status,
                               struct error *err)
{
    char said[MESSAGE_BYTES + 1] = "", *start = said;
    const off_t offset = start_of_last_messages(runner);
    const ssize_t size = pread(runner->stdio[STDERR_FILENO], said, MESSAGE_BYTES, offset);
    for (ssize_t i = 0; i < size; i++)
        said[i] = (char)(said[i] ? said[i] : ' ');
    char *line_end = strchr(text_trim(said), '\n');
    start = text_trim(offset && line_end ? line_end : start);
    const bool is_signal = status > EXIT_SIGNALLED && status < EXIT_SIGNALLED + SIGRTMIN;
    return error_set(err, "a command failed with status %d%s%s%s: %.200s%s%s", status,
                     is_signal ? " (" : "", is_signal ? strsignal(status - EXIT_SIGNALLED) : "",
                     is_signal ? ")" : "", command, *start ? "\n" : "", start);
}

bool runner_run(struct runner *runner, struct session *session, const char *command,
                struct error *err)
{
    const struct child *child = session_command(session);
    (void)!ftruncate(runner->stdio[STDERR_FILENO], 0);
    take_signals(runner, NULL);
    if (runner->signal || !session_release_command(session, err))
        return false;
    out_of_memory_outlast(child->pid, NULL);
    while (session_run(session, runner->wake_fd, NULL, NULL, err) == SOURCE_WAITING) {
        take_signals(runner, session);
        if (session_reap_command(session)) {
            session_end_interval(session);
            break;
        }
        trim_messages(runner);
    }
    session_signal_command(session, SIGKILL); /* it has ended, so this only reaps it */
    out_of_memory_outlast(0, NULL);
    take_signals(runner, NULL);
    return !runner->signal &&
           (!child->status || fail_with_messages(runner, command, child->status, err));
}
