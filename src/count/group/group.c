#include "count/group/group.h"

const struct failure failure_offline = {STATE_OFFLINE,
                                        "a CPU was offline; it counts again when it returns"};

const struct failure failure_cgroup_removed = {
    STATE_NOT_COUNTED, "the cgroup was removed, as when its service stops; it counts again when a "
                       "cgroup of that name returns"};

static bool is_uncore(const struct pmu *pmu)
{
    return pmu && pmu->class == PMU_UNCORE;
}

struct event_group *group_create(const struct scope *scope, enum group_kind kind,
                                 const struct pmu *pmu)
{
    struct event_group *group = mem_alloc(sizeof *group);
    group->kind = kind;
    group->pmu = pmu;
    group->on_cpus = !scope->on_threads || kind == GROUP_ATTRIBUTION || is_uncore(pmu);
    return group;
}

void group_add_member(struct event_group *group, struct pmu_event *member)
{
    vec_push(&group->members, member);
    member->group = group;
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

bool pmu_event_counts_at(const struct scope *scope, const struct pmu_event *member,
                         struct cpu_thread where)
{
    if (member->counter->event.per_package && where.tid < 0 &&
        !stands_for_package(scope, member->pmu, where.cpu))
        return false;
    return pmu_may_cover(scope->machine, member->pmu, where.cpu);
}

struct event_fd event_fd_for(enum fd_role role, struct pmu_event *member)
{
    return (struct event_fd){.role = role, .fd = -1, .member = member};
}

struct open_group group_at(const struct scope *scope, const struct event_group *group,
                           struct cpu_thread where)
{
    struct open_group open = {.where = where, .leader_fd = -1};
    const bool on_cpus = group->on_cpus;
    const bool alone = group->members.count == 1 && group->members.items[0]->member_limit == 1;
    if (group->kind == GROUP_ATTRIBUTION)
        vec_push(&open.fds, event_fd_for(FD_SWITCHES, NULL));
    else if (group->kind == GROUP_REFERENCE)
        vec_push(&open.fds, event_fd_for(FD_FAULTS, NULL));
    else if (group->kind == GROUP_PMU_TIME || (group->kind == GROUP_SOFTWARE && on_cpus && !alone))
        vec_push(&open.fds, event_fd_for(FD_DUMMY, NULL));
    else if (!pmu_may_cover(scope->machine, group->pmu, where.cpu))
        return open;
    else if (group->adds_slots)
        vec_push(&open.fds, event_fd_for(FD_SLOTS, NULL));
    vec_each(member, &group->members) {
        if (pmu_event_counts_at(scope, *member, where))
            vec_push(&open.fds, event_fd_for(FD_MEMBER, *member));
    }
    vec_each(event_fd, &open.fds)
        event_fd->attributes_tasks = scope->on_threads && group->kind == GROUP_ATTRIBUTION;
    /* A group that dissolves shows that its CPU went, but only if it had a second member. */
    const bool led_by_member =
        group->kind == GROUP_HARDWARE || (group->kind == GROUP_SOFTWARE && alone);
    if (led_by_member && on_cpus && !is_uncore(group->pmu) && open.fds.count > 0)
        vec_push(&open.fds, event_fd_for(FD_DUMMY, NULL));
    return open;
}

static void add_thread(const struct scope *scope, const struct event_group *group,
                       struct cpu_thread thread, struct cpu_threads *list)
{
    if (group->kind == GROUP_REFERENCE || (!scope->split && group->kind != GROUP_PMU_TIME)) {
        vec_push(list, thread);
        return;
    }
    cpuset_each(cpu, &scope->cpus) {
        const bool covered = group->kind != GROUP_PMU_TIME || !group->pmu ||
                             scope->machine->core_pmu_count < 2 ||
                             cpuset_has(&group->pmu->cpus, cpu);
        thread.cpu = cpu;
        if (covered && (!scope->by_cpu || scope_aggr_of_cpu(scope, cpu, &thread.aggr)))
            vec_push(list, thread);
    }
}

void group_lay_out(const struct scope *scope, const struct event_group *group,
                   const struct cpu_threads *threads, struct open_groups *out)
{
    struct cpu_threads list = {0};
    if (is_uncore(group->pmu)) {
        scope_list_units(scope, group->pmu, &list);
    } else if (group->on_cpus) {
        scope_list_cpus(scope, &list);
    } else {
        vec_each(thread, threads)
            add_thread(scope, group, *thread, &list);
    }
    vec_each(where, &list)
        vec_push(out, group_at(scope, group, *where));
    vec_free(&list);
}

void event_fd_note_gap(const struct event_fd *event_fd, size_t aggr, const struct failure *why)
{
    if (!event_fd->member)
        return;
    struct counter *counter = event_fd->member->counter;
    struct delta *delta = &counter->deltas[aggr];
    if (event_fd->attributes_tasks && !counter->from_switches) {
        delta->lost_attribution = true;
        return;
    }
    delta->trouble = state_weakest(delta->trouble, why->state);
    if (!counter->reason || why != &failure_offline)
        counter->reason = why->reason;
}

void open_group_note_gap(const struct open_group *open, const struct failure *why)
{
    vec_each(event_fd, &open->fds)
        event_fd_note_gap(event_fd, open->where.aggr, why);
}

void event_fd_note_unattributed(const struct event_fd *event_fd, size_t aggr,
                                const struct failure *why)
{
    if (!event_fd->member)
        return;
    struct counter *counter = event_fd->member->counter;
    counter->deltas[aggr].lost_attribution = true;
    counter->lost_reason = why->reason;
    if (counter->from_switches)
        event_fd_note_gap(event_fd, aggr, why);
}

void open_group_note_handover(const struct open_group *open, uint64_t took_ns, bool has_detached)
{
    vec_each(event_fd, &open->fds) {
        if (event_fd->member && event_fd->attributes_tasks ==
                                    (event_fd->member->counter->from_switches || has_detached))
            event_fd->member->counter->deltas[open->where.aggr].handover_ns += took_ns;
    }
}
