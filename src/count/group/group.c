#include "count/group/group.h"

const struct failure failure_offline = {STATE_OFFLINE,
                                        "a CPU was offline; it counts again when it returns"};

struct group *group_create(const struct scope *scope, enum group_kind kind, const struct pmu *pmu)
{
    struct group *group = mem_alloc(sizeof *group);
    group->kind = kind;
    group->pmu = pmu;
    group->on_cpus = !scope->on_threads || kind == GROUP_OWNERS;
    return group;
}

void group_add_part(struct group *group, struct part *part)
{
    vec_push(&group->parts, part);
    part->group = group;
}

static bool is_uncore(const struct pmu *pmu)
{
    return pmu && pmu->class == PMU_UNCORE;
}

/* On x86 a CPU that was offline at the start is in no core PMU's list, so each is tried there. */
static bool pmu_may_cover(const struct machine *machine, const struct pmu *pmu, int cpu)
{
    return cpu < 0 || !pmu || pmu->class != PMU_CORE || cpuset_has(&pmu->cpus, cpu) ||
           !machine_core_pmu_of_cpu(machine, cpu);
}

static bool stands_for_package(const struct scope *scope, const struct pmu *pmu, int cpu)
{
    const struct topology *topology = &scope->machine->topology;
    if (is_uncore(pmu) && cpuset_count(&pmu->cpus) < cpuset_count(&topology->online))
        return true; /* its cpumask names each unit once already */
    const struct cpu_place *own = topology_find(topology, cpu);
    vec_each(other, &topology->places) {
        if (own && other->socket == own->socket && cpuset_has(&scope->cpus, other->cpu))
            return other->cpu == cpu && cpuset_has(&topology->online, cpu);
    }
    return false;
}

bool part_counts_at(const struct scope *scope, const struct part *part, struct site site)
{
    if (part->counter->event.per_package && site.tid < 0 &&
        !stands_for_package(scope, part->pmu, site.cpu))
        return false;
    return pmu_may_cover(scope->machine, part->pmu, site.cpu);
}

struct slot slot_for(enum slot_role role, struct part *part)
{
    return (struct slot){.role = role, .fd = -1, .part = part};
}

struct instance instance_at(const struct scope *scope, const struct group *group, struct site site)
{
    struct instance instance = {.site = site, .leader_fd = -1};
    const bool on_cpus = group->on_cpus;
    const bool alone = group->parts.count == 1 && group->parts.items[0]->member_limit == 1;
    if (group->kind == GROUP_OWNERS)
        vec_push(&instance.slots, slot_for(SLOT_SWITCHES, NULL));
    else if (group->kind == GROUP_REFERENCE)
        vec_push(&instance.slots, slot_for(SLOT_FAULTS, NULL));
    else if (group->kind == GROUP_RESIDENCE || (group->kind == GROUP_SOFTWARE && on_cpus && !alone))
        vec_push(&instance.slots, slot_for(SLOT_DUMMY, NULL));
    else if (!pmu_may_cover(scope->machine, group->pmu, site.cpu))
        return instance;
    else if (group->adds_slots)
        vec_push(&instance.slots, slot_for(SLOT_SLOTS, NULL));
    vec_each(part, &group->parts) {
        if (part_counts_at(scope, *part, site))
            vec_push(&instance.slots, slot_for(SLOT_PART, *part));
    }
    vec_each(slot, &instance.slots)
        slot->attributes_tasks = on_cpus && scope->on_threads;
    /* A group that dissolves shows that its CPU went, but only if it had a second member. */
    const bool led_by_part =
        group->kind == GROUP_HARDWARE || (group->kind == GROUP_SOFTWARE && alone);
    if (led_by_part && on_cpus && !is_uncore(group->pmu) && instance.slots.count > 0)
        vec_push(&instance.slots, slot_for(SLOT_DUMMY, NULL));
    return instance;
}

static void thread_sites(const struct scope *scope, const struct group *group, struct site thread,
                         struct sites *sites)
{
    if (group->kind == GROUP_REFERENCE || (!scope->split && group->kind != GROUP_RESIDENCE)) {
        vec_push(sites, thread);
        return;
    }
    cpuset_each(cpu, &scope->cpus) {
        const bool covered = group->kind != GROUP_RESIDENCE || !group->pmu ||
                             scope->machine->core_pmu_count < 2 ||
                             cpuset_has(&group->pmu->cpus, cpu);
        thread.cpu = cpu;
        if (covered && (!scope->by_cpu || scope_place_of_cpu(scope, cpu, &thread.aggr)))
            vec_push(sites, thread);
    }
}

void group_lay_out(const struct scope *scope, const struct group *group,
                   const struct sites *threads, struct instances *out)
{
    struct sites sites = {0};
    if (is_uncore(group->pmu)) {
        scope_unit_sites(scope, group->pmu, &sites);
    } else if (group->on_cpus) {
        scope_cpu_sites(scope, &sites);
    } else {
        vec_each(thread, threads)
            thread_sites(scope, group, *thread, &sites);
    }
    vec_each(site, &sites)
        vec_push(out, instance_at(scope, group, *site));
    vec_free(&sites);
}

void slot_note_gap(const struct slot *slot, size_t aggr, const struct failure *why)
{
    if (!slot->part)
        return;
    struct counter *counter = slot->part->counter;
    struct tally *tally = &counter->tallies[aggr];
    if (slot->attributes_tasks && !counter->muted) {
        tally->lost_attribution = true;
        return;
    }
    tally->trouble = state_weakest(tally->trouble, why->state);
    if (!counter->reason || why != &failure_offline)
        counter->reason = why->reason;
}

void instance_note_gap(const struct instance *instance, const struct failure *why)
{
    vec_each(slot, &instance->slots)
        slot_note_gap(slot, instance->site.aggr, why);
}

void slot_note_unattributed(const struct slot *slot, size_t aggr, const struct failure *why)
{
    if (!slot->part)
        return;
    struct counter *counter = slot->part->counter;
    counter->tallies[aggr].lost_attribution = true;
    counter->lost_reason = why->reason;
    if (counter->muted)
        slot_note_gap(slot, aggr, why);
}

void instance_note_handover(const struct instance *instance, uint64_t took_ns, bool has_detached)
{
    vec_each(slot, &instance->slots) {
        if (slot->part && slot->attributes_tasks == (slot->part->counter->muted || has_detached))
            slot->part->counter->tallies[instance->site.aggr].handover_ns += took_ns;
    }
}
