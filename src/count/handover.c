#include "count/handover.h"

#include <sys/ioctl.h>

#include "count/attribution/attribution.h"
#include "count/event_class.h"
#include "count/group/group_set.h"
#include "count/group/open_group.h"
#include "count/group/plan.h"
#include "count/target/attach.h"
#include "count/target/audit.h"
#include "count/target/sideband.h"

static void detach_from(struct engine *engine, struct group *group, const struct part *part)
{
    size_t at = 0;
    while (at < group->parts.count && group->parts.items[at] != part)
        at++;
    if (at == group->parts.count)
        return;
    vec_remove(&group->parts, at);
    group->adds_slots = group->parts.count > 0 &&
                        traits_is_topdown(engine->machine, &group->parts.items[0]->counter->event);
    group->stale = group->stale || group->parts.count == 0;
    vec_each(instance, &group->instances) {
        vec_each(slot, &instance->slots) {
            if (slot->part != part)
                continue;
            slot->part = NULL;
            /* A leader cannot be closed, and would keep a counter from the others. */
            if (slot->fd >= 0 && slot->fd == instance->leader_fd && !group->adds_slots &&
                group_is_on_cpus(engine, group))
                group->stale = true;
        }
    }
}

void rebuild_detach(struct engine *engine, struct part *part)
{
    vec_each(group, &engine->groups)
        detach_from(engine, *group, part);
    part->group = NULL;
}

/* Whether attribution could take over any of the group's parts. */
static bool competes_with_owners(const struct engine *engine, const struct group *group)
{
    if (group->kind == GROUP_OWNERS)
        return true;
    return !scope_follows_tasks(&engine->scope) &&
           (group->kind == GROUP_SOFTWARE || (group->pmu && group->pmu->class == PMU_CORE));
}

/* Returns whether the owners' group has to be planned. */
static bool release_stale_parts(struct engine *engine, bool owners_change)
{
    vec_each(group, &engine->groups)
        owners_change = owners_change || ((*group)->kind == GROUP_OWNERS && (*group)->stale);
    vec_each(entry, &engine->groups) {
        struct group *group = *entry;
        group->stale = group->stale || (owners_change && competes_with_owners(engine, group));
        vec_each(part, &group->parts) {
            if (group->stale && (*part)->group == group)
                (*part)->group = NULL;
        }
    }
    return owners_change;
}

static size_t slots_in(const struct groups *groups)
{
    size_t count = 0;
    vec_each(group, groups) {
        vec_each(instance, &(*group)->instances)
            count += instance->slots.count;
    }
    return count;
}

/* A later group is compared with the reference group. Where that one may lack threads itself, every
 * total is partial for as long as they live. */
static void open_on_tasks(struct engine *engine, const struct plan *plan)
{
    bool is_wanted = false;
    vec_each(group, &plan->groups)
        is_wanted = is_wanted || !group_is_on_cpus(engine, *group);
    if (!is_wanted)
        return;
    struct pids doubtful = {0};
    attach_groups(engine, &plan->groups, &doubtful);
    const bool found_all = doubtful.count == 0 && sideband_is_complete(engine->sideband);
    vec_each(group, &plan->groups)
        (*group)->may_lack_tasks =
            engine->reference && !found_all && !group_is_on_cpus(engine, *group);
    engine_lock(engine);
    if (plan->reference)
        audit_doubt(engine->audit, &doubtful);
    engine_unlock(engine);
    vec_free(&doubtful);
}

static void open_plan(struct engine *engine, struct plan *plan)
{
    vec_each(group, &plan->groups) {
        if (group_is_on_cpus(engine, *group))
            group_lay_out(engine, *group, NULL, &(*group)->instances);
    }
    engine->descriptors.wanted = slots_in(&engine->groups) + slots_in(&plan->groups) +
                                 plan->additions.count * engine->scope.aggr_ids.count;
    open_on_tasks(engine, plan);
    vec_each(group, &plan->groups) {
        for (size_t i = 0; group_is_on_cpus(engine, *group) && i < (*group)->instances.count; i++)
            instance_open(engine, *group, &(*group)->instances.items[i]);
    }
    if (plan->extended)
        group_extend(engine, plan->extended, &plan->additions);
}

static struct instance *instance_of(const struct group *group, size_t at)
{
    return at < group->instances.count ? &group->instances.items[at] : NULL;
}

static bool holds_counters(const struct group *group)
{
    return group->kind == GROUP_HARDWARE || group->pinned;
}

static void retire(struct engine *engine, struct group *group, struct instance *instance,
                   enum credit credit)
{
    if (instance->leader_fd >= 0)
        engine->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    collect_instance(engine, group, instance, credit);
    if (credit == CREDIT_ALL)
        attribution_settle_instance(engine, instance);
    instance->status = INSTANCE_WAITING;
}

/* Hardware counters must be given up before they can be taken. Other groups overlap with their
 * successors, which start from a read between two of the old one: the stretch between those is
 * shared, and is empty for all but the busiest events. */
static void hand_over_at(struct engine *engine, const struct plan *plan, const struct groups *stale,
                         size_t at)
{
    const uint64_t began_ns = engine->kernel->now_ns();
    vec_each(old, stale) {
        if (instance_of(*old, at) && holds_counters(*old))
            retire(engine, *old, instance_of(*old, at), CREDIT_ALL);
    }
    vec_each(fresh, &plan->groups) {
        if (instance_of(*fresh, at))
            instance_switch_on(engine, instance_of(*fresh, at));
    }
    const uint64_t switched_ns = engine->kernel->now_ns();
    vec_each(old, stale) {
        if (instance_of(*old, at) && holds_counters(*old))
            collect_note_handover(instance_of(*old, at), switched_ns - began_ns, false);
    }
    bool overlaps = false;
    vec_each(old, stale) {
        struct instance *instance = instance_of(*old, at);
        if (!instance || holds_counters(*old))
            continue;
        overlaps = overlaps || (*old)->parts.count > 0;
        collect_instance(engine, *old, instance, CREDIT_ALL);
        attribution_settle_instance(engine, instance);
    }
    vec_each(fresh, &plan->groups) {
        struct instance *instance = instance_of(*fresh, at);
        if (!overlaps || !instance || (*fresh)->kind == GROUP_HARDWARE)
            continue;
        collect_instance(engine, *fresh, instance, CREDIT_NONE);
        vec_each(slot, &instance->slots)
            slot->settled = slot->value;
    }
    vec_each(old, stale) {
        struct instance *instance = instance_of(*old, at);
        if (instance && !holds_counters(*old))
            retire(engine, *old, instance, CREDIT_HALF);
        if (instance && (*old)->kind == GROUP_OWNERS && tasks_have_detached(&engine->tasks))
            collect_note_handover(instance, engine->kernel->now_ns() - began_ns, true);
    }
}

static size_t most_instances(const struct groups *groups, size_t most)
{
    vec_each(group, groups)
        most = (*group)->instances.count > most ? (*group)->instances.count : most;
    return most;
}

/* The turns that a group has missed show only beside its residence, in a whole pass. */
static void take_last_pass(struct engine *engine, const struct groups *stale)
{
    bool has_residence = false;
    vec_each(group, stale)
        has_residence = has_residence || ((*group)->residence && (*group)->parts.count > 0);
    if (has_residence)
        collect_all(engine);
    vec_each(group, stale)
        (*group)->in_service = false;
}

/* One site at a time, so that a tick never waits for long. */
static void hand_over(struct engine *engine, const struct plan *plan)
{
    struct groups stale = {0};
    vec_each(group, &engine->groups) {
        if ((*group)->stale)
            vec_push(&stale, *group);
    }
    engine_lock(engine);
    take_last_pass(engine, &stale);
    if (plan->reference)
        engine->reference = plan->reference;
    vec_each(group, &plan->groups)
        vec_push(&engine->groups, *group);
    engine_unlock(engine);
    const size_t sites = most_instances(&plan->groups, most_instances(&stale, 0));
    for (size_t at = 0; at < sites; at++) {
        engine_lock(engine);
        hand_over_at(engine, plan, &stale, at);
        engine_unlock(engine);
    }
    vec_free(&stale);
}

static bool is_needed(const struct engine *engine, const struct group *group)
{
    if (group->kind != GROUP_RESIDENCE)
        return !group->stale;
    vec_each(other, &engine->groups) {
        if ((*other)->residence == group && !(*other)->stale)
            return true;
    }
    return false;
}

static void sweep(struct engine *engine)
{
    struct groups gone = {0};
    engine_lock(engine);
    for (size_t i = engine->groups.count; i-- > 0;) {
        if (!is_needed(engine, engine->groups.items[i])) {
            vec_push(&gone, engine->groups.items[i]);
            vec_remove(&engine->groups, i);
        }
    }
    engine_unlock(engine);
    vec_each(group, &gone)
        group_destroy(engine, *group);
    vec_free(&gone);
    vec_each(group, &engine->groups)
        group_shed(engine, *group);
}

static bool set_misfits_apart(struct engine *engine)
{
    bool found = false;
    engine_lock(engine);
    vec_each(counter, &engine->counters) {
        for (size_t i = 0; i < (*counter)->part_count; i++) {
            struct part *part = &(*counter)->parts[i];
            if (!part->misfit)
                continue;
            part->misfit = false;
            part->member_limit = 1;
            rebuild_detach(engine, part);
            found = true;
        }
    }
    engine_unlock(engine);
    return found;
}

static enum plan_owners what_to_own(const struct engine *engine, bool owners)
{
    if (attribution_obstacle(&engine->scope))
        return OWN_NOTHING;
    if (owners || engine->standby == STANDBY_ALL)
        return OWN_ALL;
    return engine->standby == STANDBY_SOFTWARE ? OWN_SOFTWARE : OWN_NOTHING;
}

static bool rebuild_once(struct engine *engine, bool owners, bool owners_change)
{
    const enum plan_owners owned = what_to_own(engine, owners);
    const bool samples = owned != OWN_NOTHING;
    owners_change = release_stale_parts(engine, owners_change && (samples || engine->attribution));
    if (owners_change && owned != OWN_ALL)
        attribution_give_back_hardware(engine);
    struct plan plan;
    plan_make(engine, owners_change ? owned : OWN_NOTHING, &plan);
    if (samples && !engine->attribution)
        attribution_start(engine);
    open_plan(engine, &plan);
    hand_over(engine, &plan);
    sweep(engine);
    attribution_adopt(engine, samples, owners);
    const bool opened = plan.groups.count > 0;
    plan_free(&plan);
    return opened;
}

bool rebuild(struct engine *engine, bool owners, bool owners_change)
{
    bool opened = rebuild_once(engine, owners, owners_change);
    while (set_misfits_apart(engine))
        opened = rebuild_once(engine, owners, true) || opened;
    return opened;
}
