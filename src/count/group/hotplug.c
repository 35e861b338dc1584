#include "count/group/hotplug.h"

#include <unistd.h>

#include "count/group/group_set.h"
#include "count/group/open_group.h"
#include "count/group/opener.h"
#include "count/target/sideband.h"
#include "proc/cgroup.h"

/* What has been found out in one round. */
struct survey {
    struct cpuset asked, online;
    bool has_list;
};

static void read_online_list(const struct engine *engine, struct survey *survey)
{
    char text[4096];
    const ssize_t size =
        engine->online_fd < 0 ? -1 : pread(engine->online_fd, text, sizeof text, 0);
    if (size <= 0 || (size_t)size == sizeof text)
        return;
    text[size] = '\0';
    struct error ignored;
    survey->has_list = cpuset_parse(&survey->online, text, &ignored);
}

static bool is_online(struct engine *engine, struct survey *survey, int cpu)
{
    if (!survey->has_list && !cpuset_has(&survey->asked, cpu)) {
        cpuset_add(&survey->asked, cpu);
        if (!open_finds_cpu_offline(engine, cpu))
            cpuset_add(&survey->online, cpu);
    }
    return cpuset_has(&survey->online, cpu);
}

/* A unit as large as a die can be opened through any of its CPUs. Returns -1 when none will do. */
static int usable_cpu(struct engine *engine, struct survey *survey, const struct pmu *pmu, int cpu)
{
    if (is_online(engine, survey, cpu))
        return cpu;
    const struct topology *topology = &engine->machine->topology;
    const struct cpu_place *unit = topology_find(topology, cpu);
    if (!pmu || pmu->class != PMU_UNCORE || !unit || cpuset_count(&pmu->cpus) > topology->die_count)
        return -1;
    vec_each(other, &topology->places) {
        if (other->socket == unit->socket && other->die == unit->die &&
            is_online(engine, survey, other->cpu))
            return other->cpu;
    }
    return -1;
}

/* The kernel hides the place of a CPU while it is offline. */
static void locate(struct engine *engine, struct site site)
{
    struct aggr_id *aggr = &engine->scope.aggr_ids.items[site.aggr];
    if (aggr->kind != AGGR_CPU || aggr->socket >= 0)
        return;
    const struct cpu_place found = topology_read_place(engine->machine->reader, aggr->id);
    engine_lock(engine);
    aggr->socket = found.socket;
    aggr->core = found.core;
    aggr->node = found.node;
    engine_unlock(engine);
}

static void reopen(struct engine *engine, const struct group *group, struct instance *instance,
                   int cpu)
{
    struct site site = instance->site;
    site.cpu = cpu;
    struct instance fresh = instance_at(engine, group, site);

    /* The dead descriptors go first, so that the limit need not hold both. */
    engine_lock(engine);
    struct instance dead = *instance;
    *instance = instance_at(engine, group, site);
    instance->status = INSTANCE_DOWN;
    engine_unlock(engine);
    instance_close(engine, &dead);

    instance_open(engine, group, &fresh);
    locate(engine, site);
    engine_lock(engine);
    dead = *instance;
    *instance = fresh;
    instance_switch_on(engine, instance);
    if (!scope_follows_tasks(&engine->scope))
        collect_note_gap(instance, engine->cgroup_gone ? &failure_cgroup_gone : &failure_offline);
    else if (engine->sideband)
        sideband_mark_blind(engine->sideband);
    engine_unlock(engine);
    instance_close(engine, &dead);
}

static bool find_down(struct engine *engine, const struct group *group, size_t *at)
{
    engine_lock(engine);
    while (*at < group->instances.count && group->instances.items[*at].status != INSTANCE_DOWN)
        ++*at;
    engine_unlock(engine);
    return *at < group->instances.count;
}

/* A cgroup of the same name is another one to the kernel, so every instance is down. */
static bool find_cgroup_again(struct engine *engine)
{
    struct error ignored;
    const int fd = cgroup_open(engine->scope.cgroup, &ignored);
    if (fd < 0)
        return false;
    const int old_fd = engine->scope.cgroup_fd;
    engine_lock(engine);
    engine->scope.cgroup_fd = fd;
    vec_each(group, &engine->groups) {
        vec_each(instance, &(*group)->instances)
            instance->status = INSTANCE_DOWN;
    }
    engine_unlock(engine);
    close(old_fd);
    return true;
}

void hotplug_revive(struct engine *engine)
{
    engine_lock(engine);
    const bool cgroup_was_gone = engine->cgroup_gone;
    engine_unlock(engine);
    if (cgroup_was_gone && !find_cgroup_again(engine))
        return;
    struct survey survey = {0};
    read_online_list(engine, &survey);
    vec_each(entry, &engine->groups) {
        struct group *group = *entry;
        for (size_t at = 0; group_is_on_cpus(engine, group) && find_down(engine, group, &at);
             at++) {
            struct instance *instance = &group->instances.items[at];
            const int cpu = usable_cpu(engine, &survey, group->pmu, instance->site.cpu);
            if (cpu >= 0)
                reopen(engine, group, instance, cpu);
        }
    }
    engine_lock(engine);
    engine->cgroup_gone = engine->cgroup_gone && !cgroup_was_gone;
    engine_unlock(engine);
}
