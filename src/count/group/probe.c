#include "count/group/probe.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "count/event_class.h"

static bool is_in_use(const struct group_set *set, const struct pmu *pmu)
{
    return vec_any(group, &set->groups, (*group)->kind == GROUP_HARDWARE && (*group)->pmu == pmu);
}

static bool has_pinned_group(const struct group_set *set)
{
    return vec_any(group, &set->groups, (*group)->pinned);
}

static int online_cpu_of(struct group_set *set, const struct pmu *pmu)
{
    struct cpuset cpus = pmu ? pmu->cpus : set->scope->cpus;
    struct cpuset chosen = cpus;
    cpuset_intersect(&chosen, &set->scope->cpus);
    cpuset_each(cpu, &chosen) {
        if (!open_finds_cpu_offline(set->opener, cpu))
            return cpu;
    }
    cpuset_intersect(&cpus, &set->scope->machine->topology.online);
    return cpuset_next(&cpus, -1);
}

/* An event on this thread runs only while the thread is on a core of the PMU's type. */
static bool move_to(struct group_probe *probe, const struct pmu *pmu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    cpuset_each(cpu, &pmu->cpus)
        CPU_SET((size_t)cpu, &cpus);
    probe->moved = sched_getaffinity(0, sizeof probe->affinity, &probe->affinity) == 0 &&
                   sched_setaffinity(0, sizeof cpus, &cpus) == 0;
    return probe->moved;
}

void probe_begin(struct group_probe *probe, struct group_set *set, const struct pmu *pmu,
                 bool pinned)
{
    const bool crowded = has_pinned_group(set);
    *probe = (struct group_probe){
        .set = set,
        .pmu = pmu,
        .opening = {.where = {.cpu = -1},
                    .group_fd = -1,
                    .is_probe = true,
                    .pinned = pinned && !crowded},
        .member_limit = GROUP_MEMBER_LIMIT,
        .can_see_running = !crowded && (pinned || !is_in_use(set, pmu)),
    };
    if (pinned || !set->scope->on_threads || (pmu && pmu->class == PMU_UNCORE))
        probe->opening.where = (struct cpu_thread){.tid = -1, .cpu = online_cpu_of(set, pmu)};
    else if (pmu && pmu->class == PMU_CORE && set->scope->machine->core_pmu_count > 1)
        probe->can_see_running = probe->can_see_running && move_to(probe, pmu);
}

static bool keep(struct group_probe *probe, int fd)
{
    if (fd < 0)
        return false;
    vec_push(&probe->fds, fd);
    probe->opening.group_fd = probe->fds.items[0];
    return true;
}

static void shrink(struct group_probe *probe, size_t count)
{
    while (probe->fds.count > count)
        open_close(probe->set->opener, probe->fds.items[--probe->fds.count]);
    if (count == 0)
        probe->opening.group_fd = -1;
}

/* The kernel checks a group against an empty PMU, so one that it accepts may still never run. */
static bool is_running(const struct group_probe *probe)
{
    const struct kernel *kernel = probe->set->opener->kernel;
    const int leader = probe->opening.group_fd;
    uint64_t buffer[READ_WORDS];
    const struct read_format *read = (const struct read_format *)buffer;
    /* Adding a member does not reschedule a pinned group on every kernel. */
    kernel->ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
    kernel->ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
    if (read_group(kernel, leader, buffer) < 0)
        return false;
    const uint64_t enabled_ns = read->enabled_ns;
    const uint64_t running_ns = read->running_ns;
    return read_group(kernel, leader, buffer) == 0 &&
           (read->running_ns > running_ns || read->enabled_ns == enabled_ns);
}

/* Where running cannot be seen, the kernel's check is made to include the watchdog's event. */
static bool has_room_for_watchdog(const struct group_probe *probe, const struct pmu_event *member)
{
    struct group_set *set = probe->set;
    if (!pmu_has_watchdog(set->scope->machine, probe->pmu))
        return true;
    struct encoding cycles = member->encoding;
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    cycles.config1 = cycles.config2 = cycles.config3 = 0;
    if (set->scope->machine->core_pmu_count > 1)
        cycles.config |= pmu_extended_type(probe->pmu);
    const int fd = open_encoding(set->opener, &cycles, &probe->opening);
    if (fd >= 0)
        open_close(set->opener, fd);
    return fd != -EINVAL;
}

void probe_add_slots(struct group_probe *probe, const struct pmu_event *metric)
{
    keep(probe, open_slots(probe->set->opener, metric, &probe->opening));
}

bool probe_add(struct group_probe *probe, struct pmu_event *const members[], size_t count)
{
    const size_t before = probe->fds.count;
    size_t limit = probe->member_limit;
    for (size_t i = 0; i < count; i++)
        limit = members[i]->member_limit < limit ? members[i]->member_limit : limit;
    bool fits = before + count <= limit;
    for (size_t i = 0; fits && i < count; i++)
        fits = keep(probe, open_pmu_event(probe->set->opener, members[i], &probe->opening));
    if (fits && count > 0 && (probe->fds.count > 1 || probe->opening.pinned))
        fits =
            probe->can_see_running ? is_running(probe) : has_room_for_watchdog(probe, members[0]);
    if (fits)
        probe->member_limit = limit;
    else
        shrink(probe, before);
    return fits;
}

void probe_remove_last(struct group_probe *probe)
{
    shrink(probe, probe->fds.count - 1);
}

bool probe_has_room_for(struct group_probe *probe, struct pmu_event *member)
{
    const size_t limit = probe->member_limit;
    const size_t own_limit = member->member_limit;
    member->member_limit = GROUP_MEMBER_LIMIT; /* it would count in a group of its own */
    const bool fits = probe_add(probe, &member, 1);
    if (fits)
        probe_remove_last(probe);
    member->member_limit = own_limit;
    probe->member_limit = limit;
    return fits;
}

void probe_end(struct group_probe *probe)
{
    shrink(probe, 0);
    vec_free(&probe->fds);
    if (probe->moved)
        sched_setaffinity(0, sizeof probe->affinity, &probe->affinity);
}
