#include "count/poller.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "count/group/closing.h"

enum {
    WAITING_LIMIT = 2,
    STORE_COUNT = WAITING_LIMIT + 2, /* and the caller's, and the last frame */
    DESCRIPTORS_PER_CPU = 16,
};

struct poller {
    struct engine *engine;
    struct ticker *ticker;
    int wake_fd, control_fd;
    pthread_t thread, worker;
    bool has_thread, has_worker;
    struct frame_store stores[STORE_COUNT];

    pthread_mutex_t lock; /* for the rest; held only for moments */
    pthread_cond_t work;
    struct requested_events requests;
    bool has_requests, needs_maintenance;
    uint32_t interval_ms;
    struct frame_store *waiting[WAITING_LIMIT + 1], *taken;
    size_t waiting_count;
};

static bool is_in_use(const struct poller *poller, const struct frame_store *store)
{
    for (size_t i = 0; i < poller->waiting_count; i++) {
        if (poller->waiting[i] == store)
            return true;
    }
    return poller->taken == store;
}

/* NULL while the caller is behind: the deltas then go on growing. */
static struct frame_store *free_store(struct poller *poller, bool is_last)
{
    pthread_mutex_lock(&poller->lock);
    struct frame_store *store = NULL;
    if (is_last || poller->waiting_count < WAITING_LIMIT) {
        store = poller->stores;
        while (is_in_use(poller, store))
            store++;
    }
    pthread_mutex_unlock(&poller->lock);
    return store;
}

static void ask_for_maintenance(struct poller *poller)
{
    pthread_mutex_lock(&poller->lock);
    poller->needs_maintenance = true;
    pthread_cond_signal(&poller->work);
    pthread_mutex_unlock(&poller->lock);
}

static void deliver(struct poller *poller, bool is_last)
{
    struct frame_store *store = free_store(poller, is_last);
    if (!store)
        return;
    const bool needs_maintenance = interval_end(&poller->engine->interval, store, is_last);
    pthread_mutex_lock(&poller->lock);
    poller->waiting[poller->waiting_count++] = store;
    eventfd_write(poller->wake_fd, 1);
    pthread_mutex_unlock(&poller->lock);
    if (needs_maintenance)
        ask_for_maintenance(poller);
}

static void *poll_counters(void *argument)
{
    struct poller *poller = argument;
    enum tick tick = TICK_DUE;
    while (tick != TICK_ENDED && !poller->engine->opener.quitting) {
        tick = ticker_wait(poller->ticker, poller->engine, poller->control_fd);
        if (tick == TICK_MAINTENANCE)
            ask_for_maintenance(poller);
        else if (tick != TICK_STOPPED)
            deliver(poller, tick == TICK_ENDED);
        if (tick != TICK_STOPPED)
            continue;
        eventfd_t ignored = 0;
        eventfd_read(poller->control_fd, &ignored);
        pthread_mutex_lock(&poller->lock);
        ticker_set_interval(poller->ticker, poller->interval_ms);
        pthread_mutex_unlock(&poller->lock);
    }
    return NULL;
}

static void *open_and_close(void *argument)
{
    struct poller *poller = argument;
    struct engine *engine = poller->engine;
    while (!engine->opener.quitting) {
        pthread_mutex_lock(&poller->lock);
        while (!engine->opener.quitting && !poller->has_requests && !poller->needs_maintenance &&
               engine->opener.to_close.count == 0)
            pthread_cond_wait(&poller->work, &poller->lock);
        struct requested_events requests = poller->requests;
        const bool has_requests = poller->has_requests;
        const bool needs_maintenance = poller->needs_maintenance;
        poller->requests = (struct requested_events){0};
        poller->has_requests = poller->needs_maintenance = false;
        pthread_mutex_unlock(&poller->lock);

        if (has_requests && !engine->opener.quitting)
            engine_apply(engine, &requests);
        requested_events_free(&requests);
        if (needs_maintenance && !engine->opener.quitting)
            engine_maintain(engine);
        if (!has_requests && !engine->opener.quitting)
            closing_step(&engine->opener);
    }
    return NULL;
}

/* Once there are threads, each doubling of the descriptor table sleeps for milliseconds. */
static void grow_descriptor_table(const struct poller *poller)
{
    const struct engine *engine = poller->engine;
    size_t highest = DESCRIPTORS_PER_CPU * (engine->scope.aggr_ids.count + DESCRIPTORS_PER_CPU);
    if (highest >= engine->opener.descriptors.limit)
        highest = engine->opener.descriptors.limit - 1;
    const int fd = fcntl(poller->wake_fd, F_DUPFD_CLOEXEC, (int)highest);
    if (fd >= 0)
        close(fd);
}

/* Signals are the caller's business. Returns 0 or an errno. */
static int start_threads(struct poller *poller)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&poller->worker, NULL, open_and_close, poller);
    poller->has_worker = error == 0;
    if (error == 0)
        error = pthread_create(&poller->thread, NULL, poll_counters, poller);
    poller->has_thread = error == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

struct poller *poller_start(struct engine *engine, struct ticker *ticker, int wake_fd,
                            struct error *err)
{
    struct poller *poller = mem_alloc(sizeof *poller);
    poller->engine = engine;
    poller->ticker = ticker;
    poller->wake_fd = wake_fd;
    pthread_mutex_init(&poller->lock, NULL);
    pthread_cond_init(&poller->work, NULL);
    grow_descriptor_table(poller);
    poller->control_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const int error = poller->control_fd < 0 ? errno : start_threads(poller);
    if (error == 0)
        return poller;
    error_set(err, "cannot start the counting threads: %s; check ulimit -u and ulimit -n",
              strerror(error));
    poller_stop(poller);
    return NULL;
}

void poller_stop(struct poller *poller)
{
    pthread_mutex_lock(&poller->lock);
    poller->engine->opener.quitting = true;
    pthread_cond_signal(&poller->work);
    pthread_mutex_unlock(&poller->lock);
    if (poller->has_thread) {
        eventfd_write(poller->control_fd, 1);
        pthread_join(poller->thread, NULL);
    }
    if (poller->has_worker)
        pthread_join(poller->worker, NULL);
    if (poller->control_fd >= 0)
        close(poller->control_fd);
    for (size_t i = 0; i < STORE_COUNT; i++)
        frame_store_free(&poller->stores[i]);
    requested_events_free(&poller->requests);
    pthread_cond_destroy(&poller->work);
    pthread_mutex_destroy(&poller->lock);
    free(poller);
}

void poller_request(struct poller *poller, const struct requested_events *requests)
{
    struct requested_events copy;
    requested_events_copy(&copy, requests);
    pthread_mutex_lock(&poller->lock);
    struct requested_events replaced = poller->requests;
    poller->requests = copy;
    poller->has_requests = true;
    pthread_cond_signal(&poller->work);
    pthread_mutex_unlock(&poller->lock);
    requested_events_free(&replaced);
}

void poller_set_interval(struct poller *poller, uint32_t interval_ms)
{
    pthread_mutex_lock(&poller->lock);
    poller->interval_ms = interval_ms;
    pthread_mutex_unlock(&poller->lock);
    eventfd_write(poller->control_fd, 1);
}

const struct frame *poller_take(struct poller *poller)
{
    pthread_mutex_lock(&poller->lock);
    poller->taken = poller->waiting_count ? poller->waiting[0] : NULL;
    if (poller->taken) {
        poller->waiting_count--;
        for (size_t i = 0; i < poller->waiting_count; i++)
            poller->waiting[i] = poller->waiting[i + 1];
        eventfd_t ignored = 0;
        if (poller->waiting_count == 0)
            eventfd_read(poller->wake_fd, &ignored);
    }
    const struct frame *frame = poller->taken ? &poller->taken->frame : NULL;
    pthread_mutex_unlock(&poller->lock);
    return frame;
}
