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

struct background {
    struct engine *engine;
    struct ticker *ticker;
    int wake_fd, control_fd;
    pthread_t poller, worker;
    bool has_poller, has_worker;
    struct frame_store stores[STORE_COUNT];

    pthread_mutex_t lock; /* for the rest; held only for moments */
    pthread_cond_t work;
    struct roster roster;
    bool has_roster, needs_maintenance;
    uint32_t interval_ms;
    struct frame_store *waiting[WAITING_LIMIT + 1], *taken;
    size_t waiting_count;
};

static bool is_in_use(const struct background *background, const struct frame_store *store)
{
    for (size_t i = 0; i < background->waiting_count; i++) {
        if (background->waiting[i] == store)
            return true;
    }
    return background->taken == store;
}

/* NULL while the caller is behind: the tallies then go on growing. */
static struct frame_store *free_store(struct background *background, bool is_last)
{
    pthread_mutex_lock(&background->lock);
    struct frame_store *store = NULL;
    if (is_last || background->waiting_count < WAITING_LIMIT) {
        store = background->stores;
        while (is_in_use(background, store))
            store++;
    }
    pthread_mutex_unlock(&background->lock);
    return store;
}

static void ask_for_care(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    background->needs_maintenance = true;
    pthread_cond_signal(&background->work);
    pthread_mutex_unlock(&background->lock);
}

static void deliver(struct background *background, bool is_last)
{
    struct frame_store *store = free_store(background, is_last);
    if (!store)
        return;
    const bool needs_maintenance = interval_end(&background->engine->interval, store, is_last);
    pthread_mutex_lock(&background->lock);
    background->waiting[background->waiting_count++] = store;
    eventfd_write(background->wake_fd, 1);
    pthread_mutex_unlock(&background->lock);
    if (needs_maintenance)
        ask_for_care(background);
}

static void *poll_counters(void *argument)
{
    struct background *background = argument;
    enum tick tick = TICK_DUE;
    while (tick != TICK_ENDED && !background->engine->opener.quitting) {
        tick = ticker_wait(background->ticker, background->engine, background->control_fd);
        if (tick == TICK_CARE)
            ask_for_care(background);
        else if (tick != TICK_STOPPED)
            deliver(background, tick == TICK_ENDED);
        if (tick != TICK_STOPPED)
            continue;
        eventfd_t ignored = 0;
        eventfd_read(background->control_fd, &ignored);
        pthread_mutex_lock(&background->lock);
        ticker_set_interval(background->ticker, background->interval_ms);
        pthread_mutex_unlock(&background->lock);
    }
    return NULL;
}

static void *open_and_close(void *argument)
{
    struct background *background = argument;
    struct engine *engine = background->engine;
    while (!engine->opener.quitting) {
        pthread_mutex_lock(&background->lock);
        while (!engine->opener.quitting && !background->has_roster &&
               !background->needs_maintenance && engine->opener.to_close.count == 0)
            pthread_cond_wait(&background->work, &background->lock);
        struct roster roster = background->roster;
        const bool has_roster = background->has_roster;
        const bool needs_maintenance = background->needs_maintenance;
        background->roster = (struct roster){0};
        background->has_roster = background->needs_maintenance = false;
        pthread_mutex_unlock(&background->lock);

        if (has_roster && !engine->opener.quitting)
            engine_apply(engine, &roster);
        roster_free(&roster);
        if (needs_maintenance && !engine->opener.quitting)
            engine_maintain(engine);
        if (!has_roster && !engine->opener.quitting)
            closing_step(&engine->opener);
    }
    return NULL;
}

/* Once there are threads, each doubling of the descriptor table sleeps for milliseconds. */
static void grow_descriptor_table(const struct background *background)
{
    const struct engine *engine = background->engine;
    size_t highest = DESCRIPTORS_PER_CPU * (engine->scope.aggr_ids.count + DESCRIPTORS_PER_CPU);
    if (highest >= engine->opener.descriptors.limit)
        highest = engine->opener.descriptors.limit - 1;
    const int fd = fcntl(background->wake_fd, F_DUPFD_CLOEXEC, (int)highest);
    if (fd >= 0)
        close(fd);
}

/* Signals are the caller's business. Returns 0 or an errno. */
static int start_threads(struct background *background)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&background->worker, NULL, open_and_close, background);
    background->has_worker = error == 0;
    if (error == 0)
        error = pthread_create(&background->poller, NULL, poll_counters, background);
    background->has_poller = error == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

struct background *background_start(struct engine *engine, struct ticker *ticker, int wake_fd,
                                    struct error *err)
{
    struct background *background = mem_alloc(sizeof *background);
    background->engine = engine;
    background->ticker = ticker;
    background->wake_fd = wake_fd;
    pthread_mutex_init(&background->lock, NULL);
    pthread_cond_init(&background->work, NULL);
    grow_descriptor_table(background);
    background->control_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const int error = background->control_fd < 0 ? errno : start_threads(background);
    if (error == 0)
        return background;
    error_set(err, "cannot start the counting threads: %s; check ulimit -u and ulimit -n",
              strerror(error));
    background_stop(background);
    return NULL;
}

void background_stop(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    background->engine->opener.quitting = true;
    pthread_cond_signal(&background->work);
    pthread_mutex_unlock(&background->lock);
    if (background->has_poller) {
        eventfd_write(background->control_fd, 1);
        pthread_join(background->poller, NULL);
    }
    if (background->has_worker)
        pthread_join(background->worker, NULL);
    if (background->control_fd >= 0)
        close(background->control_fd);
    for (size_t i = 0; i < STORE_COUNT; i++)
        frame_store_free(&background->stores[i]);
    roster_free(&background->roster);
    pthread_cond_destroy(&background->work);
    pthread_mutex_destroy(&background->lock);
    free(background);
}

void background_request(struct background *background, const struct roster *roster)
{
    struct roster copy;
    roster_copy(&copy, roster);
    pthread_mutex_lock(&background->lock);
    struct roster replaced = background->roster;
    background->roster = copy;
    background->has_roster = true;
    pthread_cond_signal(&background->work);
    pthread_mutex_unlock(&background->lock);
    roster_free(&replaced);
}

void background_set_interval(struct background *background, uint32_t interval_ms)
{
    pthread_mutex_lock(&background->lock);
    background->interval_ms = interval_ms;
    pthread_mutex_unlock(&background->lock);
    eventfd_write(background->control_fd, 1);
}

const struct frame *background_take(struct background *background)
{
    pthread_mutex_lock(&background->lock);
    background->taken = background->waiting_count ? background->waiting[0] : NULL;
    if (background->taken) {
        background->waiting_count--;
        for (size_t i = 0; i < background->waiting_count; i++)
            background->waiting[i] = background->waiting[i + 1];
        eventfd_t ignored = 0;
        if (background->waiting_count == 0)
            eventfd_read(background->wake_fd, &ignored);
    }
    const struct frame *frame = background->taken ? &background->taken->frame : NULL;
    pthread_mutex_unlock(&background->lock);
    return frame;
}
