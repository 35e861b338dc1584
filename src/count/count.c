#include "count/count.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "count/group/closing.h"
#include "count/poller.h"

struct counting {
    struct requested_events requests;
    VEC(struct aggr_id) aggr_ids; /* as they were at first; the engine's change under its lock */
    struct ticker ticker;
    int wake_fd;
    bool started;
    struct poller *poller;    /* NULL for COUNT_IN_CALLER */
    struct frame_store store; /* for COUNT_IN_CALLER */
    struct engine engine;
};

struct counting *count_create(const struct machine *machine, const struct target *target,
                              uint32_t interval_ms, struct error *err)
{
    struct counting *counting = mem_alloc(sizeof *counting);
    if (!engine_init(&counting->engine, machine, target, err)) {
        free(counting);
        return NULL;
    }
    counting->requests.machine = machine;
    vec_each(aggr, &counting->engine.scope.aggr_ids)
        vec_push(&counting->aggr_ids, *aggr);
    struct cpu_accounts *accounts = &counting->engine.interval.accounts;
    cpu_accounts_init(accounts, &counting->engine.scope);
    for (size_t i = 0; accounts->follow_processes && i < accounts->cpus.count; i++)
        vec_push(&counting->aggr_ids, accounts->cpus.items[i]);
    counting->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (counting->wake_fd < 0)
        error_set(err, "cannot start counting: %s", strerror(errno));
    if (!ticker_init(&counting->ticker, err) || counting->wake_fd < 0) {
        count_destroy(counting);
        return NULL;
    }
    ticker_set_interval(&counting->ticker, interval_ms);
    return counting;
}

void count_destroy(struct counting *counting)
{
    if (!counting)
        return;
    if (counting->poller)
        poller_stop(counting->poller);
    engine_free(&counting->engine);
    ticker_free(&counting->ticker);
    if (counting->wake_fd >= 0)
        close(counting->wake_fd);
    frame_store_free(&counting->store);
    requested_events_free(&counting->requests);
    vec_free(&counting->aggr_ids);
    free(counting);
}

const struct aggr_id *count_aggr_ids(const struct counting *counting, size_t *count)
{
    *count = counting->aggr_ids.count;
    return counting->aggr_ids.items;
}

/* Only a target with `accounts_only` gets this far without the rights for it. */
static bool has_only_accounts(const struct counting *counting)
{
    const struct scope *scope = &counting->engine.scope;
    return scope->whole_cpus && !scope->machine->permission.cpu_wide;
}

void count_judge(const struct counting *counting, struct event *event)
{
    if (event->state != STATE_AVAILABLE)
        return;
    if (cpu_account_named(event->canonical) != CPU_ACCOUNT_NONE) {
        if (!counting->engine.interval.accounts.cpus.count)
            event_refuse(event, STATE_UNSUPPORTED,
                         "the kernel keeps it for whole CPUs, and not for a process or a cgroup; "
                         "use -a, or task-clock for the target's own CPU time");
        return;
    }
    if (has_only_accounts(counting)) {
        const struct permission *permission = &counting->engine.scope.machine->permission;
        event_refuse(event, STATE_NO_PERMISSION,
                     "you may not count whole CPUs (%s); to allow it: %s", permission->cause,
                     permission->fix);
        return;
    }
    struct error reason;
    const enum state state = failure_foresee(&counting->engine.scope, event, &reason);
    if (state != STATE_AVAILABLE)
        event_refuse(event, state, "%s", reason.text);
}

void count_add(struct counting *counting, const struct event *const events[], size_t count,
               bool together, uint32_t ids[])
{
    const struct event **counted = mem_array(count, sizeof(const struct event *));
    uint32_t *counted_ids = mem_array(count, sizeof(*counted_ids));
    size_t counted_count = 0;
    for (size_t i = 0; i < count; i++) {
        const enum cpu_account_kind account = cpu_account_named(events[i]->canonical);
        ids[i] = 0;
        if (account == CPU_ACCOUNT_NONE)
            counted[counted_count++] = events[i];
        else
            ids[i] = cpu_accounts_add(&counting->engine.interval.accounts, account,
                                      &counting->requests.last_id);
    }
    requested_events_add(&counting->requests, counted, counted_count, together, counted_ids);
    for (size_t i = 0, next = 0; i < count; i++)
        ids[i] = ids[i] ? ids[i] : counted_ids[next++];
    free(counted);
    free(counted_ids);
}

void count_remove(struct counting *counting, const uint32_t ids[], size_t count)
{
    requested_events_remove(&counting->requests, ids, count);
    for (size_t i = 0; i < count; i++)
        cpu_accounts_remove(&counting->engine.interval.accounts, ids[i]);
}

void count_set_attribution(struct counting *counting, bool on)
{
    if (counting->requests.per_task == on || has_only_accounts(counting))
        return;
    counting->requests.per_task = on;
    count_commit(counting);
}

static void apply_here(struct counting *counting)
{
    engine_apply(&counting->engine, &counting->requests);
    while (closing_step(&counting->engine.opener))
        continue;
}

bool count_start(struct counting *counting, enum count_pace pace, struct error *err)
{
    struct engine *engine = &counting->engine;
    engine->opener.awaits_exec = engine->target.ops->starts_at_exec;
    const bool opens_now = pace == COUNT_IN_CALLER || engine->opener.awaits_exec;
    if (opens_now)
        apply_here(counting);
    engine_start(engine);
    counting->ticker.last_ns = engine->interval.start_ns;
    if (pace == COUNT_IN_BACKGROUND) {
        counting->poller = poller_start(engine, &counting->ticker, counting->wake_fd, err);
        if (!counting->poller)
            return false;
    }
    counting->started = true;
    if (!opens_now)
        count_commit(counting);
    return true;
}

void count_commit(struct counting *counting)
{
    if (counting->poller)
        poller_request(counting->poller, &counting->requests);
    else if (counting->started)
        apply_here(counting);
}

void count_set_interval(struct counting *counting, uint32_t interval_ms)
{
    if (counting->poller)
        poller_set_interval(counting->poller, interval_ms);
    else
        ticker_set_interval(&counting->ticker, interval_ms);
}

enum state count_outcome(const struct counting *counting, uint32_t id, struct error *reason)
{
    static const struct failure nowhere = {
        STATE_UNSUPPORTED, "its PMU covers none of the chosen CPUs; choose others with -C"};
    if (counting->poller)
        return STATE_AVAILABLE;
    vec_each(entry, &counting->engine.counters) {
        const struct counter *counter = *entry;
        if (counter->id != id || counter->opened)
            continue;
        const struct failure *failure = counter->refusal ? counter->refusal : counter->failure;
        if (!failure && counting->engine.target.ops->may_have_no_tasks)
            break; /* there may be processes later */
        failure = failure ? failure : &nowhere;
        error_set(reason, "%s", failure->reason);
        return failure->state;
    }
    return STATE_AVAILABLE;
}

int count_wake_fd(const struct counting *counting)
{
    return counting->wake_fd;
}

const struct frame *count_take(struct counting *counting)
{
    return counting->poller ? poller_take(counting->poller) : NULL;
}

static const struct frame *cut_here(struct counting *counting, bool is_last)
{
    if (interval_end(&counting->engine.interval, &counting->store, is_last) && !is_last)
        engine_maintain(&counting->engine);
    return &counting->store.frame;
}

static const struct frame *await_poller(struct counting *counting, int stop_fd)
{
    for (;;) {
        struct pollfd fds[] = {{.fd = stop_fd, .events = POLLIN},
                               {.fd = counting->wake_fd, .events = POLLIN}};
        if (poll(fds, COUNT_OF(fds), -1) > 0)
            return fds[0].revents ? NULL : poller_take(counting->poller);
    }
}

const struct frame *count_wait(struct counting *counting, int stop_fd)
{
    if (counting->poller)
        return await_poller(counting, stop_fd);
    enum tick tick = TICK_MAINTENANCE;
    while ((tick = ticker_wait(&counting->ticker, &counting->engine, stop_fd)) == TICK_MAINTENANCE)
        engine_maintain(&counting->engine);
    return tick == TICK_STOPPED ? NULL : cut_here(counting, tick == TICK_ENDED);
}

const struct frame *count_now(struct counting *counting)
{
    const struct frame *frame = cut_here(counting, engine_has_ended(&counting->engine));
    counting->ticker.last_ns = counting->engine.interval.began_ns;
    counting->ticker.armed = false;
    return frame;
}
