#include "count/target/coverage.h"

#include "base/clock.h"
#include "count/attribution/attribution.h"
#include "count/event_class.h"
#include "count/target/attach.h"
#include "count/target/audit.h"
#include "count/target/sideband.h"
#include "count/target/user.h"

/* Reading a context switch takes about a microsecond. */
enum {
    STANDBY_SWITCHES = 20000,
    STANDBY_SWITCHES_PER_MS = 2,
    STANDBY_CPUS = 64,
    STANDBY_EVENTS = 16,
};

static const char *const missed_tasks =
    "some of the target's tasks could not be found when this was turned on, such as those whose "
    "parent has gone; name it when pmtop starts";

void coverage_open(struct engine *engine)
{
    if (!engine->audit || engine->users)
        return;
    struct sites threads = {0};
    if (!engine->awaits_exec && !engine->machine->permission.cpu_wide)
        attach_list_threads(engine, &threads);
    struct sideband *sideband = sideband_open(engine->machine, threads.count ? threads.count : 1,
                                              &engine->descriptors, engine->activity_fd);
    vec_free(&threads);
    engine_lock(engine);
    engine->sideband = sideband;
    engine_unlock(engine);
}

static bool counts_hardware(const struct engine *engine)
{
    vec_each(counter, &engine->counters) {
        if ((*counter)->part_count > 0 && (*counter)->event.class == PMU_CORE)
            return true;
    }
    return false;
}

static bool standby_is_cheap(const struct engine *engine)
{
    const size_t cpus = cpuset_count(&engine->scope.cpus);
    size_t events = 0;
    vec_each(counter, &engine->counters)
        events += (*counter)->part_count > 0 && traits_is_software(&(*counter)->event);
    if (events == 0 || events > STANDBY_EVENTS || cpus > STANDBY_CPUS ||
        cpus * STANDBY_EVENTS > engine->descriptors.limit / 4)
        return false;
    if (engine->start_ns == 0 || engine->switches_read <= STANDBY_SWITCHES)
        return true;
    const uint64_t elapsed_ms = (clock_now_ns() - engine->start_ns) / NS_PER_MS;
    return engine->standby == STANDBY_SOFTWARE &&
           engine->switches_read <= STANDBY_SWITCHES + STANDBY_SWITCHES_PER_MS * elapsed_ms;
}

enum standby coverage_standby(const struct engine *engine)
{
    if (!engine->sideband || attribution_obstacle(&engine->scope))
        return STANDBY_OFF;
    if (tasks_have_detached(&engine->tasks))
        return engine->standby == STANDBY_SOFTWARE && !counts_hardware(engine) ? STANDBY_SOFTWARE
                                                                               : STANDBY_ALL;
    return standby_is_cheap(engine) ? STANDBY_SOFTWARE : STANDBY_OFF;
}

void coverage_read_accounts(struct engine *engine)
{
    if (!engine->audit)
        return;
    engine_lock(engine);
    if (engine->sideband)
        sideband_read(engine->sideband, &engine->tasks);
    audit_take_tasks(engine->audit, &engine->tasks, sideband_is_complete(engine->sideband));
    engine_unlock(engine);
    audit_read(engine->audit);
}

static void mark_partial(struct engine *engine, struct counter *counter, const char *reason)
{
    const size_t first = engine->users ? users_place_for_the_rest(engine) : 0;
    const size_t end = engine->users ? first + 1 : engine->scope.aggr_ids.count;
    for (size_t aggr = first; aggr < end; aggr++) {
        struct tally *tally = &counter->tallies[aggr];
        if (engine->users)
            tally->counted = true;
        if (tally->counted)
            tally->trouble = state_weakest(tally->trouble, STATE_NOT_COUNTED);
    }
    counter->reason = counter->reason ? counter->reason : reason;
}

/* Reads that are apart in time differ by what the tasks ran in between, on every CPU. */
static bool lacks_time(const struct engine *engine, uint64_t task_ns, unsigned one_in)
{
    const uint64_t reference_ns = engine->reference->task_ns;
    const uint64_t skew_ns = engine->longest_skew_ns * cpuset_count(&engine->scope.cpus);
    return task_ns + reference_ns / one_in + 2 * skew_ns < reference_ns;
}

static bool has_lost_owners(const struct engine *engine, const struct counter *counter)
{
    for (size_t aggr = 0; aggr < engine->scope.aggr_ids.count; aggr++) {
        if (counter->tallies[aggr].lost_attribution)
            return true;
    }
    return false;
}

/* The rows must not add up to more than the total. Attribution is read at another moment, so what
 * it is ahead by is taken off the inherited counts that follow. */
static void take_attributed(struct tally *tally, bool is_whole)
{
    const uint64_t ahead = is_whole ? tally->ahead : 0;
    const uint64_t inherited = tally->count;
    const uint64_t due = inherited > ahead ? inherited - ahead : 0;
    tally->count = tally->attributed > due ? tally->attributed : due;
    tally->ahead = ahead + tally->count - inherited;
}

/* Returns whether the total takes in the tasks that have lost their inherited counters. */
static bool complete_total(struct engine *engine, struct counter *counter, bool finds_all_tasks)
{
    const bool is_whole =
        counter->owned_throughout && finds_all_tasks && !has_lost_owners(engine, counter);
    if (counter->muted) {
        if (!finds_all_tasks)
            mark_partial(engine, counter, missed_tasks);
        return is_whole;
    }
    /* Attribution's clock includes the switch itself, so a total takes it only where it must. */
    const bool uses_attribution =
        counter->owned &&
        (tasks_have_detached(&engine->tasks) || (engine->wants_owners && !counter->event.is_clock));
    for (size_t aggr = 0; aggr < engine->scope.aggr_ids.count; aggr++) {
        if (uses_attribution)
            take_attributed(&counter->tallies[aggr], is_whole);
        else
            counter->tallies[aggr].ahead = 0;
    }
    return is_whole && tasks_have_detached(&engine->tasks);
}

static void check_late_groups(struct engine *engine)
{
    vec_each(entry, &engine->groups) {
        const struct group *group = *entry;
        if (!group->may_lack_tasks || !group->in_service ||
            !lacks_time(engine, group->task_ns, 100))
            continue;
        vec_each(part, &group->parts) {
            if (!(*part)->counter->muted)
                mark_partial(engine, (*part)->counter, missed_tasks);
        }
    }
}

static const char *find_gap(struct engine *engine, bool has_reference)
{
    if (!engine->audit)
        return NULL;
    const char *gap = audit_judge(
        engine->audit, has_reference
                           ? &(struct usage_amount){.cpu_ns = (int64_t)engine->reference->task_ns,
                                                    .faults = (int64_t)engine->reference->faults}
                           : NULL);
    const char *missed =
        engine->users ? users_take_gap(engine->users, audit_is_unexplained(gap)) : NULL;
    return gap ? gap : missed;
}

void coverage_finish_interval(struct engine *engine)
{
    if (!scope_follows_tasks(&engine->scope))
        return;
    const bool has_reference = engine->reference && engine->reference_is_whole;
    const char *gap = find_gap(engine, has_reference);
    const bool finds_all_tasks = !has_reference || !engine->attribution ||
                                 sideband_is_complete(engine->sideband) ||
                                 !lacks_time(engine, engine->attribution->target_ns, 10);
    vec_each(counter, &engine->counters) {
        if (!complete_total(engine, *counter, finds_all_tasks) && gap && !(*counter)->refusal)
            mark_partial(engine, *counter, gap);
    }
    if (has_reference)
        check_late_groups(engine);
}
