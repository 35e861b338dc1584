#include "count/engine.h"

#include "base/clock.h"
#include "count/group/closing.h"
#include "count/group/stale.h"
#include "count/handover.h"

static const struct target_ops *const target_kinds[] = {
    [TARGET_CPUS] = &cpus_target,           [TARGET_CGROUP] = &cgroups_target,
    [TARGET_PROCESSES] = &processes_target, [TARGET_COMMAND] = &command_target,
    [TARGET_USER] = &user_target,           [TARGET_THREADS] = &threads_target,
    [TARGET_CGROUPS] = &cgroups_target,
};

bool engine_init(struct engine *engine, const struct machine *machine, const struct target *target,
                 struct error *err)
{
    engine->scope = (struct scope){.machine = machine};
    engine->set.scope = &engine->scope;
    engine->set.opener = &engine->opener;
    engine->set.counters = &engine->counters;
    pthread_mutex_init(&engine->set.lock, NULL);
    engine->pinning.limit = SIZE_MAX;
    engine->target = (struct live_target){.ops = target_kinds[target->kind], .set = &engine->set};
    attribution_init(&engine->attribution, &engine->target);
    engine->attribution.standby.is_off = target->no_standby;
    engine->interval.attribution = &engine->attribution;
    if (opener_init(&engine->opener, &engine->scope, err) &&
        engine->target.ops->init(&engine->target, target, err)) {
        used_time_init(&engine->interval.used_time, &engine->scope, target);
        return true;
    }
    engine_free(engine);
    return false;
}

void engine_free(struct engine *engine)
{
    vec_each(group, &engine->set.groups)
        group_destroy(&engine->opener, *group);
    vec_free(&engine->set.groups);
    if (engine->target.state)
        engine->target.ops->free(&engine->target);
    closing_abandon(&engine->opener);
    vec_each(counter, &engine->counters)
        counter_free(*counter);
    vec_free(&engine->counters);
    interval_free(&engine->interval);
    attribution_free(&engine->attribution);
    tasks_free(&engine->target.tasks);
    opener_free(&engine->opener);
    vec_free(&engine->scope.aggr_ids);
    pthread_mutex_destroy(&engine->set.lock);
}

static int compare_id_to_requested(const void *id, const void *requested)
{
    const uint32_t left = *(const uint32_t *)id;
    const uint32_t right = ((const struct requested_event *)requested)->id;
    return (left > right) - (left < right);
}

static const struct requested_event *request_for(const struct requested_events *requests,
                                                 const struct counter *counter)
{
    if (requests->events.count == 0)
        return NULL;
    return bsearch(&counter->id, requests->events.items, requests->events.count,
                   sizeof(struct requested_event), compare_id_to_requested);
}

static bool drop_unwanted(struct engine *engine, const struct requested_events *requests)
{
    const size_t before = engine->counters.count;
    for (size_t i = before; i-- > 0;) {
        struct counter *counter = engine->counters.items[i];
        if (request_for(requests, counter))
            continue;
        group_set_lock(&engine->set);
        for (size_t j = 0; j < counter->pmu_event_count; j++)
            stale_detach(&engine->set, &counter->pmu_events[j]);
        vec_remove(&engine->counters, i);
        group_set_unlock(&engine->set);
        counter_free(counter);
    }
    return engine->counters.count < before;
}

static bool admit_new(struct engine *engine, const struct requested_events *requests)
{
    const size_t known = engine->counters.count;
    for (size_t i = known; i < requests->events.count; i++) {
        const struct requested_event *requested = &requests->events.items[i];
        struct counter *counter = counter_create(&engine->scope, &engine->opener.failures,
                                                 requested->id, &requested->event);
        group_set_lock(&engine->set);
        vec_push(&engine->counters, counter);
        group_set_unlock(&engine->set);
    }
    return engine->counters.count > known;
}

static void update_weak_groups(struct engine *engine, const struct requested_events *requests)
{
    for (size_t i = 0; i < engine->counters.count; i++) {
        const uint32_t weak_group = requests->events.items[i].weak_group;
        if (engine->counters.items[i]->weak_group == weak_group)
            continue;
        engine->counters.items[i]->weak_group = weak_group;
        stale_regroup(&engine->set, weak_group);
    }
}

/* Returns whether any group was opened. */
static bool replan_once(struct engine *engine, bool per_task, bool attribution_changes)
{
    struct attribution *attribution = &engine->attribution;
    const enum attribution_level level = attribution_level_for(attribution, per_task);
    const bool runs = level != ATTRIBUTE_NOTHING;
    attribution_changes =
        stale_release_members(&engine->set, attribution_changes && (runs || attribution->runs));
    if (attribution_changes && level != ATTRIBUTE_ALL)
        attribution_give_back_hardware(attribution);
    struct group_plan plan;
    plan_make(&engine->set, &engine->pinning, attribution_changes ? level : ATTRIBUTE_NOTHING,
              &plan);
    if (engine->target.audit && !engine->set.reference)
        plan_add_reference(&engine->set, &plan);
    if (runs && !attribution->runs)
        attribution_start(attribution);
    handover_run(attribution, &plan);
    attribution_adopt(attribution, runs, per_task);
    const bool opened = plan.groups.count > 0;
    plan_free(&plan);
    return opened;
}

/* Opens groups for the events that have none. With `attribution_changes` what attribution covers is
 * decided anew. */
static void replan(struct engine *engine, bool per_task, bool attribution_changes,
                   bool has_new_counters)
{
    bool opened = replan_once(engine, per_task, attribution_changes);
    while (stale_set_ungroupable_apart(&engine->set))
        opened = replan_once(engine, per_task, true) || opened;
    if (!opened && !has_new_counters)
        return;
    group_set_lock(&engine->set);
    attribution_read_groups(&engine->attribution);
    group_set_publish(&engine->set);
    group_set_unlock(&engine->set);
}

void engine_apply(struct engine *engine, const struct requested_events *requests)
{
    struct attribution *attribution = &engine->attribution;
    const bool dropped = drop_unwanted(engine, requests);
    const bool added = admit_new(engine, requests);
    update_weak_groups(engine, requests);
    stale_reunite_topdown(&engine->set);
    if (engine->target.ops->prepare)
        engine->target.ops->prepare(&engine->target, requests->per_task);
    const bool standby_changes = attribution_update_standby(attribution);
    if (!requests->per_task && attribution->standby.level != ATTRIBUTE_ALL)
        engine->pinning.limit = SIZE_MAX;
    replan(engine, requests->per_task,
           requests->per_task != attribution->wanted || standby_changes || dropped || added, added);
    engine->opener.awaits_exec = false;
}

void engine_maintain(struct engine *engine)
{
    struct attribution *attribution = &engine->attribution;
    group_set_lock(&engine->set);
    engine->set.needs_maintenance = false;
    const bool splits = stale_split_starved(&engine->set, &engine->pinning, attribution->runs);
    group_set_unlock(&engine->set);
    const bool standby_changes = attribution_update_standby(attribution);
    if (splits || standby_changes)
        replan(engine, attribution->wanted, standby_changes, false);
    if (engine->target.ops->maintain)
        engine->target.ops->maintain(&engine->target, attribution->wanted);
}

/* The first interval begins with the read that its counts are measured from. */
void engine_start(struct engine *engine)
{
    struct group_set *set = &engine->set;
    const uint64_t start_ns = set->pass_ns ? set->pass_ns : clock_now_ns();
    interval_start(&engine->interval, start_ns);
    engine->attribution.standby.start_ns = start_ns;
    set->reference_is_whole = set->reference && !set->reference->gap;
    if (engine->target.ops->before_read)
        engine->target.ops->before_read(&engine->target);
}

bool engine_read_rings(struct engine *engine)
{
    group_set_lock(&engine->set);
    attribution_drain(&engine->attribution);
    const bool needs_maintenance = attribution_standby_is_due(&engine->attribution);
    group_set_unlock(&engine->set);
    tasks_read_names(&engine->target.tasks, &engine->set.lock);
    return needs_maintenance;
}

bool engine_inspect(struct engine *engine)
{
    interval_look_for_removals(&engine->interval);
    group_set_lock(&engine->set);
    if (engine->scope.whole_cpus)
        attribution_read_groups(&engine->attribution);
    bool needs_maintenance = engine->set.needs_maintenance;
    vec_each(cgroup, &engine->scope.cgroups)
        needs_maintenance |= cgroup->is_removed;
    group_set_unlock(&engine->set);
    return needs_maintenance;
}

bool engine_has_ended(struct engine *engine)
{
    return engine->target.ops->has_ended && engine->target.ops->has_ended(&engine->target);
}
