#include "proc/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_NOT_RUNNABLE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128,
    CLASSIC_SIGNALS = 32,
};

static struct {
    sigset_t blocked, ignored;
    struct rlimit descriptors;
} inherited;

__attribute__((constructor)) static void remember_inheritance(void)
{
    sigprocmask(SIG_BLOCK, NULL, &inherited.blocked);
    getrlimit(RLIMIT_NOFILE, &inherited.descriptors);
    sigemptyset(&inherited.ignored);
    for (int number = 1; number < CLASSIC_SIGNALS; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&inherited.ignored, number);
    }
}

static void set_disposition(int number, bool ignored)
{
    const struct sigaction action = {.sa_handler = ignored ? SIG_IGN : SIG_DFL};
    sigaction(number, &action, NULL);
}

static void take_stdio(const int stdio[static 3])
{
    /* Copies first, since one may be the target of another. */
    int copies[3];
    for (int fd = 0; fd < 3; fd++)
        copies[fd] = stdio[fd] < 0 ? -1 : fcntl(stdio[fd], F_DUPFD_CLOEXEC, 3);
    for (int fd = 0; fd < 3; fd++) {
        if (copies[fd] >= 0)
            dup2(copies[fd], fd);
    }
}

static _Noreturn void await_release(int link_fd, char *const argv[], const int stdio[static 3])
{
    take_stdio(stdio);
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        set_disposition(number, sigismember(&inherited.ignored, number) == 1);
    sigprocmask(SIG_SETMASK, &inherited.blocked, NULL);
    setrlimit(RLIMIT_NOFILE, &inherited.descriptors);

    char go = 0;
    send(link_fd, "", 1, MSG_NOSIGNAL);
    if (TEMP_FAILURE_RETRY(read(link_fd, &go, 1)) == 1) {
        execvp(argv[0], argv);
        const int error = errno;
        send(link_fd, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(STATUS_NOT_FOUND);
}

bool child_prepare(struct child *child, char *const argv[], const int stdio[static 3],
                   struct error *err)
{
    *child = (struct child){.pid = -1, .name = argv[0], .link_fd = -1};
    int link[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) != 0)
        return error_set(err, "cannot start '%s': %s", argv[0], strerror(errno));
    if (sigismember(&inherited.ignored, SIGCHLD) == 1)
        set_disposition(SIGCHLD, false); /* or the kernel would discard its status */
    child->pid = fork();
    if (child->pid == 0) {
        close(link[0]);
        await_release(link[1], argv, stdio);
    }
    const int error = errno;
    close(link[1]);
    if (child->pid < 0) {
        close(link[0]);
        return error_set(err, "cannot start '%s': %s", argv[0], strerror(error));
    }
    child->link_fd = link[0];
    /* What it does to get ready must be in the kernel's accounts before those are first read. */
    (void)!TEMP_FAILURE_RETRY(read(child->link_fd, &(char){0}, 1));
    return true;
}

bool child_release(struct child *child, struct error *err)
{
    int error = 0;
    send(child->link_fd, "", 1, MSG_NOSIGNAL);
    const bool failed =
        TEMP_FAILURE_RETRY(read(child->link_fd, &error, sizeof error)) == sizeof error;
    close(child->link_fd);
    child->link_fd = -1;
    if (!failed)
        return true;
    child_reap(child, true);
    child->status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
    if (error == ENOENT && child->name[strcspn(child->name, "=/")] == '=')
        return error_set(err, "%s: command not found; to set a variable, put env before it",
                         child->name);
    if (error == ENOENT && !strchr(child->name, '/'))
        return error_set(err, "%s: command not found; check its spelling and PATH", child->name);
    return error_set(err, "cannot run '%s': %s", child->name, strerror(error));
}

bool child_reap(struct child *child, bool wait)
{
    int status = 0;
    const struct mode_times before = proc_own_children_time();
    if (child->ended || child->pid <= 0 ||
        TEMP_FAILURE_RETRY(waitpid(child->pid, &status, wait ? 0 : WNOHANG)) == 0)
        return child->ended;
    const struct mode_times after = proc_own_children_time();
    child->times =
        (struct mode_times){after.user_ns - before.user_ns, after.system_ns - before.system_ns};
    child->status =
        WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    child->ended = true;
    return true;
}

void child_abandon(struct child *child)
{
    if (child->link_fd < 0 || child->pid <= 0)
        return;
    kill(child->pid, SIGKILL);
    close(child->link_fd);
    child->link_fd = -1;
    child_reap(child, true);
}
