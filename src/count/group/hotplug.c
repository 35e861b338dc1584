#include "count/group/hotplug.h"

#include <unistd.h>

/* From the kernel's list, or without one from trying to open an event on each CPU. */
struct online_cpus {
    struct cpuset asked, online;
    bool has_list;
};

static void read_online_list(const struct group_set *set, struct online_cpus *online_cpus)
{
    char text[4096];
    const ssize_t size =
        set->opener->online_fd < 0 ? -1 : pread(set->opener->online_fd, text, sizeof text, 0);
    if (size <= 0 || (size_t)size == sizeof text)
        return;
    text[size] = '\0';
    struct error ignored;
    online_cpus->has_list = cpuset_parse(&online_cpus->online, text, &ignored);
}

static bool is_online(struct group_set *set, struct online_cpus *online_cpus, int cpu)
{
    if (!online_cpus->has_list && !cpuset_has(&online_cpus->asked, cpu)) {
        cpuset_add(&online_cpus->asked, cpu);
        if (!open_finds_cpu_offline(set->opener, cpu))
            cpuset_add(&online_cpus->online, cpu);
    }
    return cpuset_has(&online_cpus->online, cpu);
}

/* A unit as large as a die can be opened through any of its CPUs. Returns -1 when none will do. */
static int usable_cpu(struct group_set *set, struct online_cpus *online_cpus, const struct pmu *pmu,
                      int cpu)
{
    if (is_online(set, online_cpus, cpu))
        return cpu;
    const struct topology *topology = &set->scope->machine->topology;
    const struct cpu_place *unit = topology_find(topology, cpu);
    if (!pmu || pmu->class != PMU_UNCORE || !unit || cpuset_count(&pmu->cpus) > topology->die_count)
        return -1;
    vec_each(other, &topology->places) {
        if (other->socket == unit->socket && other->die == unit->die &&
            is_online(set, online_cpus, other->cpu))
            return other->cpu;
    }
    return -1;
}

/* The kernel hides the socket and core of a CPU while it is offline. */
static void locate(struct group_set *set, struct cpu_thread where)
{
    struct aggr_id *aggr = &set->scope->aggr_ids.items[where.aggr];
    if (aggr->kind != AGGR_CPU || aggr->socket >= 0)
        return;
    const struct cpu_place found = topology_read_place(set->scope->machine->reader, aggr->id);
    group_set_lock(set);
    aggr->socket = found.socket;
    aggr->core = found.core;
    aggr->node = found.node;
    group_set_unlock(set);
}

static const struct scope_cgroup *removed_cgroup(const struct group_set *set,
                                                 const struct open_group *open)
{
    const struct scope_cgroup *cgroup = scope_cgroup_at(set->scope, open->where.aggr);
    return cgroup && cgroup->is_removed ? cgroup : NULL;
}

static void reopen(struct group_set *set, const struct event_group *group, struct open_group *open,
                   int cpu)
{
    struct cpu_thread where = open->where;
    where.cpu = cpu;
    struct open_group fresh = group_at(set->scope, group, where);

    /* The dead descriptors go first, so that the limit need not hold both. */
    group_set_lock(set);
    struct open_group dead = *open;
    *open = group_at(set->scope, group, where);
    open->status = OPEN_GROUP_DOWN;
    group_set_unlock(set);
    open_group_close(set->opener, &dead);

    open_group_open(set->opener, group, &fresh);
    locate(set, where);
    group_set_lock(set);
    dead = *open;
    *open = fresh;
    open_group_enable(set->opener, open);
    if (!set->scope->on_threads || group->kind != GROUP_ATTRIBUTION)
        open_group_note_gap(open,
                            removed_cgroup(set, open) ? &failure_cgroup_removed : &failure_offline);
    group_set_unlock(set);
    open_group_close(set->opener, &dead);
}

static bool find_down(struct group_set *set, const struct event_group *group, size_t *at)
{
    group_set_lock(set);
    while (*at < group->open_groups.count &&
           group->open_groups.items[*at].status != OPEN_GROUP_DOWN)
        ++*at;
    group_set_unlock(set);
    return *at < group->open_groups.count;
}

bool hotplug_revive_cgroup(struct group_set *set, const struct scope_cgroup *returned)
{
    bool reopened = false;
    struct online_cpus online_cpus = {0};
    read_online_list(set, &online_cpus);
    vec_each(entry, &set->groups) {
        struct event_group *group = *entry;
        for (size_t at = 0; group->on_cpus && find_down(set, group, &at); at++) {
            struct open_group *open = &group->open_groups.items[at];
            if (removed_cgroup(set, open) != returned)
                continue;
            const int cpu = usable_cpu(set, &online_cpus, group->pmu, open->where.cpu);
            if (cpu >= 0)
                reopen(set, group, open, cpu);
            reopened = reopened || cpu >= 0;
        }
    }
    return reopened;
}

bool hotplug_revive(struct group_set *set)
{
    return hotplug_revive_cgroup(set, NULL);
}
