#include "count/group/probe.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "count/event_class.h"

static bool is_in_use(const struct group_set *set, const struct pmu *pmu)
{
    vec_each(group, &set->groups) {
        if ((*group)->kind == GROUP_HARDWARE && (*group)->pmu == pmu)
            return true;
    }
    return false;
}

static bool has_pinned_group(const struct group_set *set)
{
    vec_each(group, &set->groups) {
        if ((*group)->pinned)
            return true;
    }
    return false;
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
static bool move_to(struct trial *trial, const struct pmu *pmu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    cpuset_each(cpu, &pmu->cpus)
        CPU_SET((size_t)cpu, &cpus);
    trial->moved = sched_getaffinity(0, sizeof trial->affinity, &trial->affinity) == 0 &&
                   sched_setaffinity(0, sizeof cpus, &cpus) == 0;
    return trial->moved;
}

void trial_begin(struct trial *trial, struct group_set *set, const struct pmu *pmu, bool pinned)
{
    const bool crowded = has_pinned_group(set);
    *trial = (struct trial){
        .set = set,
        .pmu = pmu,
        .opening = {.site = {.cpu = -1},
                    .group_fd = -1,
                    .trial = true,
                    .pinned = pinned && !crowded},
        .member_limit = GROUP_MEMBER_LIMIT,
        .can_see_running = !crowded && (pinned || !is_in_use(set, pmu)),
    };
    if (pinned || !set->scope->on_threads)
        trial->opening.site = (struct site){.tid = -1, .cpu = online_cpu_of(set, pmu)};
    else if (pmu && pmu->class == PMU_CORE && set->scope->machine->core_pmu_count > 1)
        trial->can_see_running = trial->can_see_running && move_to(trial, pmu);
}

static bool keep(struct trial *trial, int fd)
{
    if (fd < 0)
        return false;
    vec_push(&trial->fds, fd);
    trial->opening.group_fd = trial->fds.items[0];
    return true;
}

static void shrink(struct trial *trial, size_t count)
{
    while (trial->fds.count > count)
        open_close(trial->set->opener, trial->fds.items[--trial->fds.count]);
    if (count == 0)
        trial->opening.group_fd = -1;
}

/* The kernel checks a group against an empty PMU, so one that it accepts may still never run. */
static bool is_running(const struct trial *trial)
{
    const struct kernel *kernel = trial->set->opener->kernel;
    const int leader = trial->opening.group_fd;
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
static bool has_room_for_watchdog(const struct trial *trial, const struct part *member)
{
    struct group_set *set = trial->set;
    if (!traits_has_watchdog(set->scope->machine, trial->pmu))
        return true;
    struct encoding cycles = member->encoding;
    cycles.type = PERF_TYPE_HARDWARE;
    cycles.config = PERF_COUNT_HW_CPU_CYCLES;
    cycles.config1 = cycles.config2 = cycles.config3 = 0;
    if (set->scope->machine->core_pmu_count > 1)
        cycles.config |= pmu_extended_type(trial->pmu);
    const int fd = open_encoding(set->opener, &cycles, &trial->opening);
    if (fd >= 0)
        open_close(set->opener, fd);
    return fd != -EINVAL;
}

void trial_add_slots(struct trial *trial, const struct part *metric)
{
    keep(trial, open_slots(trial->set->opener, metric, &trial->opening));
}

bool trial_add(struct trial *trial, struct part *const parts[], size_t count)
{
    const size_t before = trial->fds.count;
    size_t limit = trial->member_limit;
    for (size_t i = 0; i < count; i++)
        limit = parts[i]->member_limit < limit ? parts[i]->member_limit : limit;
    bool fits = before + count <= limit;
    for (size_t i = 0; fits && i < count; i++)
        fits = keep(trial, open_part(trial->set->opener, parts[i], &trial->opening));
    if (fits && count > 0 && (trial->fds.count > 1 || trial->opening.pinned))
        fits = trial->can_see_running ? is_running(trial) : has_room_for_watchdog(trial, parts[0]);
    if (fits)
        trial->member_limit = limit;
    else
        shrink(trial, before);
    return fits;
}

void trial_remove_last(struct trial *trial)
{
    shrink(trial, trial->fds.count - 1);
}

bool trial_has_room_for(struct trial *trial, struct part *part)
{
    const size_t limit = trial->member_limit;
    const size_t own_limit = part->member_limit;
    part->member_limit = GROUP_MEMBER_LIMIT; /* it would count in a group of its own */
    const bool fits = trial_add(trial, &part, 1);
    if (fits)
        trial_remove_last(trial);
    part->member_limit = own_limit;
    trial->member_limit = limit;
    return fits;
}

void trial_end(struct trial *trial)
{
    shrink(trial, 0);
    vec_free(&trial->fds);
    if (trial->moved)
        sched_setaffinity(0, sizeof trial->affinity, &trial->affinity);
}
