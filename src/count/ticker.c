#include "count/ticker.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "count/attribution.h"

enum {
    /* Before Linux 5.3 nothing signals the end of a process that is not our child. */
    EXIT_CHECK_MS = 20
};

bool ticker_init(struct ticker *ticker, struct error *err)
{
    *ticker = (struct ticker){.timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)};
    return ticker->timer_fd >= 0 || error_set(err, "cannot make a timer: %s", strerror(errno));
}

void ticker_free(struct ticker *ticker)
{
    if (ticker->timer_fd >= 0)
        close(ticker->timer_fd);
}

void ticker_set_interval(struct ticker *ticker, uint32_t interval_ms)
{
    ticker->interval_ns = interval_ms * NS_PER_MS;
    ticker->armed = false;
}

static void arm(struct ticker *ticker)
{
    const uint64_t deadline_ns = ticker->interval_ns ? ticker->last_ns + ticker->interval_ns : 0;
    const struct itimerspec once = {.it_value = {.tv_sec = (time_t)(deadline_ns / NS_PER_SECOND),
                                                 .tv_nsec = (long)(deadline_ns % NS_PER_SECOND)}};
    timerfd_settime(ticker->timer_fd, TFD_TIMER_ABSTIME, &once, NULL);
    ticker->armed = true;
}

/* After a long delay, such as a stop by Ctrl-Z, the beat starts afresh: no burst of short ticks. */
static void advance(struct ticker *ticker)
{
    const uint64_t now_ns = clock_now_ns();
    ticker->last_ns += ticker->interval_ns;
    if (now_ns > ticker->last_ns + ticker->interval_ns / 2)
        ticker->last_ns = now_ns;
    ticker->armed = false;
}

static bool must_ask_for_exit(const struct scope *scope)
{
    vec_each(watched, &scope->watched) {
        if (watched->fd < 0)
            return true;
    }
    return false;
}

static void attend(struct engine *engine)
{
    struct epoll_event events[64];
    while (epoll_wait(engine->activity_fd, events, COUNT_OF(events), 0) == COUNT_OF(events))
        continue;
    engine_lock(engine);
    attribution_drain(engine);
    engine_unlock(engine);
}

enum tick ticker_wait(struct ticker *ticker, struct engine *engine, int stop_fd)
{
    if (!ticker->armed)
        arm(ticker);
    const bool asks = must_ask_for_exit(&engine->scope);
    while (!ticker->ended) {
        struct pollfd fds[] = {{.fd = stop_fd, .events = POLLIN},
                               {.fd = engine->activity_fd, .events = POLLIN},
                               {.fd = ticker->timer_fd, .events = POLLIN}};
        if (poll(fds, COUNT_OF(fds), asks ? EXIT_CHECK_MS : -1) < 0)
            continue;
        if (fds[0].revents)
            return TICK_STOPPED;
        if (fds[1].revents)
            attend(engine);
        ticker->ended = (fds[1].revents || asks) && scope_has_ended(&engine->scope);
        if (!ticker->ended && fds[2].revents) {
            advance(ticker);
            return TICK_DUE;
        }
    }
    return TICK_ENDED;
}
