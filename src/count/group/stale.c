#include "count/group/stale.h"

#include "count/event_class.h"

static void detach_from(struct group_set *set, struct event_group *group,
                        const struct pmu_event *member)
{
    size_t at = 0;
    while (at < group->members.count && group->members.items[at] != member)
        at++;
    if (at == group->members.count)
        return;
    vec_remove(&group->members, at);
    group->adds_slots =
        group->members.count > 0 &&
        event_is_topdown(set->scope->machine, &group->members.items[0]->counter->event);
    group->stale = group->stale || group->members.count == 0;
    vec_each(open, &group->open_groups) {
        vec_each(event_fd, &open->fds) {
            if (event_fd->member != member)
                continue;
            event_fd->member = NULL;
            /* A leader cannot be closed, and would keep a counter from the others. */
            if (event_fd->fd >= 0 && event_fd->fd == open->leader_fd && !group->adds_slots &&
                group->on_cpus)
                group->stale = true;
        }
    }
}

void stale_detach(struct group_set *set, struct pmu_event *member)
{
    vec_each(group, &set->groups)
        detach_from(set, *group, member);
    member->group = NULL;
}

/* Whether attribution could take over any of the group's members. */
static bool competes_with_attribution(const struct group_set *set, const struct event_group *group)
{
    if (group->kind == GROUP_ATTRIBUTION)
        return true;
    return !set->scope->on_threads &&
           (group->kind == GROUP_SOFTWARE || (group->pmu && group->pmu->class == PMU_CORE));
}

bool stale_release_members(struct group_set *set, bool attribution_changes)
{
    vec_each(group, &set->groups)
        attribution_changes =
            attribution_changes || ((*group)->kind == GROUP_ATTRIBUTION && (*group)->stale);
    vec_each(entry, &set->groups) {
        struct event_group *group = *entry;
        group->stale =
            group->stale || (attribution_changes && competes_with_attribution(set, group));
        vec_each(member, &group->members) {
            if (group->stale && (*member)->group == group)
                (*member)->group = NULL;
        }
    }
    return attribution_changes;
}

bool stale_set_ungroupable_apart(struct group_set *set)
{
    bool found = false;
    group_set_lock(set);
    vec_each(counter, set->counters) {
        for (size_t i = 0; i < (*counter)->pmu_event_count; i++) {
            struct pmu_event *member = &(*counter)->pmu_events[i];
            if (!member->ungroupable)
                continue;
            member->ungroupable = false;
            member->member_limit = 1;
            stale_detach(set, member);
            found = true;
        }
    }
    group_set_unlock(set);
    return found;
}

/* Not on threads, whose groups are kept so that their children stay counted. */
void stale_regroup(struct group_set *set, uint32_t weak_group)
{
    vec_each(counter, set->counters) {
        for (size_t i = 0; (*counter)->weak_group == weak_group && i < (*counter)->pmu_event_count;
             i++) {
            struct event_group *group = (*counter)->pmu_events[i].group;
            if (group && group->on_cpus)
                group->stale = true;
        }
    }
}

/* A second slots group would take turns with the first. */
void stale_reunite_topdown(struct group_set *set)
{
    const struct machine *machine = set->scope->machine;
    vec_each(counter, set->counters) {
        const struct event *event = &(*counter)->event;
        if ((*counter)->published || (*counter)->pmu_event_count == 0 ||
            !event_is_slots_or_topdown(machine, event))
            continue;
        vec_each(entry, &set->groups) {
            struct event_group *group = *entry;
            if (group->on_cpus && group->pmu == (*counter)->pmu_events[0].pmu &&
                group->members.count > 0 &&
                (group->adds_slots ||
                 event_is_slots(machine, &group->members.items[0]->counter->event)))
                group->stale = true;
        }
    }
}

/* Returns whether that is fewer than before. */
static bool limit_pinned(struct group_set *set, struct pinning *pinning, size_t limit)
{
    if (limit >= pinning->limit)
        return false;
    pinning->limit = limit;
    vec_each(group, &set->groups)
        (*group)->stale = (*group)->stale || (*group)->pinned;
    return true;
}

/* Something unknown holds a counter, so one fewer is asked for. Returns whether that can be. */
static bool make_room(struct group_set *set, struct pinning *pinning, bool attributes,
                      struct event_group *group)
{
    if (group->pinned)
        return limit_pinned(set, pinning, pinning->count - 1);
    if (attributes && pinning->count > 0 && group->pmu && group->pmu->class == PMU_CORE &&
        limit_pinned(set, pinning, pinning->count))
        return true;
    vec_each(member, &group->members) {
        const struct event *event = &(*member)->counter->event;
        if (group->members.count > 1 && !event_is_slots_or_topdown(set->scope->machine, event)) {
            (*member)->member_limit = group->members.count - 1;
            group->stale = true;
        }
    }
    return group->stale;
}

bool stale_split_starved(struct group_set *set, struct pinning *pinning, bool attributes)
{
    bool splits = false;
    vec_each(group, &set->groups) {
        if ((*group)->starved && make_room(set, pinning, attributes, *group))
            splits = true;
        (*group)->starved = false;
    }
    return splits;
}
