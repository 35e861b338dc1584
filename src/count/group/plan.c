#include "count/group/plan.h"

#include "count/event_class.h"
#include "count/group/probe.h"

enum {
    /* After so many refusals in a row a group is taken to be full. */
    REFUSAL_LIMIT = 4
};

static const struct event *event_of(const struct part *part)
{
    return &part->counter->event;
}

static struct group *new_group(const struct group_set *set, struct plan *plan, enum group_kind kind,
                               const struct pmu *pmu)
{
    struct group *group = group_create(set->scope, kind, pmu);
    vec_push(&plan->groups, group);
    return group;
}

static bool is_topdown_kind(const struct group_set *set, const struct part *part)
{
    return traits_is_topdown(set->scope->machine, event_of(part)) ||
           traits_is_slots(set->scope->machine, event_of(part));
}

/* The parts that want one group with `first`, itself included. */
static void gather_unit(const struct group_set *set, const struct parts *parts, struct part *first,
                        struct parts *unit)
{
    unit->count = 0;
    const uint32_t bundle = first->counter->bundle;
    vec_each(part, parts) {
        if (!(*part)->group && !is_topdown_kind(set, *part) && (*part)->pmu == first->pmu &&
            (*part == first || (bundle != 0 && (*part)->counter->bundle == bundle)))
            vec_push(unit, *part);
    }
}

static bool join(struct trial *trial, struct group *group, struct part *const parts[], size_t count)
{
    if (count == 0 || !trial_add(trial, parts, count))
        return false;
    for (size_t i = 0; i < count; i++)
        group_add_part(group, parts[i]);
    return true;
}

static bool counts_same_modes(const struct part *a, const struct part *b)
{
    return a->pmu == b->pmu && a->encoding.exclude_user == b->encoding.exclude_user &&
           a->encoding.exclude_kernel == b->encoding.exclude_kernel;
}

static bool pins_on(const struct groups *groups, const struct pmu *pmu)
{
    vec_each(group, groups) {
        if (!(*group)->pinned || (*group)->stale)
            continue;
        vec_each(part, &(*group)->parts) {
            if ((*part)->pmu == pmu && event_of(*part)->class == PMU_CORE)
                return true;
        }
    }
    return false;
}

/* A pinned group leaves room for one event at a time, so no larger group would get a turn. */
static bool is_crowded(const struct group_set *set, const struct plan *plan, const struct pmu *pmu)
{
    return pins_on(&plan->groups, pmu) || pins_on(&set->groups, pmu);
}

/* One group for slots and every metric event, whatever a trial says, and for the events that want
 * to count with them if those fit. */
static void pack_topdown(struct group_set *set, const struct parts *parts, struct part *first,
                         struct plan *plan)
{
    struct group *group = new_group(set, plan, GROUP_HARDWARE, first->pmu);
    vec_each(part, parts) {
        if (!(*part)->group && group->parts.count == 0 && counts_same_modes(*part, first) &&
            traits_is_slots(set->scope->machine, event_of(*part)))
            group_add_part(group, *part);
    }
    group->adds_slots = group->parts.count == 0;
    vec_each(part, parts) {
        if (!(*part)->group && counts_same_modes(*part, first) &&
            traits_is_topdown(set->scope->machine, event_of(*part)))
            group_add_part(group, *part);
    }
    if (is_crowded(set, plan, first->pmu))
        return;
    struct trial trial;
    trial_begin(&trial, set, first->pmu, false);
    if (group->adds_slots)
        trial_add_slots(&trial, first);
    const size_t own = group->parts.count;
    const bool runs = trial_add(&trial, group->parts.items, own);
    struct parts unit = {0};
    for (size_t i = 0; runs && i < own; i++) {
        gather_unit(set, parts, group->parts.items[i], &unit);
        join(&trial, group, unit.items, unit.count);
    }
    vec_free(&unit);
    trial_end(&trial);
}

/* Fills one group, starting with `first`. A bundle too large for any group goes in as it fits. */
static void pack_group(struct group_set *set, const struct parts *parts, struct part *first,
                       struct plan *plan)
{
    struct group *group = new_group(set, plan, GROUP_HARDWARE, first->pmu);
    struct trial trial;
    trial_begin(&trial, set, first->pmu, false);
    struct parts unit = {0};
    gather_unit(set, parts, first, &unit);
    if (!join(&trial, group, unit.items, unit.count) && join(&trial, group, &first, 1)) {
        vec_each(part, &unit) {
            if (!(*part)->group)
                join(&trial, group, part, 1);
        }
    }
    unsigned refusals = 0;
    if (!first->group) {
        group_add_part(group, first); /* opening it for real gives the reason */
        refusals = REFUSAL_LIMIT;
    }
    vec_each(part, parts) {
        if (refusals == REFUSAL_LIMIT || (*part)->group || (*part)->pmu != first->pmu)
            continue;
        gather_unit(set, parts, *part, &unit);
        if (unit.count > 0 && unit.items[0] == *part)
            refusals = join(&trial, group, unit.items, unit.count) ? 0 : refusals + 1;
    }
    vec_free(&unit);
    trial_end(&trial);
}

static void pack_hardware(struct group_set *set, const struct parts *parts, struct plan *plan)
{
    vec_each(part, parts) {
        if (!(*part)->group && is_topdown_kind(set, *part))
            pack_topdown(set, parts, *part, plan);
    }
    vec_each(part, parts) {
        if (!(*part)->group && (*part)->counter->bundle != 0 && !set->opener->quitting)
            pack_group(set, parts, *part, plan);
    }
    vec_each(part, parts) {
        if (!(*part)->group && !set->opener->quitting)
            pack_group(set, parts, *part, plan);
    }
}

/* A task's group cannot grow: the copies that its children inherited would not. */
static struct group *growable_group(const struct group_set *set)
{
    vec_each(entry, &set->groups) {
        struct group *group = *entry;
        if (group->kind == GROUP_SOFTWARE && !group->stale && group->on_cpus &&
            group->parts.count > 0 && group->parts.count < GROUP_MEMBER_LIMIT &&
            group->parts.items[0]->member_limit > 1)
            return group;
    }
    return NULL;
}

static void pack_software(struct group_set *set, const struct parts *parts, struct plan *plan)
{
    struct group *live =
        set->opener->to_close.count < GROUP_MEMBER_LIMIT ? growable_group(set) : NULL;
    struct group *group = NULL;
    vec_each(entry, parts) {
        struct part *part = *entry;
        if (part->group)
            continue;
        if (part->member_limit == 1) {
            group_add_part(new_group(set, plan, GROUP_SOFTWARE, NULL), part);
        } else if (live && !part->counter->published &&
                   live->parts.count + plan->additions.count < GROUP_MEMBER_LIMIT) {
            plan->extended = live;
            vec_push(&plan->additions, part);
        } else {
            if (!group || group->parts.count == GROUP_MEMBER_LIMIT)
                group = new_group(set, plan, GROUP_SOFTWARE, NULL);
            group_add_part(group, part);
        }
    }
}

static const char *const held_by_others =
    "another program holds the hardware counters, so it is left out";

static const char *why_never_owned(const struct group_set *set, const struct pinning *pinning,
                                   const struct part *part)
{
    const struct event *event = event_of(part);
    if (event->class == PMU_UNCORE || event->per_package)
        return "it counts for a whole unit, such as a socket, so it has no owner";
    if (event->is_level)
        return "it is a level and not a count, so it has no owner";
    if (is_topdown_kind(set, part))
        return "top-down events cannot be read at context switches, so it is left out";
    if (event->class != PMU_CORE && !traits_is_software(event))
        return "its PMU cannot be read at context switches, so it is left out";
    if (event->class == PMU_CORE && pinning->limit == 0)
        return held_by_others;
    if (part->member_limit == 1)
        return "the kernel takes it only on its own, so it is left out";
    return NULL;
}

static const char *const too_many =
    "the counters cannot hold it together with the other events, so it is left out; watch "
    "fewer hardware events";

/* Those of the PMU's events that need a counter and can get one. */
static void find_rivals(struct trial *trial, const struct parts *all, struct parts *rivals)
{
    vec_each(part, all) {
        struct counter *counter = (*part)->counter;
        if ((*part)->pmu != trial->pmu || counter->event.class != PMU_CORE ||
            is_topdown_kind(trial->set, *part))
            continue;
        if (trial_has_room_for(trial, *part))
            vec_push(rivals, *part);
        else if (!counter->left_out)
            counter->left_out = (*part)->proven ? held_by_others : "the kernel refuses to count it";
    }
}

/* Whether each rival that is not pinned, once the one at `last` is, still finds a counter. */
static bool leaves_room(struct trial *trial, const struct parts *rivals, size_t last)
{
    for (size_t i = 0; i < rivals->count; i++) {
        struct part *rival = rivals->items[i];
        if ((i > last || rival->counter->left_out) && !trial_has_room_for(trial, rival))
            return false;
    }
    return true;
}

/* Pins the PMU's events in their order, as far as the rest can still take turns beside them. */
static void own_hardware(struct group_set *set, struct pinning *pinning, const struct parts *all,
                         const struct pmu *pmu, struct group *owners)
{
    struct trial trial;
    trial_begin(&trial, set, pmu, true);
    struct parts rivals = {0};
    find_rivals(&trial, all, &rivals);
    if (pinning->limit < trial.member_limit)
        trial.member_limit = pinning->limit;
    size_t pinned = 0;
    for (size_t i = 0; i < rivals.count; i++) {
        struct part *part = rivals.items[i];
        if (part->counter->left_out)
            continue;
        const size_t limit = trial.member_limit;
        const bool fits = owners->parts.count < GROUP_MEMBER_LIMIT && trial_add(&trial, &part, 1);
        trial.member_limit = limit;
        if (fits && leaves_room(&trial, &rivals, i)) {
            vec_push(&owners->parts, part);
            pinned++;
            continue;
        }
        if (fits)
            trial_remove_last(&trial);
        part->counter->left_out = too_many;
    }
    trial_end(&trial);
    if (pinned > pinning->count)
        pinning->count = pinned;
    owners->pinned = owners->pinned || pinned > 0;
    vec_free(&rivals);
}

static void plan_owners(struct group_set *set, struct pinning *pinning, enum attribute which,
                        struct plan *plan)
{
    struct group *owners = group_create(set->scope, GROUP_OWNERS, NULL);
    owners->is_standby = which == ATTRIBUTE_SOFTWARE;
    struct parts all = {0};
    pinning->count = 0;
    vec_each(entry, set->counters) {
        struct counter *counter = *entry;
        if (counter->part_count == 0)
            continue;
        struct part *part = &counter->parts[0];
        counter->left_out = why_never_owned(set, pinning, part);
        if (!owners->is_standby)
            vec_push(&all, part);
        if (counter->left_out || !traits_is_software(&counter->event))
            continue;
        if (owners->parts.count < GROUP_MEMBER_LIMIT)
            vec_push(&owners->parts, part);
        else
            counter->left_out = "one group holds only 500 events, so it is left out";
    }
    for (size_t i = 0; i < set->scope->machine->core_pmu_count && !owners->is_standby; i++)
        own_hardware(set, pinning, &all, machine_core_pmu(set->scope->machine, i), owners);
    vec_free(&all);
    if (owners->parts.count == 0) {
        group_destroy(set->opener, owners);
        return;
    }
    /* A target's tasks keep their own groups beside it, which their children have inherited. */
    if (!set->scope->on_threads) {
        vec_each(part, &owners->parts)
            (*part)->group = owners;
    }
    vec_push(&plan->groups, owners);
}

static struct group *find_residence(const struct groups *groups, const struct pmu *pmu)
{
    vec_each(group, groups) {
        if ((*group)->kind == GROUP_RESIDENCE && (*group)->pmu == pmu)
            return *group;
    }
    return NULL;
}

static void give_residences(const struct group_set *set, struct plan *plan)
{
    const struct scope *scope = set->scope;
    const size_t planned = scope->on_threads ? plan->groups.count : 0;
    for (size_t i = 0; i < planned; i++) {
        struct group *group = plan->groups.items[i];
        const bool on_some_cpus =
            group->pmu && group->pmu->class == PMU_CORE && set->scope->machine->core_pmu_count > 1;
        if (group->kind != GROUP_HARDWARE || (!scope->split && !on_some_cpus))
            continue;
        group->residence = find_residence(&set->groups, group->pmu);
        if (!group->residence)
            group->residence = find_residence(&plan->groups, group->pmu);
        if (!group->residence) {
            group->residence = new_group(set, plan, GROUP_RESIDENCE, group->pmu);
            group->residence->ran_ns = mem_array(scope->aggr_ids.count, sizeof(uint64_t));
        }
        group->ran_ns = mem_array(scope->aggr_ids.count, sizeof(uint64_t));
    }
}

static bool strands_an_event(const struct group_set *set, const struct group *group)
{
    size_t general = 0;
    bool has_left_out = false;
    vec_each(part, &group->parts) {
        general += !is_topdown_kind(set, *part);
        has_left_out = has_left_out || (*part)->counter->left_out;
    }
    return has_left_out && general > 0 && group->parts.count > 1;
}

/* A target's groups stay open beside the pinned one, and an event that is left out would wait
 * for ever in a group that no longer fits. */
static void break_up_crowded(const struct group_set *set, const struct plan *plan)
{
    vec_each(entry, &set->groups) {
        struct group *group = *entry;
        if (group->kind != GROUP_HARDWARE || group->stale || !is_crowded(set, plan, group->pmu) ||
            !strands_an_event(set, group))
            continue;
        group->stale = true;
        vec_each(part, &group->parts)
            (*part)->group = NULL;
    }
}

static void pack_left_out(const struct group_set *set, const struct parts *parts, struct plan *plan)
{
    vec_each(part, parts) {
        if (!(*part)->group && (*part)->counter->left_out && !is_topdown_kind(set, *part) &&
            is_crowded(set, plan, (*part)->pmu))
            group_add_part(new_group(set, plan, GROUP_HARDWARE, (*part)->pmu), *part);
    }
}

void plan_make(struct group_set *set, struct pinning *pinning, enum attribute which,
               struct plan *plan)
{
    *plan = (struct plan){0};
    if (which != ATTRIBUTE_NOTHING) {
        plan_owners(set, pinning, which, plan);
        break_up_crowded(set, plan);
    }
    struct parts software = {0};
    struct parts hardware = {0};
    vec_each(counter, set->counters) {
        for (size_t i = 0; i < (*counter)->part_count; i++) {
            struct parts *list = traits_is_software(&(*counter)->event) ? &software : &hardware;
            if (!(*counter)->parts[i].group)
                vec_push(list, &(*counter)->parts[i]);
        }
    }
    pack_software(set, &software, plan);
    pack_left_out(set, &hardware, plan);
    pack_hardware(set, &hardware, plan);
    give_residences(set, plan);
    vec_free(&software);
    vec_free(&hardware);
}

void plan_add_reference(const struct group_set *set, struct plan *plan)
{
    plan->reference = new_group(set, plan, GROUP_REFERENCE, NULL);
}

void plan_free(struct plan *plan)
{
    vec_free(&plan->groups);
    vec_free(&plan->additions);
}

static void detach_from(struct group_set *set, struct group *group, const struct part *part)
{
    size_t at = 0;
    while (at < group->parts.count && group->parts.items[at] != part)
        at++;
    if (at == group->parts.count)
        return;
    vec_remove(&group->parts, at);
    group->adds_slots =
        group->parts.count > 0 &&
        traits_is_topdown(set->scope->machine, &group->parts.items[0]->counter->event);
    group->stale = group->stale || group->parts.count == 0;
    vec_each(instance, &group->instances) {
        vec_each(slot, &instance->slots) {
            if (slot->part != part)
                continue;
            slot->part = NULL;
            /* A leader cannot be closed, and would keep a counter from the others. */
            if (slot->fd >= 0 && slot->fd == instance->leader_fd && !group->adds_slots &&
                group->on_cpus)
                group->stale = true;
        }
    }
}

void plan_detach(struct group_set *set, struct part *part)
{
    vec_each(group, &set->groups)
        detach_from(set, *group, part);
    part->group = NULL;
}

/* Whether attribution could take over any of the group's parts. */
static bool competes_with_owners(const struct group_set *set, const struct group *group)
{
    if (group->kind == GROUP_OWNERS)
        return true;
    return !set->scope->on_threads &&
           (group->kind == GROUP_SOFTWARE || (group->pmu && group->pmu->class == PMU_CORE));
}

bool plan_release_stale(struct group_set *set, bool owners_change)
{
    vec_each(group, &set->groups)
        owners_change = owners_change || ((*group)->kind == GROUP_OWNERS && (*group)->stale);
    vec_each(entry, &set->groups) {
        struct group *group = *entry;
        group->stale = group->stale || (owners_change && competes_with_owners(set, group));
        vec_each(part, &group->parts) {
            if (group->stale && (*part)->group == group)
                (*part)->group = NULL;
        }
    }
    return owners_change;
}

bool plan_set_misfits_apart(struct group_set *set)
{
    bool found = false;
    group_set_lock(set);
    vec_each(counter, set->counters) {
        for (size_t i = 0; i < (*counter)->part_count; i++) {
            struct part *part = &(*counter)->parts[i];
            if (!part->misfit)
                continue;
            part->misfit = false;
            part->member_limit = 1;
            plan_detach(set, part);
            found = true;
        }
    }
    group_set_unlock(set);
    return found;
}

/* Not on threads, whose groups are kept so that their children stay counted. */
void plan_regroup(struct group_set *set, uint32_t bundle)
{
    vec_each(counter, set->counters) {
        for (size_t i = 0; (*counter)->bundle == bundle && i < (*counter)->part_count; i++) {
            struct group *group = (*counter)->parts[i].group;
            if (group && group->on_cpus)
                group->stale = true;
        }
    }
}

/* A second slots group would take turns with the first. */
void plan_reunite_topdown(struct group_set *set)
{
    const struct machine *machine = set->scope->machine;
    vec_each(counter, set->counters) {
        const struct event *event = &(*counter)->event;
        if ((*counter)->published || (*counter)->part_count == 0 ||
            !(traits_is_topdown(machine, event) || traits_is_slots(machine, event)))
            continue;
        vec_each(entry, &set->groups) {
            struct group *group = *entry;
            if (group->on_cpus && group->pmu == (*counter)->parts[0].pmu &&
                group->parts.count > 0 &&
                (group->adds_slots ||
                 traits_is_slots(machine, &group->parts.items[0]->counter->event)))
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
                      struct group *group)
{
    if (group->pinned)
        return limit_pinned(set, pinning, pinning->count - 1);
    if (attributes && pinning->count > 0 && group->pmu && group->pmu->class == PMU_CORE &&
        limit_pinned(set, pinning, pinning->count))
        return true;
    vec_each(part, &group->parts) {
        const struct event *event = &(*part)->counter->event;
        if (group->parts.count > 1 && !traits_is_topdown(set->scope->machine, event) &&
            !traits_is_slots(set->scope->machine, event)) {
            (*part)->member_limit = group->parts.count - 1;
            group->stale = true;
        }
    }
    return group->stale;
}

bool plan_split_starved(struct group_set *set, struct pinning *pinning, bool attributes)
{
    bool splits = false;
    vec_each(group, &set->groups) {
        if ((*group)->starved && make_room(set, pinning, attributes, *group))
            splits = true;
        (*group)->starved = false;
    }
    return splits;
}
