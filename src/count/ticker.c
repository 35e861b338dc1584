#include "count/ticker.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"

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
    const struct itimerspec once = {.it_value = timespec_of(deadline_ns)};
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

static bool attend(struct engine *engine)
{
    struct epoll_event events[64];
    while (epoll_wait(engine->opener.activity_fd, events, COUNT_OF(events), 0) == COUNT_OF(events))
        continue;
    return engine_read_rings(engine);
}

/* -1 for never. */
static int inspection_period_ms(const struct ticker *ticker, const struct target_ops *ops)
{
    const int period_ms = ticker->interval_ns ? ops->inspect_ms : ops->inspect_tickless_ms;
    return period_ms > 0 ? period_ms : -1;
}

static bool inspect_if_due(struct ticker *ticker, struct engine *engine, int period_ms)
{
    if (period_ms < 0 || clock_now_ns() < ticker->inspected_ns + (uint64_t)period_ms * NS_PER_MS)
        return false;
    ticker->inspected_ns = clock_now_ns();
    return engine_inspect(engine);
}

enum tick ticker_wait(struct ticker *ticker, struct engine *engine, int stop_fd)
{
    if (!ticker->armed)
        arm(ticker);
    const bool asks = engine->target.must_poll_for_end;
    const int period_ms = inspection_period_ms(ticker, engine->target.ops);
    while (!ticker->ended) {
        struct pollfd fds[] = {{.fd = stop_fd, .events = POLLIN},
                               {.fd = engine->opener.activity_fd, .events = POLLIN},
                               {.fd = ticker->timer_fd, .events = POLLIN}};
        if (poll(fds, COUNT_OF(fds), asks ? EXIT_CHECK_MS : period_ms) < 0)
            continue;
        if (fds[0].revents)
            return TICK_STOPPED;
        const bool needs_maintenance = fds[1].revents && attend(engine);
        ticker->ended = (fds[1].revents || asks) && engine_has_ended(engine);
        if (!ticker->ended && fds[2].revents) {
            advance(ticker);
            return TICK_DUE;
        }
        if (!ticker->ended && (needs_maintenance || inspect_if_due(ticker, engine, period_ms)))
            return TICK_MAINTENANCE;
    }
    return TICK_ENDED;
}
