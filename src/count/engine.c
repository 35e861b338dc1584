#include "count/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/clock.h"
#include "count/attribution/attribution.h"
#include "count/event_class.h"
#include "count/group/closing.h"
#include "count/group/group_set.h"
#include "count/group/hotplug.h"
#include "count/group/open_group.h"
#include "count/group/opener.h"
#include "count/handover.h"
#include "count/target/audit.h"
#include "count/target/coverage.h"
#include "count/target/sideband.h"
#include "count/target/user.h"

bool engine_init(struct engine *engine, const struct machine *machine, const struct target *target,
                 struct error *err)
{
    engine->machine = machine;
    engine->kernel = machine->kernel;
    engine->pin_limit = SIZE_MAX;
    engine->online_fd = -1;
    open_raise_limit(&engine->descriptors);
    if (!scope_init(&engine->scope, machine, target, err))
        return false;
    engine->activity_fd = epoll_create1(EPOLL_CLOEXEC);
    if (engine->activity_fd < 0) {
        error_set(err, "cannot start counting: %s", strerror(errno));
        scope_free(&engine->scope);
        return false;
    }
    engine->descriptors.spare += engine->scope.watched.count;
    vec_each(watched, &engine->scope.watched) {
        struct epoll_event exit = {.events = EPOLLIN | EPOLLET};
        if (watched->fd >= 0)
            epoll_ctl(engine->activity_fd, EPOLL_CTL_ADD, watched->fd, &exit);
    }
    if (reader_is_live(machine->reader))
        engine->online_fd = open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC);
    pthread_mutex_init(&engine->lock, NULL);
    if (target->kind == TARGET_USER)
        engine->users = users_create(engine);
    engine->tasks.only_descendants = scope_follows_tasks(&engine->scope);
    /* The accounts in /proc are those of the running kernel. */
    if (scope_follows_tasks(&engine->scope) && engine->kernel == &kernel_linux)
        engine->audit = audit_create(&engine->scope);
    return true;
}

static void free_counter(struct counter *counter)
{
    event_free(&counter->event);
    free(counter->parts);
    free(counter->tallies);
    vec_free(&counter->task_counts);
    free(counter);
}

void engine_free(struct engine *engine)
{
    vec_each(group, &engine->groups)
        group_destroy(engine, *group);
    vec_free(&engine->groups);
    sideband_close(engine->sideband);
    closing_abandon(engine);
    vec_each(counter, &engine->counters)
        free_counter(*counter);
    vec_free(&engine->counters);
    attribution_destroy(engine->attribution);
    audit_destroy(engine->audit);
    tasks_free(&engine->tasks);
    thread_rows_free(&engine->thread_rows);
    users_destroy(engine->users);
    failures_free(&engine->failures);
    scope_free(&engine->scope);
    close(engine->activity_fd);
    if (engine->online_fd >= 0)
        close(engine->online_fd);
    pthread_mutex_destroy(&engine->lock);
}

static struct encoding fit_encoding(const struct engine *engine, const struct event *event,
                                    const struct event_part *part)
{
    struct encoding encoding = part->encoding;
    if (engine->scope.user_mode_only)
        encoding.exclude_kernel = encoding.exclude_hv = true;
    /* Without its PMU's type the kernel would give the event to one kind of core. */
    if (event->class == PMU_CORE && part->pmu && engine->machine->core_pmu_count > 1) {
        if (codes_is_generic(&encoding) && encoding.config <= UINT32_MAX)
            encoding.config |= pmu_extended_type(part->pmu);
        else if (encoding.type == PERF_TYPE_RAW)
            encoding.type = part->pmu->type;
    }
    return encoding;
}

static struct counter *create_counter(struct engine *engine, const struct wish *wish)
{
    struct counter *counter = mem_alloc(sizeof *counter);
    counter->id = wish->id;
    event_copy(&counter->event, &wish->event);
    counter->tallies = mem_array(engine->scope.aggr_ids.count, sizeof counter->tallies[0]);
    struct error reason;
    const enum state state = failure_foresee(&engine->scope, &counter->event, &reason);
    if (state != STATE_AVAILABLE) {
        counter->refusal = failures_keep(&engine->failures, state, reason.text);
        return counter;
    }
    counter->parts = mem_array(counter->event.parts.count, sizeof counter->parts[0]);
    vec_each(part, &counter->event.parts) {
        counter->parts[counter->part_count++] = (struct part){
            .counter = counter,
            .pmu = part->pmu,
            .encoding = fit_encoding(engine, &counter->event, part),
            .member_limit = GROUP_MEMBER_LIMIT,
        };
    }
    return counter;
}

static int compare_id_to_wish(const void *id, const void *wish)
{
    const uint32_t left = *(const uint32_t *)id;
    const uint32_t right = ((const struct wish *)wish)->id;
    return (left > right) - (left < right);
}

static const struct wish *wish_for(const struct order *order, const struct counter *counter)
{
    if (order->wishes.count == 0)
        return NULL;
    return bsearch(&counter->id, order->wishes.items, order->wishes.count, sizeof(struct wish),
                   compare_id_to_wish);
}

static bool drop_unwanted(struct engine *engine, const struct order *order)
{
    const size_t before = engine->counters.count;
    for (size_t i = before; i-- > 0;) {
        struct counter *counter = engine->counters.items[i];
        if (wish_for(order, counter))
            continue;
        engine_lock(engine);
        for (size_t part = 0; part < counter->part_count; part++)
            rebuild_detach(engine, &counter->parts[part]);
        vec_remove(&engine->counters, i);
        engine_unlock(engine);
        free_counter(counter);
    }
    return engine->counters.count < before;
}

static bool admit_new(struct engine *engine, const struct order *order)
{
    const size_t known = engine->counters.count;
    for (size_t i = known; i < order->wishes.count; i++) {
        struct counter *counter = create_counter(engine, &order->wishes.items[i]);
        engine_lock(engine);
        vec_push(&engine->counters, counter);
        engine_unlock(engine);
    }
    return engine->counters.count > known;
}

/* A bundle that has gained members is packed anew. Not on tasks: their children would be lost. */
static void regroup_bundles(struct engine *engine, const struct order *order)
{
    for (size_t i = 0; i < engine->counters.count; i++) {
        const uint32_t bundle = order->wishes.items[i].bundle;
        if (engine->counters.items[i]->bundle == bundle)
            continue;
        engine->counters.items[i]->bundle = bundle;
        for (size_t j = 0; j < engine->counters.count && !scope_follows_tasks(&engine->scope);
             j++) {
            const struct counter *mate = engine->counters.items[j];
            for (size_t k = 0; order->wishes.items[j].bundle == bundle && k < mate->part_count;
                 k++) {
                if (mate->parts[k].group)
                    mate->parts[k].group->stale = true;
            }
        }
    }
}

/* A second slots group would take turns with the first. */
static void reunite_topdown(struct engine *engine)
{
    const struct machine *machine = engine->machine;
    vec_each(counter, &engine->counters) {
        const struct event *event = &(*counter)->event;
        if ((*counter)->published || (*counter)->part_count == 0 ||
            !(traits_is_topdown(machine, event) || traits_is_slots(machine, event)))
            continue;
        vec_each(entry, &engine->groups) {
            struct group *group = *entry;
            if (group->pmu == (*counter)->parts[0].pmu && group->parts.count > 0 &&
                (group->adds_slots ||
                 traits_is_slots(machine, &group->parts.items[0]->counter->event)))
                group->stale = true;
        }
    }
}

static enum mode mode_counted(const struct counter *counter)
{
    /* The clocks run through kernel mode whatever they are told. */
    if (counter->event.is_clock)
        return MODE_ALL;
    if (counter->part_count > 0 && counter->parts[0].encoding.exclude_kernel)
        return MODE_USER;
    return counter->event.mode;
}

/* New counters start from one pass of reads, so that all of their places cover the same time. */
static void publish(struct engine *engine)
{
    engine_lock(engine);
    collect_all(engine);
    struct group *reference = engine->reference;
    if (reference && !reference->in_service)
        reference->task_ns = reference->faults = 0;
    vec_each(group, &engine->groups) {
        if (reference && !(*group)->in_service)
            (*group)->task_ns = reference->task_ns;
        (*group)->in_service = true;
    }
    vec_each(entry, &engine->counters) {
        struct counter *counter = *entry;
        if (counter->published)
            continue;
        counter->published = true;
        counter->since_ns = engine->pass_ns;
        counter->mode = mode_counted(counter);
        counter->reason = counter->lost_reason = NULL;
        counter->owned_throughout = counter->owned;
        counter->task_counts.count = 0;
        memset(counter->tallies, 0, engine->scope.aggr_ids.count * sizeof counter->tallies[0]);
    }
    engine_unlock(engine);
}

/* Returns whether what attribution has to cover has changed with it. */
static bool update_standby(struct engine *engine)
{
    engine_lock(engine);
    const enum standby before = engine->standby;
    engine->standby = coverage_standby(engine);
    engine_unlock(engine);
    return engine->standby != before && !engine->wants_owners;
}

void engine_apply(struct engine *engine, const struct order *order)
{
    const bool dropped = drop_unwanted(engine, order);
    const bool added = admit_new(engine, order);
    regroup_bundles(engine, order);
    if (!scope_follows_tasks(&engine->scope))
        reunite_topdown(engine);
    if (!engine->reference)
        coverage_open(engine);
    if (engine->users && (engine->groups.count == 0 || order->owners))
        users_follow(engine, order->owners);
    const bool standby_changes = update_standby(engine);
    if (!order->owners && engine->standby != STANDBY_ALL)
        engine->pin_limit = SIZE_MAX;
    const bool owners_change =
        order->owners != engine->wants_owners || standby_changes || dropped || added;
    if (rebuild(engine, order->owners, owners_change) || added)
        publish(engine);
    engine->awaits_exec = false;
    if (engine->users && order->owners)
        users_name_threads(engine);
}

/* The first interval begins with the read that its counts are measured from. */
void engine_start(struct engine *engine)
{
    engine->start_ns = engine->cut_ns = engine->pass_ns ? engine->pass_ns : clock_now_ns();
    engine->reference_is_whole = engine->reference && !engine->reference->gap;
    coverage_read_accounts(engine);
}

bool engine_read_rings(struct engine *engine)
{
    engine_lock(engine);
    attribution_drain(engine);
    const bool needs_care = coverage_standby(engine) != engine->standby;
    engine_unlock(engine);
    return needs_care;
}

bool engine_inspect(struct engine *engine)
{
    engine_lock(engine);
    if (engine->scope.kind == TARGET_CPUS)
        collect_all(engine);
    const bool needs_care = collect_check_cgroup(engine) || engine->needs_care;
    engine_unlock(engine);
    return needs_care;
}

/* Returns whether that is fewer than before. */
static bool limit_pinned(struct engine *engine, size_t limit)
{
    if (limit >= engine->pin_limit)
        return false;
    engine->pin_limit = limit;
    vec_each(group, &engine->groups)
        (*group)->stale = (*group)->stale || (*group)->pinned;
    return true;
}

/* Something unknown holds a counter, so one fewer is asked for. Returns whether that can be. */
static bool make_room(struct engine *engine, struct group *group)
{
    if (group->pinned)
        return limit_pinned(engine, engine->pinned_count - 1);
    if (engine->attribution && engine->pinned_count > 0 && group->pmu &&
        group->pmu->class == PMU_CORE && limit_pinned(engine, engine->pinned_count))
        return true;
    vec_each(part, &group->parts) {
        const struct event *event = &(*part)->counter->event;
        if (group->parts.count > 1 && !traits_is_topdown(engine->machine, event) &&
            !traits_is_slots(engine->machine, event)) {
            (*part)->member_limit = group->parts.count - 1;
            group->stale = true;
        }
    }
    return group->stale;
}

void engine_care(struct engine *engine)
{
    bool splits = false;
    engine_lock(engine);
    engine->needs_care = false;
    vec_each(entry, &engine->groups) {
        struct group *group = *entry;
        if (group->starved && make_room(engine, group))
            splits = true;
        group->starved = false;
    }
    engine_unlock(engine);
    const bool standby_changes = update_standby(engine);
    if ((splits || standby_changes) && rebuild(engine, engine->wants_owners, standby_changes))
        publish(engine);
    hotplug_revive(engine);
    if (engine->users)
        users_follow(engine, engine->wants_owners);
    if (engine->users && engine->wants_owners)
        users_name_threads(engine);
}
