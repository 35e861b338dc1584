#include "count/group/closing.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    PATIENCE_SECONDS = 2
};

void closing_release(struct opener *opener, struct event_fd *event_fd)
{
    if (event_fd->fd < 0)
        return;
    bool may_be_last = event_fd->tracepoint != 0;
    vec_each(waiting, &opener->to_close)
        may_be_last = may_be_last && waiting->tracepoint != event_fd->tracepoint;
    if (may_be_last) {
        opener->kernel->ioctl(event_fd->fd, PERF_EVENT_IOC_DISABLE, 0);
        vec_push(&opener->to_close, (struct slow_fd){event_fd->fd, event_fd->tracepoint});
    } else {
        open_close(opener, event_fd->fd);
    }
    event_fd->fd = -1;
}

bool closing_step(struct opener *opener)
{
    if (opener->to_close.count == 0)
        return false;
    open_close(opener, opener->to_close.items[--opener->to_close.count].fd);
    return true;
}

static int compare_fds(const void *a, const void *b)
{
    return ((const struct slow_fd *)a)->fd - ((const struct slow_fd *)b)->fd;
}

static void close_between(unsigned first, unsigned end)
{
    if (first < end && syscall(SYS_close_range, first, end - 1, 0) != 0) {
        for (unsigned fd = first; fd < end; fd++)
            close((int)fd);
    }
}

/* Forks again, so that nobody has to reap the process that waits. */
static _Noreturn void linger(const struct opener *opener, sem_t *let_go)
{
    unsigned next = 0;
    vec_each(kept, &opener->to_close) {
        close_between(next, (unsigned)kept->fd);
        next = (unsigned)kept->fd + 1;
    }
    close_between(next, (unsigned)opener->descriptors.limit);
    setsid();
    if (chdir("/") == 0 && fork() == 0) {
        const struct timespec deadline =
            timespec_of(clock_read_ns(CLOCK_REALTIME) + PATIENCE_SECONDS * NS_PER_SECOND);
        TEMP_FAILURE_RETRY(sem_timedwait(let_go, &deadline));
    }
    _exit(0);
}

void closing_abandon(struct opener *opener)
{
    sem_t *let_go = MAP_FAILED;
    if (opener->to_close.count > 0 && opener->kernel == &kernel_linux)
        let_go =
            mmap(NULL, sizeof *let_go, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (let_go != MAP_FAILED) {
        sem_init(let_go, 1, 0);
        vec_sort(&opener->to_close, compare_fds);
        const pid_t helper = fork();
        if (helper == 0)
            linger(opener, let_go);
        while (helper > 0 && waitpid(helper, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    while (closing_step(opener))
        continue;
    if (let_go != MAP_FAILED) {
        sem_post(let_go);
        munmap(let_go, sizeof *let_go);
    }
    vec_free(&opener->to_close);
}
