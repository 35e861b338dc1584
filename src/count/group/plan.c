#include "count/group/plan.h"

#include "count/event_class.h"
#include "count/group/probe.h"

enum {
    /* After so many refusals in a row a group is taken to be full. */
    REFUSAL_LIMIT = 4
};

static const struct event *event_of(const struct pmu_event *member)
{
    return &member->counter->event;
}

static struct event_group *new_group(const struct group_set *set, struct group_plan *plan,
                                     enum group_kind kind, const struct pmu *pmu)
{
    struct event_group *group = group_create(set->scope, kind, pmu);
    vec_push(&plan->groups, group);
    return group;
}

static bool is_topdown_kind(const struct group_set *set, const struct pmu_event *member)
{
    return event_is_slots_or_topdown(set->scope->machine, event_of(member));
}

/* The events that want one group with `first`, itself included. */
static void gather_weak_group(const struct group_set *set, const struct pmu_events *members,
                              struct pmu_event *first, struct pmu_events *unit)
{
    unit->count = 0;
    const uint32_t weak_group = first->counter->weak_group;
    vec_each(member, members) {
        if (!(*member)->group && !is_topdown_kind(set, *member) && (*member)->pmu == first->pmu &&
            (*member == first || (weak_group != 0 && (*member)->counter->weak_group == weak_group)))
            vec_push(unit, *member);
    }
}

static bool join(struct group_probe *probe, struct event_group *group,
                 struct pmu_event *const members[], size_t count)
{
    if (count == 0 || !probe_add(probe, members, count))
        return false;
    for (size_t i = 0; i < count; i++)
        group_add_member(group, members[i]);
    return true;
}

static bool counts_same_modes(const struct pmu_event *a, const struct pmu_event *b)
{
    return a->pmu == b->pmu && a->encoding.exclude_user == b->encoding.exclude_user &&
           a->encoding.exclude_kernel == b->encoding.exclude_kernel;
}

static bool pins_on(const struct event_groups *groups, const struct pmu *pmu)
{
    vec_each(group, groups) {
        if (!(*group)->pinned || (*group)->stale)
            continue;
        vec_each(member, &(*group)->members) {
            if ((*member)->pmu == pmu && event_of(*member)->class == PMU_CORE)
                return true;
        }
    }
    return false;
}

/* A pinned group leaves room for one event at a time, so no larger group would get a turn. */
static bool is_crowded(const struct group_set *set, const struct group_plan *plan,
                       const struct pmu *pmu)
{
    return pins_on(&plan->groups, pmu) || pins_on(&set->groups, pmu);
}

/* One group for slots and every metric event, whatever a probe says, and for the events that want
 * to count with them if those fit. */
static void pack_topdown(struct group_set *set, const struct pmu_events *members,
                         struct pmu_event *first, struct group_plan *plan)
{
    struct event_group *group = new_group(set, plan, GROUP_HARDWARE, first->pmu);
    vec_each(member, members) {
        if (!(*member)->group && group->members.count == 0 && counts_same_modes(*member, first) &&
            event_is_slots(set->scope->machine, event_of(*member)))
            group_add_member(group, *member);
    }
    group->adds_slots = group->members.count == 0;
    vec_each(member, members) {
        if (!(*member)->group && counts_same_modes(*member, first) &&
            event_is_topdown(set->scope->machine, event_of(*member)))
            group_add_member(group, *member);
    }
    if (is_crowded(set, plan, first->pmu))
        return;
    struct group_probe probe;
    probe_begin(&probe, set, first->pmu, false);
    if (group->adds_slots)
        probe_add_slots(&probe, first);
    const size_t own = group->members.count;
    const bool runs = probe_add(&probe, group->members.items, own);
    struct pmu_events unit = {0};
    for (size_t i = 0; runs && i < own; i++) {
        gather_weak_group(set, members, group->members.items[i], &unit);
        join(&probe, group, unit.items, unit.count);
    }
    vec_free(&unit);
    probe_end(&probe);
}

/* Fills one group, starting with `first`. A weak group too large for any group goes in as it fits.
 */
static void pack_group(struct group_set *set, const struct pmu_events *members,
                       struct pmu_event *first, struct group_plan *plan)
{
    struct event_group *group = new_group(set, plan, GROUP_HARDWARE, first->pmu);
    struct group_probe probe;
    probe_begin(&probe, set, first->pmu, false);
    struct pmu_events unit = {0};
    gather_weak_group(set, members, first, &unit);
    if (!join(&probe, group, unit.items, unit.count) && join(&probe, group, &first, 1)) {
        vec_each(member, &unit) {
            if (!(*member)->group)
                join(&probe, group, member, 1);
        }
    }
    unsigned refusals = 0;
    if (!first->group) {
        group_add_member(group, first); /* opening it for real gives the reason */
        refusals = REFUSAL_LIMIT;
    }
    vec_each(member, members) {
        if (refusals == REFUSAL_LIMIT || (*member)->group || (*member)->pmu != first->pmu)
            continue;
        gather_weak_group(set, members, *member, &unit);
        if (unit.count > 0 && unit.items[0] == *member)
            refusals = join(&probe, group, unit.items, unit.count) ? 0 : refusals + 1;
    }
    vec_free(&unit);
    probe_end(&probe);
}

static void pack_hardware(struct group_set *set, const struct pmu_events *members,
                          struct group_plan *plan)
{
    vec_each(member, members) {
        if (!(*member)->group && is_topdown_kind(set, *member))
            pack_topdown(set, members, *member, plan);
    }
    vec_each(member, members) {
        if (!(*member)->group && (*member)->counter->weak_group != 0 && !set->opener->quitting)
            pack_group(set, members, *member, plan);
    }
    vec_each(member, members) {
        if (!(*member)->group && !set->opener->quitting)
            pack_group(set, members, *member, plan);
    }
}

/* A task's group cannot grow: the copies that its children inherited would not. */
static struct event_group *growable_group(const struct group_set *set)
{
    vec_each(entry, &set->groups) {
        struct event_group *group = *entry;
        if (group->kind == GROUP_SOFTWARE && !group->stale && group->on_cpus &&
            group->members.count > 0 && group->members.count < GROUP_MEMBER_LIMIT &&
            group->members.items[0]->member_limit > 1)
            return group;
    }
    return NULL;
}

static void pack_software(struct group_set *set, const struct pmu_events *members,
                          struct group_plan *plan)
{
    struct event_group *live =
        set->opener->to_close.count < GROUP_MEMBER_LIMIT ? growable_group(set) : NULL;
    struct event_group *group = NULL;
    vec_each(entry, members) {
        struct pmu_event *member = *entry;
        if (member->group)
            continue;
        if (member->member_limit == 1) {
            group_add_member(new_group(set, plan, GROUP_SOFTWARE, NULL), member);
        } else if (live && !member->counter->published &&
                   live->members.count + plan->additions.count < GROUP_MEMBER_LIMIT) {
            plan->extended = live;
            vec_push(&plan->additions, member);
        } else {
            if (!group || group->members.count == GROUP_MEMBER_LIMIT)
                group = new_group(set, plan, GROUP_SOFTWARE, NULL);
            group_add_member(group, member);
        }
    }
}

static const char *const held_by_others =
    "another program holds the hardware counters, so it is left out";

static const char *why_never_attributed(const struct group_set *set, const struct pinning *pinning,
                                        const struct pmu_event *member)
{
    const struct event *event = event_of(member);
    if (event->class == PMU_UNCORE || event->per_package)
        return "it counts for a whole unit, such as a socket, so it has no owner";
    if (event->is_level)
        return "it is a level and not a count, so it has no owner";
    if (member->encoding.type == PERF_TYPE_BREAKPOINT)
        return "the CPU has too few debug registers to read breakpoints at context switches";
    if (is_topdown_kind(set, member))
        return "top-down events cannot be read at context switches, so it is left out";
    if (event->class != PMU_CORE && !event_is_software(event))
        return "its PMU cannot be read at context switches, so it is left out";
    if (event->class == PMU_CORE && pinning->limit == 0)
        return held_by_others;
    if (member->member_limit == 1)
        return "the kernel takes it only on its own, so it is left out";
    return NULL;
}

static const char *const too_many =
    "the counters cannot hold it together with the other events, so it is left out; watch "
    "fewer hardware events";

/* Those of the PMU's events that need a counter and can get one. */
static void find_rivals(struct group_probe *probe, const struct pmu_events *all,
                        struct pmu_events *rivals)
{
    vec_each(member, all) {
        struct counter *counter = (*member)->counter;
        if ((*member)->pmu != probe->pmu || counter->event.class != PMU_CORE ||
            is_topdown_kind(probe->set, *member))
            continue;
        if (probe_has_room_for(probe, *member))
            vec_push(rivals, *member);
        else if (!counter->left_out)
            counter->left_out =
                (*member)->proven ? held_by_others : "the kernel refuses to count it";
    }
}

/* Whether each rival that is not pinned, once the one at `last` is, still finds a counter. */
static bool leaves_room(struct group_probe *probe, const struct pmu_events *rivals, size_t last)
{
    for (size_t i = 0; i < rivals->count; i++) {
        struct pmu_event *rival = rivals->items[i];
        if ((i > last || rival->counter->left_out) && !probe_has_room_for(probe, rival))
            return false;
    }
    return true;
}

/* Pins the PMU's events in their order, as far as the rest can still take turns beside them. */
static void pin_hardware(struct group_set *set, struct pinning *pinning,
                         const struct pmu_events *all, const struct pmu *pmu,
                         struct event_group *sampled)
{
    struct group_probe probe;
    probe_begin(&probe, set, pmu, true);
    struct pmu_events rivals = {0};
    find_rivals(&probe, all, &rivals);
    if (pinning->limit < probe.member_limit)
        probe.member_limit = pinning->limit;
    size_t pinned = 0;
    for (size_t i = 0; i < rivals.count; i++) {
        struct pmu_event *member = rivals.items[i];
        if (member->counter->left_out)
            continue;
        const size_t limit = probe.member_limit;
        const bool fits =
            sampled->members.count < GROUP_MEMBER_LIMIT && probe_add(&probe, &member, 1);
        probe.member_limit = limit;
        if (fits && leaves_room(&probe, &rivals, i)) {
            vec_push(&sampled->members, member);
            pinned++;
            continue;
        }
        if (fits)
            probe_remove_last(&probe);
        member->counter->left_out = too_many;
    }
    probe_end(&probe);
    if (pinned > pinning->count)
        pinning->count = pinned;
    sampled->pinned = sampled->pinned || pinned > 0;
    vec_free(&rivals);
}

static void plan_attribution(struct group_set *set, struct pinning *pinning,
                             enum attribution_level which, struct group_plan *plan)
{
    struct event_group *sampled = group_create(set->scope, GROUP_ATTRIBUTION, NULL);
    sampled->is_standby = which == ATTRIBUTE_SOFTWARE;
    struct pmu_events all = {0};
    pinning->count = 0;
    vec_each(entry, set->counters) {
        struct counter *counter = *entry;
        if (counter->pmu_event_count == 0)
            continue;
        struct pmu_event *member = &counter->pmu_events[0];
        counter->left_out = why_never_attributed(set, pinning, member);
        if (!sampled->is_standby)
            vec_push(&all, member);
        if (counter->left_out || !event_is_software(&counter->event))
            continue;
        if (sampled->members.count < GROUP_MEMBER_LIMIT)
            vec_push(&sampled->members, member);
        else
            counter->left_out = "one group holds only 500 events, so it is left out";
    }
    for (size_t i = 0; i < set->scope->machine->core_pmu_count && !sampled->is_standby; i++)
        pin_hardware(set, pinning, &all, machine_core_pmu(set->scope->machine, i), sampled);
    vec_free(&all);
    if (sampled->members.count == 0) {
        group_destroy(set->opener, sampled);
        return;
    }
    /* A target's tasks keep their own groups beside it, which their children have inherited. */
    if (!set->scope->on_threads) {
        vec_each(member, &sampled->members)
            (*member)->group = sampled;
    }
    vec_push(&plan->groups, sampled);
}

static struct event_group *find_pmu_time(const struct event_groups *groups, const struct pmu *pmu)
{
    vec_each(group, groups) {
        if ((*group)->kind == GROUP_PMU_TIME && (*group)->pmu == pmu)
            return *group;
    }
    return NULL;
}

static void give_pmu_times(const struct group_set *set, struct group_plan *plan)
{
    const struct scope *scope = set->scope;
    const size_t planned = scope->on_threads ? plan->groups.count : 0;
    for (size_t i = 0; i < planned; i++) {
        struct event_group *group = plan->groups.items[i];
        const bool on_some_cpus =
            group->pmu && group->pmu->class == PMU_CORE && set->scope->machine->core_pmu_count > 1;
        if (group->kind != GROUP_HARDWARE || group->on_cpus || (!scope->split && !on_some_cpus))
            continue;
        group->pmu_time = find_pmu_time(&set->groups, group->pmu);
        if (!group->pmu_time)
            group->pmu_time = find_pmu_time(&plan->groups, group->pmu);
        if (!group->pmu_time) {
            group->pmu_time = new_group(set, plan, GROUP_PMU_TIME, group->pmu);
            group->pmu_time->ran_ns = mem_array(scope->aggr_ids.count, sizeof(uint64_t));
        }
        group->ran_ns = mem_array(scope->aggr_ids.count, sizeof(uint64_t));
    }
}

static bool strands_an_event(const struct group_set *set, const struct event_group *group)
{
    size_t general = 0;
    bool has_left_out = false;
    vec_each(member, &group->members) {
        general += !is_topdown_kind(set, *member);
        has_left_out = has_left_out || (*member)->counter->left_out;
    }
    return has_left_out && general > 0 && group->members.count > 1;
}

/* A target's groups stay open beside the pinned one, and an event that is left out would wait
 * for ever in a group that no longer fits. */
static void break_up_crowded(const struct group_set *set, const struct group_plan *plan)
{
    vec_each(entry, &set->groups) {
        struct event_group *group = *entry;
        if (group->kind != GROUP_HARDWARE || group->stale || !is_crowded(set, plan, group->pmu) ||
            !strands_an_event(set, group))
            continue;
        group->stale = true;
        vec_each(member, &group->members)
            (*member)->group = NULL;
    }
}

static void pack_left_out(const struct group_set *set, const struct pmu_events *members,
                          struct group_plan *plan)
{
    vec_each(member, members) {
        if (!(*member)->group && (*member)->counter->left_out && !is_topdown_kind(set, *member) &&
            is_crowded(set, plan, (*member)->pmu))
            group_add_member(new_group(set, plan, GROUP_HARDWARE, (*member)->pmu), *member);
    }
}

void plan_make(struct group_set *set, struct pinning *pinning, enum attribution_level which,
               struct group_plan *plan)
{
    *plan = (struct group_plan){0};
    if (which != ATTRIBUTE_NOTHING) {
        plan_attribution(set, pinning, which, plan);
        break_up_crowded(set, plan);
    }
    struct pmu_events software = {0};
    struct pmu_events hardware = {0};
    vec_each(counter, set->counters) {
        for (size_t i = 0; i < (*counter)->pmu_event_count; i++) {
            struct pmu_events *list = event_is_software(&(*counter)->event) ? &software : &hardware;
            if (!(*counter)->pmu_events[i].group)
                vec_push(list, &(*counter)->pmu_events[i]);
        }
    }
    pack_software(set, &software, plan);
    pack_left_out(set, &hardware, plan);
    pack_hardware(set, &hardware, plan);
    give_pmu_times(set, plan);
    vec_free(&software);
    vec_free(&hardware);
}

void plan_add_reference(const struct group_set *set, struct group_plan *plan)
{
    plan->reference = new_group(set, plan, GROUP_REFERENCE, NULL);
}

void plan_free(struct group_plan *plan)
{
    vec_free(&plan->groups);
    vec_free(&plan->additions);
}
