#include "count/handover.h"

static struct instance *instance_of(const struct group *group, size_t at)
{
    return at < group->instances.count ? &group->instances.items[at] : NULL;
}

static bool holds_counters(const struct group *group)
{
    return group->kind == GROUP_HARDWARE || group->pinned;
}

static void retire(struct attribution *attribution, struct group *group, struct instance *instance,
                   enum credit credit)
{
    if (instance->leader_fd >= 0)
        attribution->set->opener->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    group_set_read_one(attribution->set, group, instance, credit);
    if (credit == CREDIT_ALL)
        attribution_settle_instance(attribution, instance);
    if (!instance->is_due)
        instance->status = INSTANCE_WAITING;
}

static void hand_over_at(struct attribution *attribution, const struct plan *plan,
                         const struct groups *stale, size_t at)
{
    const uint64_t began_ns = attribution->set->opener->kernel->now_ns();
    vec_each(old, stale) {
        if (instance_of(*old, at) && holds_counters(*old))
            retire(attribution, *old, instance_of(*old, at), CREDIT_ALL);
    }
    vec_each(fresh, &plan->groups) {
        if (instance_of(*fresh, at))
            instance_switch_on(attribution->set->opener, instance_of(*fresh, at));
    }
    const uint64_t switched_ns = attribution->set->opener->kernel->now_ns();
    vec_each(old, stale) {
        if (instance_of(*old, at) && holds_counters(*old))
            instance_note_handover(instance_of(*old, at), switched_ns - began_ns, false);
    }
    bool overlaps = false;
    vec_each(old, stale) {
        struct instance *instance = instance_of(*old, at);
        if (!instance || holds_counters(*old))
            continue;
        overlaps = overlaps || (*old)->parts.count > 0;
        group_set_read_one(attribution->set, *old, instance, CREDIT_ALL);
        attribution_settle_instance(attribution, instance);
    }
    vec_each(fresh, &plan->groups) {
        struct instance *instance = instance_of(*fresh, at);
        if (!overlaps || !instance || (*fresh)->kind == GROUP_HARDWARE)
            continue;
        group_set_read_one(attribution->set, *fresh, instance, CREDIT_NONE);
        vec_each(slot, &instance->slots)
            slot->settled = slot->value;
    }
    vec_each(old, stale) {
        struct instance *instance = instance_of(*old, at);
        if (instance && !holds_counters(*old))
            retire(attribution, *old, instance, CREDIT_HALF);
        if (instance && (*old)->kind == GROUP_OWNERS &&
            tasks_have_detached(&attribution->target->tasks))
            instance_note_handover(instance, attribution->set->opener->kernel->now_ns() - began_ns,
                                   true);
    }
}

static size_t most_instances(const struct groups *groups, size_t most)
{
    vec_each(group, groups)
        most = (*group)->instances.count > most ? (*group)->instances.count : most;
    return most;
}

/* The turns that a group has missed show only beside its residence, in a whole pass. */
static void take_last_pass(struct attribution *attribution, const struct groups *stale)
{
    bool has_residence = false;
    vec_each(group, stale)
        has_residence = has_residence || ((*group)->residence && (*group)->parts.count > 0);
    if (has_residence)
        attribution_read_groups(attribution);
    vec_each(group, stale)
        (*group)->in_service = false;
}

/* One CPU or thread at a time, so that a tick never waits for long. */
static void hand_over(struct attribution *attribution, const struct plan *plan)
{
    struct groups stale = {0};
    vec_each(group, &attribution->set->groups) {
        if ((*group)->stale)
            vec_push(&stale, *group);
    }
    group_set_lock(attribution->set);
    take_last_pass(attribution, &stale);
    if (plan->reference)
        attribution->set->reference = plan->reference;
    vec_each(group, &plan->groups)
        vec_push(&attribution->set->groups, *group);
    group_set_unlock(attribution->set);
    const size_t sites = most_instances(&plan->groups, most_instances(&stale, 0));
    for (size_t at = 0; at < sites; at++) {
        group_set_lock(attribution->set);
        hand_over_at(attribution, plan, &stale, at);
        group_set_unlock(attribution->set);
    }
    group_set_lock(attribution->set);
    group_set_read_due(attribution->set);
    group_set_unlock(attribution->set);
    vec_free(&stale);
}

static bool is_needed(const struct group_set *set, const struct group *group)
{
    if (group->kind != GROUP_RESIDENCE)
        return !group->stale;
    vec_each(other, &set->groups) {
        if ((*other)->residence == group && !(*other)->stale)
            return true;
    }
    return false;
}

static void sweep(struct group_set *set)
{
    struct groups gone = {0};
    group_set_lock(set);
    for (size_t i = set->groups.count; i-- > 0;) {
        if (!is_needed(set, set->groups.items[i])) {
            vec_push(&gone, set->groups.items[i]);
            vec_remove(&set->groups, i);
        }
    }
    group_set_unlock(set);
    vec_each(group, &gone)
        group_destroy(set->opener, *group);
    vec_free(&gone);
    vec_each(group, &set->groups)
        group_shed(set->opener, *group, &set->lock);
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

static void open_plan(struct live_target *target, const struct plan *plan)
{
    struct group_set *set = target->set;
    vec_each(group, &plan->groups) {
        if ((*group)->on_cpus)
            group_lay_out(set->scope, *group, NULL, &(*group)->instances);
    }
    set->opener->descriptors.wanted = slots_in(&set->groups) + slots_in(&plan->groups) +
                                      plan->additions.count * set->scope->aggr_ids.count;
    if (target->ops->attach)
        target->ops->attach(target, &plan->groups);
    vec_each(group, &plan->groups) {
        for (size_t i = 0; (*group)->on_cpus && i < (*group)->instances.count; i++)
            instance_open(set->opener, *group, &(*group)->instances.items[i]);
    }
    if (plan->extended)
        group_extend(set->opener, plan->extended, &plan->additions, &set->lock);
}

void handover_run(struct attribution *attribution, const struct plan *plan)
{
    open_plan(attribution->target, plan);
    hand_over(attribution, plan);
    sweep(attribution->set);
}
