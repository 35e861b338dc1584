#include "count/group/open_group.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "count/group/closing.h"
#include "count/group/group_set.h"
#include "count/group/opener.h"
#include "count/group/switch_ring.h"

enum {
    FORK_RACE_ATTEMPTS = 5
};

struct group *group_create(enum group_kind kind, const struct pmu *pmu)
{
    struct group *group = mem_alloc(sizeof *group);
    group->kind = kind;
    group->pmu = pmu;
    return group;
}

void group_add_part(struct group *group, struct part *part)
{
    vec_push(&group->parts, part);
    part->group = group;
}

void group_destroy(struct engine *engine, struct group *group)
{
    instances_close(engine, &group->instances);
    vec_free(&group->parts);
    free(group->ran_ns);
    free(group);
}

bool group_is_on_cpus(const struct engine *engine, const struct group *group)
{
    return !scope_follows_tasks(&engine->scope) || group->kind == GROUP_OWNERS;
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

static bool stands_for_package(const struct engine *engine, const struct pmu *pmu, int cpu)
{
    const struct topology *topology = &engine->machine->topology;
    if (is_uncore(pmu) && cpuset_count(&pmu->cpus) < cpuset_count(&topology->online))
        return true; /* its cpumask names each unit once already */
    const struct cpu_place *own = topology_find(topology, cpu);
    vec_each(other, &topology->places) {
        if (own && other->socket == own->socket && cpuset_has(&engine->scope.cpus, other->cpu))
            return other->cpu == cpu && cpuset_has(&topology->online, cpu);
    }
    return false;
}

static bool part_counts_at(const struct engine *engine, const struct part *part, struct site site)
{
    if (part->counter->event.per_package && site.tid < 0 &&
        !stands_for_package(engine, part->pmu, site.cpu))
        return false;
    return pmu_may_cover(engine->machine, part->pmu, site.cpu);
}

static struct slot slot_for(enum slot_role role, struct part *part)
{
    return (struct slot){.role = role, .fd = -1, .part = part};
}

struct instance instance_at(const struct engine *engine, const struct group *group,
                            struct site site)
{
    struct instance instance = {.site = site, .leader_fd = -1};
    const bool on_cpus = group_is_on_cpus(engine, group);
    const bool alone = group->parts.count == 1 && group->parts.items[0]->member_limit == 1;
    if (group->kind == GROUP_OWNERS)
        vec_push(&instance.slots, slot_for(SLOT_SWITCHES, NULL));
    else if (group->kind == GROUP_REFERENCE)
        vec_push(&instance.slots, slot_for(SLOT_FAULTS, NULL));
    else if (group->kind == GROUP_RESIDENCE || (group->kind == GROUP_SOFTWARE && on_cpus && !alone))
        vec_push(&instance.slots, slot_for(SLOT_DUMMY, NULL));
    else if (!pmu_may_cover(engine->machine, group->pmu, site.cpu))
        return instance;
    else if (group->adds_slots)
        vec_push(&instance.slots, slot_for(SLOT_SLOTS, NULL));
    vec_each(part, &group->parts) {
        if (part_counts_at(engine, *part, site))
            vec_push(&instance.slots, slot_for(SLOT_PART, *part));
    }
    vec_each(slot, &instance.slots)
        slot->attributes_tasks = on_cpus && scope_follows_tasks(&engine->scope);
    /* A group that dissolves shows that its CPU went, but only if it had a second member. */
    const bool led_by_part =
        group->kind == GROUP_HARDWARE || (group->kind == GROUP_SOFTWARE && alone);
    if (led_by_part && on_cpus && !is_uncore(group->pmu) && instance.slots.count > 0)
        vec_push(&instance.slots, slot_for(SLOT_DUMMY, NULL));
    return instance;
}

static void thread_sites(const struct engine *engine, const struct group *group, struct site thread,
                         struct sites *sites)
{
    const struct scope *scope = &engine->scope;
    if (group->kind == GROUP_REFERENCE || (!scope->split && group->kind != GROUP_RESIDENCE)) {
        vec_push(sites, thread);
        return;
    }
    cpuset_each(cpu, &scope->cpus) {
        const bool covered = group->kind != GROUP_RESIDENCE || !group->pmu ||
                             engine->machine->core_pmu_count < 2 ||
                             cpuset_has(&group->pmu->cpus, cpu);
        thread.cpu = cpu;
        if (covered && (!scope->by_cpu || scope_place_of_cpu(scope, cpu, &thread.aggr)))
            vec_push(sites, thread);
    }
}

void group_lay_out(const struct engine *engine, const struct group *group,
                   const struct sites *threads, struct instances *out)
{
    struct sites sites = {0};
    if (is_uncore(group->pmu)) {
        scope_unit_sites(&engine->scope, group->pmu, &sites);
    } else if (group_is_on_cpus(engine, group)) {
        scope_cpu_sites(&engine->scope, &sites);
    } else {
        vec_each(thread, threads)
            thread_sites(engine, group, *thread, &sites);
    }
    vec_each(site, &sites)
        vec_push(out, instance_at(engine, group, *site));
    vec_free(&sites);
}

static struct opening opening_in(const struct group *group, const struct instance *instance)
{
    return (struct opening){.site = instance->site,
                            .group_fd = instance->leader_fd,
                            .pinned = group->pinned,
                            .sampled = group->kind == GROUP_OWNERS};
}

static int open_slot(struct engine *engine, const struct group *group,
                     const struct instance *instance, struct slot *slot)
{
    const struct opening opening = opening_in(group, instance);
    int fd = -1;
    if (slot->role == SLOT_PART)
        fd = open_part(engine, slot->part, &opening);
    else if (slot->role == SLOT_SLOTS)
        fd = open_slots(engine, group->parts.items[0], &opening);
    else if (slot->role == SLOT_FAULTS)
        fd = open_faults(engine, &opening);
    else if (slot->role == SLOT_SWITCHES)
        fd = switches_open_leader(engine, &opening);
    else
        fd = open_dummy(engine, &opening);
    if (fd < 0)
        return fd;
    const int result = engine->kernel->ioctl(fd, PERF_EVENT_IOC_ID, (unsigned long)&slot->id);
    if (result < 0) {
        open_close(engine, fd);
        return result;
    }
    slot->fd = fd;
    if (slot->part) {
        slot->part->counter->opened = true;
        slot->tracepoint =
            slot->part->encoding.type == PERF_TYPE_TRACEPOINT ? slot->part->encoding.config : 0;
    }
    return 0;
}

static void fail_slot(struct engine *engine, struct slot *slot, int error)
{
    if (!slot->part)
        return;
    struct counter *counter = slot->part->counter;
    const struct refused_open open = {&counter->event, &slot->part->encoding, &engine->descriptors,
                                      error};
    struct error reason;
    const enum state state = failure_explain(&engine->scope, &open, &reason);
    slot->failure = counter->failure = failures_keep(&engine->failures, state, reason.text);
}

/* A member that the kernel takes only on its own is noted for a group of its own. */
static bool note_misfit(struct engine *engine, const struct group *group,
                        const struct instance *instance, struct part *part, int error)
{
    if (!part || instance->leader_fd < 0 || (error != EINVAL && error != E2BIG))
        return false;
    if (part->misfit || part->member_limit == 1)
        return part->misfit;
    struct opening alone = opening_in(group, instance);
    alone.group_fd = -1;
    struct slot probe = slot_for(SLOT_PART, part);
    probe.fd = open_part(engine, part, &alone);
    if (probe.fd < 0)
        return false;
    probe.tracepoint = part->encoding.type == PERF_TYPE_TRACEPOINT ? part->encoding.config : 0;
    closing_release(engine, &probe);
    part->misfit = true;
    return true;
}

static bool is_wrong_core_type(const struct engine *engine, const struct instance *instance,
                               const struct slot *slot, int error)
{
    const struct pmu *pmu = slot->part ? slot->part->pmu : NULL;
    return error == ENOENT && engine->machine->core_pmu_count > 1 && pmu &&
           pmu->class == PMU_CORE && instance->site.cpu >= 0 &&
           !cpuset_has(&pmu->cpus, instance->site.cpu);
}

static void release_slots(struct engine *engine, struct instance *instance)
{
    switches_close(engine, instance);
    if (instance->leader_fd >= 0 && instance->status != INSTANCE_WAITING)
        engine->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    /* The leader goes last, or its members would start to count on their own. */
    for (size_t i = instance->slots.count; i-- > 0;) {
        closing_release(engine, &instance->slots.items[i]);
        instance->slots.items[i].failure = NULL;
    }
    instance->leader_fd = -1;
}

static void fail_all(struct engine *engine, struct instance *instance, int error)
{
    release_slots(engine, instance);
    vec_each(slot, &instance->slots)
        fail_slot(engine, slot, error);
}

/* Returns the errno of the last slot that failed, or 0. */
static int open_slots_in_turn(struct engine *engine, const struct group *group,
                              struct instance *instance, bool final)
{
    int last_error = 0;
    vec_each(slot, &instance->slots) {
        if (engine->quitting)
            return 0;
        if (slot->role == SLOT_DUMMY && slot != instance->slots.items && instance->leader_fd < 0)
            continue;
        const int error = -open_slot(engine, group, instance, slot);
        if (error == 0 && instance->leader_fd < 0)
            instance->leader_fd = slot->fd;
        if (error == 0 || is_wrong_core_type(engine, instance, slot, error))
            continue;
        last_error = error;
        if (error == ESRCH || (slot->role != SLOT_PART && slot == instance->slots.items)) {
            fail_all(engine, instance, error);
            break;
        }
        if (!final || !note_misfit(engine, group, instance, slot->part, error))
            fail_slot(engine, slot, error);
    }
    return last_error;
}

/* A thread that forks while its group is half open leaves a child whose copy never matches, or
 * swaps contexts with it, so that members are refused. */
static void open_on_thread(struct engine *engine, const struct group *group,
                           struct instance *instance)
{
    for (int left = engine->awaits_exec ? 0 : FORK_RACE_ATTEMPTS;; left--) {
        const int error = open_slots_in_turn(engine, group, instance, left == 0);
        if (error == ESRCH || (error == ENODEV && proc_process_of(instance->site.tid) == 0)) {
            release_slots(engine, instance);
            instance->slots.count = 0;
            return;
        }
        if (left == 0 || (error != EINVAL && !collect_finds_mismatch(engine, instance)))
            return;
        release_slots(engine, instance);
    }
}

void instance_open(struct engine *engine, const struct group *group, struct instance *instance)
{
    if (!group_is_on_cpus(engine, group)) {
        open_on_thread(engine, group, instance);
        return;
    }
    const int error = open_slots_in_turn(engine, group, instance, true);
    if (error != 0 && error != EMFILE && open_finds_cpu_offline(engine, instance->site.cpu)) {
        release_slots(engine, instance);
        instance->offline = true;
        vec_each(part, &group->parts)
            (*part)->counter->opened = true; /* it will, when the CPU returns */
    } else if (group->kind == GROUP_OWNERS && instance->leader_fd >= 0) {
        switches_open(engine, instance, group->is_standby);
    }
}

void instance_switch_on(struct engine *engine, struct instance *instance)
{
    instance->status = instance->offline ? INSTANCE_DOWN : INSTANCE_LIVE;
    if (instance->leader_fd < 0 || (engine->awaits_exec && instance->site.tid > 0))
        return;
    /* One that stayed off would read as a true zero. */
    if (engine->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_ENABLE, 0) < 0)
        instance->status = INSTANCE_DOWN;
    switches_start(engine, instance);
}

/* A member of another PMU stays at 0 until its running group is scheduled anew. Adding one of the
 * leader's own kind does that with interrupts off, so unlike a stop and a start it loses nothing.
 */
static void reschedule(struct engine *engine, const struct group *group,
                       const struct instance *instance)
{
    const struct opening opening = opening_in(group, instance);
    const int fd = open_dummy(engine, &opening);
    if (fd >= 0) {
        open_close(engine, fd);
    } else {
        engine->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
        engine->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_ENABLE, 0);
    }
}

static void extend_instance(struct engine *engine, const struct group *group,
                            struct instance *instance, const struct parts *parts)
{
    vec_each(part, parts) {
        if (engine->quitting || !part_counts_at(engine, *part, instance->site))
            continue;
        struct slot slot = slot_for(SLOT_PART, *part);
        int error = EMFILE; /* why else a dummy leader would be missing on a CPU that is online */
        if (instance->offline)
            error = 0;
        else if (instance->leader_fd >= 0)
            error = -open_slot(engine, group, instance, &slot);
        if (error != 0 && !note_misfit(engine, group, instance, *part, error))
            fail_slot(engine, &slot, error);
        engine_lock(engine);
        vec_push(&instance->slots, slot);
        engine_unlock(engine);
    }
    if (instance->leader_fd >= 0)
        reschedule(engine, group, instance);
}

void group_extend(struct engine *engine, struct group *group, const struct parts *parts)
{
    engine_lock(engine);
    vec_each(part, parts)
        group_add_part(group, *part);
    engine_unlock(engine);
    vec_each(instance, &group->instances)
        extend_instance(engine, group, instance, parts);
}

static void shed_instance(struct engine *engine, struct instance *instance)
{
    for (size_t i = instance->slots.count; i-- > 0;) {
        const struct slot *live = &instance->slots.items[i];
        if (live->role != SLOT_PART || live->part ||
            (live->fd >= 0 && live->fd == instance->leader_fd))
            continue;
        engine_lock(engine);
        struct slot slot = *live;
        vec_remove(&instance->slots, i);
        engine_unlock(engine);
        closing_release(engine, &slot);
    }
}

/* A task's group must keep the shape of its inherited copies, or it cannot be read. */
static void silence_orphans(const struct engine *engine, const struct instance *instance)
{
    vec_each(slot, &instance->slots) {
        if (slot->role == SLOT_PART && !slot->part && slot->fd >= 0 &&
            slot->fd != instance->leader_fd)
            engine->kernel->ioctl(slot->fd, PERF_EVENT_IOC_DISABLE, 0);
    }
}

void group_shed(struct engine *engine, struct group *group)
{
    vec_each(instance, &group->instances) {
        if (group_is_on_cpus(engine, group))
            shed_instance(engine, instance);
        else
            silence_orphans(engine, instance);
    }
}

void instance_close(struct engine *engine, struct instance *instance)
{
    release_slots(engine, instance);
    vec_free(&instance->slots);
}

void instances_close(struct engine *engine, struct instances *instances)
{
    vec_each(instance, instances)
        instance_close(engine, instance);
    vec_free(instances);
}
