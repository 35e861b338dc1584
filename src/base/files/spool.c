#include "base/files/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/save.h"
#include "base/strbuf.h"

enum route {
    ROUTE_FILE,        /* there is no reader to wait for; the descriptor is the caller's */
    ROUTE_NONBLOCKING, /* opened again, so that O_NONBLOCK is ours alone */
    ROUTE_SOCKET,
    ROUTE_THREAD, /* any write may block, so the thread makes them all */
};

struct spool {
    enum route route;
    int fd;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t changed;
    struct strbuf waiting;
    struct strbuf writing; /* the thread reads this one without the lock */
    int failure;
    bool closed;
    bool abandoned; /* closed in the middle of a write, so the thread frees the spool */
};

/* The master of a pseudo-terminal would open as a new one. Another user's terminal or pipe, as
 * after su, does not open at all. */
static int open_again(int fd)
{
    unsigned number = 0;
    if (ioctl(fd, TIOCGPTN, &number) == 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return -1;
    char path[sizeof("/proc/self/fd/-2147483648")];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    return open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
}

static enum route choose_route(int fd, int *own_fd)
{
    struct stat status;
    if (fstat(fd, &status) < 0 ||
        !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(fd)))
        return ROUTE_FILE;
    if (!S_ISSOCK(status.st_mode) && (*own_fd = open_again(fd)) >= 0)
        return ROUTE_NONBLOCKING;
    if ((*own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) < 0)
        return ROUTE_FILE;
    return S_ISSOCK(status.st_mode) ? ROUTE_SOCKET : ROUTE_THREAD;
}

struct spool *spool_open(int fd)
{
    struct spool *spool = mem_alloc(sizeof(*spool));
    spool->route = choose_route(fd, &spool->fd);
    if (spool->route == ROUTE_FILE)
        spool->fd = fd;
    pthread_mutex_init(&spool->lock, NULL);
    pthread_cond_init(&spool->changed, NULL);
    return spool;
}

static void destroy(struct spool *spool)
{
    if (spool->route != ROUTE_FILE)
        close(spool->fd);
    pthread_cond_destroy(&spool->changed);
    pthread_mutex_destroy(&spool->lock);
    strbuf_free(&spool->waiting);
    strbuf_free(&spool->writing);
    free(spool);
}

static size_t backlog(const struct spool *spool)
{
    return spool->failure ? 0 : spool->waiting.length + spool->writing.length;
}

/* Called with the lock, which it lets go of meanwhile. */
static void write_waiting(struct spool *spool)
{
    const struct strbuf batch = spool->waiting;
    spool->waiting = spool->writing;
    spool->writing = batch;
    pthread_mutex_unlock(&spool->lock);
    const int failure = save_write_all(spool->fd, batch.text, batch.length);
    pthread_mutex_lock(&spool->lock);
    spool->failure = failure;
    /* Elsewhere a backlog is rare, and its room, which may be megabytes, is given back. */
    if (spool->route == ROUTE_THREAD)
        strbuf_truncate(&spool->writing, 0);
    else
        strbuf_free(&spool->writing);
    pthread_cond_broadcast(&spool->changed);
}

static void *write_until_closed(void *data)
{
    struct spool *spool = data;
    pthread_mutex_lock(&spool->lock);
    while (!spool->closed) {
        if (backlog(spool))
            write_waiting(spool);
        else
            pthread_cond_wait(&spool->changed, &spool->lock);
    }
    const bool abandoned = spool->abandoned;
    pthread_mutex_unlock(&spool->lock);
    if (abandoned)
        destroy(spool);
    return NULL;
}

/* Signals are the caller's business. */
static bool start_thread(struct spool *spool)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    spool->has_thread = pthread_create(&spool->thread, NULL, write_until_closed, spool) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return spool->has_thread;
}

/* Returns how much the reader took. */
static size_t write_at_once(struct spool *spool, const char *bytes, size_t size)
{
    if (spool->route == ROUTE_THREAD || backlog(spool) || spool->failure)
        return 0;
    const ssize_t written = spool->route == ROUTE_SOCKET
                                ? send(spool->fd, bytes, size, MSG_DONTWAIT)
                                : write(spool->fd, bytes, size);
    if (written < 0 && errno != EAGAIN && errno != EINTR)
        spool->failure = errno;
    return written < 0 ? 0 : (size_t)written;
}

int spool_write(struct spool *spool, const char *bytes, size_t size)
{
    if (spool->route == ROUTE_FILE)
        return spool->failure ? spool->failure
                              : (spool->failure = save_write_all(spool->fd, bytes, size));
    pthread_mutex_lock(&spool->lock);
    const size_t taken = size ? write_at_once(spool, bytes, size) : 0;
    if (taken < size && !spool->failure) {
        strbuf_add_bytes(&spool->waiting, bytes + taken, size - taken);
        if (spool->has_thread || start_thread(spool))
            pthread_cond_broadcast(&spool->changed);
        else
            write_waiting(spool); /* with no thread to be had, late is better than lost */
    }
    const int failure = spool->failure;
    pthread_mutex_unlock(&spool->lock);
    return failure;
}

size_t spool_backlog(struct spool *spool)
{
    pthread_mutex_lock(&spool->lock);
    const size_t size = backlog(spool);
    pthread_mutex_unlock(&spool->lock);
    return size;
}

bool spool_wait(struct spool *spool, unsigned timeout_ms)
{
    const struct timespec end = timespec_of(clock_now_ns() + timeout_ms * NS_PER_MS);
    pthread_mutex_lock(&spool->lock);
    while (backlog(spool) &&
           pthread_cond_clockwait(&spool->changed, &spool->lock, CLOCK_MONOTONIC, &end) == 0)
        continue;
    const bool is_empty = !backlog(spool);
    pthread_mutex_unlock(&spool->lock);
    return is_empty;
}

int spool_close(struct spool *spool)
{
    if (!spool)
        return 0;
    pthread_mutex_lock(&spool->lock);
    const bool abandoned = spool->abandoned = backlog(spool) > 0;
    const int failure = abandoned ? EAGAIN : spool->failure;
    if (abandoned)
        pthread_detach(spool->thread);
    spool->closed = true;
    pthread_cond_broadcast(&spool->changed);
    pthread_mutex_unlock(&spool->lock);
    if (abandoned)
        return failure;
    if (spool->has_thread)
        pthread_join(spool->thread, NULL);
    destroy(spool);
    return failure;
}

const char *spool_strerror(int failure)
{
    return failure == EAGAIN ? "its reader did not keep up, so the end is missing"
                             : strerror(failure);
}
