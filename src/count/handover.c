#include "count/handover.h"

static struct open_group *open_group_at(const struct event_group *group, size_t at)
{
    return at < group->open_groups.count ? &group->open_groups.items[at] : NULL;
}

static bool holds_counters(const struct event_group *group)
{
    return group->kind == GROUP_HARDWARE || group->pinned;
}

static void retire(struct attribution *attribution, struct event_group *group,
                   struct open_group *open, enum credit credit)
{
    open->enables_due = 0;
    if (open->leader_fd >= 0)
        attribution->set->opener->kernel->ioctl(open->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    group_set_read_one(attribution->set, group, open, credit);
    if (credit == CREDIT_ALL)
        attribution_flush_one(attribution, open);
    if (!open->is_due)
        open->status = OPEN_GROUP_WAITING;
}

static void hand_over_at(struct attribution *attribution, const struct event_groups *opened,
                         const struct event_groups *stale, size_t at)
{
    const uint64_t began_ns = attribution->set->opener->kernel->now_ns();
    vec_each(old, stale) {
        if (open_group_at(*old, at) && holds_counters(*old))
            retire(attribution, *old, open_group_at(*old, at), CREDIT_ALL);
    }
    vec_each(fresh, opened) {
        if (open_group_at(*fresh, at))
            open_group_enable(attribution->set->opener, open_group_at(*fresh, at));
    }
    const uint64_t switched_ns = attribution->set->opener->kernel->now_ns();
    vec_each(old, stale) {
        if (open_group_at(*old, at) && holds_counters(*old))
            open_group_note_handover(open_group_at(*old, at), switched_ns - began_ns, false);
    }
    bool overlaps = false;
    vec_each(old, stale) {
        struct open_group *open = open_group_at(*old, at);
        if (!open || holds_counters(*old))
            continue;
        overlaps = overlaps || (*old)->members.count > 0;
        group_set_read_one(attribution->set, *old, open, CREDIT_ALL);
        attribution_flush_one(attribution, open);
    }
    vec_each(fresh, opened) {
        struct open_group *open = open_group_at(*fresh, at);
        if (!overlaps || !open || (*fresh)->kind == GROUP_HARDWARE)
            continue;
        group_set_read_one(attribution->set, *fresh, open, CREDIT_NONE);
        vec_each(event_fd, &open->fds)
            event_fd->flushed = event_fd->value;
    }
    vec_each(old, stale) {
        struct open_group *open = open_group_at(*old, at);
        if (open && !holds_counters(*old))
            retire(attribution, *old, open, CREDIT_HALF);
        if (open && (*old)->kind == GROUP_ATTRIBUTION &&
            tasks_have_detached(&attribution->target->tasks))
            open_group_note_handover(open, attribution->set->opener->kernel->now_ns() - began_ns,
                                     true);
    }
}

static size_t most_open_groups(const struct event_groups *groups, size_t most)
{
    vec_each(group, groups)
        most = (*group)->open_groups.count > most ? (*group)->open_groups.count : most;
    return most;
}

/* The turns that a group has missed show only beside its `pmu_time`, in a whole pass. */
static void take_last_pass(struct attribution *attribution, const struct event_groups *stale)
{
    const bool has_pmu_time =
        vec_any(group, stale, (*group)->pmu_time && (*group)->members.count > 0);
    if (has_pmu_time)
        attribution_read_groups(attribution);
    vec_each(group, stale)
        (*group)->in_service = false;
}

static bool replaces_groups_on_threads(const struct event_groups *stale)
{
    return vec_any(group, stale, !(*group)->on_cpus && (*group)->members.count > 0);
}

/* An old group also counts the tasks that inherited it, while each of those has a successor of its
 * own, and nothing tells which go together. So all stop before any starts, and every thread may
 * have missed the whole time. The groups are taken out of both lists. */
static void hand_over_threads(struct attribution *attribution, struct event_groups *opened,
                              struct event_groups *stale)
{
    struct opener *opener = attribution->set->opener;
    const uint64_t began_ns = opener->kernel->now_ns();
    vec_each(old, stale) {
        for (size_t i = 0; !(*old)->on_cpus && i < (*old)->open_groups.count; i++)
            retire(attribution, *old, open_group_at(*old, i), CREDIT_ALL);
    }
    vec_each(fresh, opened) {
        for (size_t i = 0; !(*fresh)->on_cpus && i < (*fresh)->open_groups.count; i++)
            open_group_enable(opener, open_group_at(*fresh, i));
    }
    const uint64_t took_ns = opener->kernel->now_ns() - began_ns;
    vec_each(fresh, opened) {
        for (size_t i = 0; !(*fresh)->on_cpus && i < (*fresh)->open_groups.count; i++)
            open_group_note_handover(open_group_at(*fresh, i), took_ns, false);
    }
    vec_keep(group, opened, (*group)->on_cpus);
    vec_keep(group, stale, (*group)->on_cpus);
}

/* Where it can, one CPU or thread at a time, so that a tick never waits for long. */
static void hand_over(struct attribution *attribution, const struct group_plan *plan)
{
    struct group_set *set = attribution->set;
    struct event_groups stale = {0};
    struct event_groups opened = {0};
    vec_each(group, &set->groups) {
        if ((*group)->stale)
            vec_push(&stale, *group);
    }
    group_set_lock(set);
    take_last_pass(attribution, &stale);
    if (plan->reference)
        set->reference = plan->reference;
    vec_each(group, &plan->groups) {
        vec_push(&set->groups, *group);
        vec_push(&opened, *group);
    }
    if (replaces_groups_on_threads(&stale))
        hand_over_threads(attribution, &opened, &stale);
    group_set_unlock(set);
    const size_t count = most_open_groups(&opened, most_open_groups(&stale, 0));
    for (size_t at = 0; at < count; at++) {
        group_set_lock(set);
        hand_over_at(attribution, &opened, &stale, at);
        group_set_unlock(set);
    }
    group_set_lock(set);
    group_set_read_due(set);
    group_set_unlock(set);
    vec_free(&opened);
    vec_free(&stale);
}

static bool is_needed(const struct group_set *set, const struct event_group *group)
{
    if (group->kind != GROUP_PMU_TIME)
        return !group->stale;
    return vec_any(other, &set->groups, (*other)->pmu_time == group && !(*other)->stale);
}

static void sweep(struct group_set *set)
{
    struct event_groups gone = {0};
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

static size_t fds_in(const struct event_groups *groups)
{
    size_t count = 0;
    vec_each(group, groups) {
        vec_each(open, &(*group)->open_groups)
            count += open->fds.count;
    }
    return count;
}

static void open_plan(struct live_target *target, const struct group_plan *plan)
{
    struct group_set *set = target->set;
    vec_each(group, &plan->groups) {
        if ((*group)->on_cpus)
            group_lay_out(set->scope, *group, NULL, &(*group)->open_groups);
    }
    set->opener->descriptors.wanted = fds_in(&set->groups) + fds_in(&plan->groups) +
                                      plan->additions.count * set->scope->aggr_ids.count;
    if (target->ops->attach)
        target->ops->attach(target, &plan->groups);
    vec_each(group, &plan->groups) {
        for (size_t i = 0; (*group)->on_cpus && i < (*group)->open_groups.count; i++)
            open_group_open(set->opener, *group, &(*group)->open_groups.items[i]);
    }
    if (plan->extended)
        group_extend(set->opener, plan->extended, &plan->additions, &set->lock);
}

void handover_run(struct attribution *attribution, const struct group_plan *plan)
{
    open_plan(attribution->target, plan);
    hand_over(attribution, plan);
    sweep(attribution->set);
}
