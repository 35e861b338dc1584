/* Who is on the counters, for how long, and what happens when a CPU goes. */
#include "fake/model.h"

struct fake_events *schedule_context(const struct fake_event *event)
{
    return &model.leaders[event->pid < 0 ? event->cpu : CPU_LIMIT];
}

static bool is_active(const struct fake_event *leader)
{
    return leader->enabled && !leader->dead && !leader->in_error;
}

/* The caller's own thread is taken to be wherever its event can run. */
static bool is_on_its_cpu(const struct fake_event *leader, const struct pmu *pmu)
{
    if (leader->pid <= 0)
        return true;
    if (leader->cpu >= 0 && leader->cpu != model.task_cpu)
        return false;
    return !pmu || pmu->class != PMU_CORE || cpuset_has(&pmu->cpus, model.task_cpu);
}

static bool competes(const struct fake_event *other, const struct fake_event *leader,
                     const struct pmu *pmu)
{
    return other->pid == leader->pid && is_active(other) && rules_group_pmu(other) == pmu &&
           is_on_its_cpu(other, pmu);
}

static int counters_left(const struct fake_event *leader, const struct pmu *pmu)
{
    int left = (int)rules_capacity(pmu) - (pmu->class == PMU_CORE ? (int)fake.held : 0);
    vec_each(other, schedule_context(leader)) {
        if (*other != leader && (*other)->attr.pinned && competes(*other, leader, pmu))
            left -= (int)rules_group_need(*other);
    }
    return left;
}

void schedule_place_pinned(struct fake_event *leader)
{
    const struct pmu *pmu = rules_group_pmu(leader);
    if (leader->attr.pinned && leader->enabled && pmu &&
        (int)rules_group_need(leader) > counters_left(leader, pmu))
        leader->in_error = true;
}

/* A group gets all of its counters or none. Those that could fit take equal turns. */
static double share_of(const struct fake_event *leader)
{
    const struct pmu *pmu = rules_group_pmu(leader);
    if (!is_on_its_cpu(leader, pmu))
        return 0;
    if (!pmu || leader->attr.pinned)
        return 1;
    const int left = counters_left(leader, pmu);
    if ((int)rules_group_need(leader) > left)
        return 0;
    int total = 0;
    int largest = 1;
    int groups = 0;
    vec_each(other, schedule_context(leader)) {
        const int need = (int)rules_group_need(*other);
        if ((*other)->attr.pinned || need > left || !competes(*other, leader, pmu))
            continue;
        total += need;
        largest = need > largest ? need : largest;
        groups++;
    }
    const int at_once = left / largest;
    return total <= left ? 1 : (double)at_once / groups;
}

void schedule_run(struct fake_event *leader, uint64_t until_ns)
{
    const uint64_t passed_ns = until_ns - leader->updated_ns;
    leader->updated_ns = until_ns;
    if (passed_ns == 0 || !is_active(leader) || (leader->pid > 0 && model.task_cpu == FAKE_ANY))
        return;
    const uint64_t ran_ns = (uint64_t)((double)passed_ns * share_of(leader));
    const int cpu = leader->pid < 0 ? leader->cpu : model.task_cpu;
    vec_each(entry, &leader->members) {
        struct fake_event *member = *entry;
        if (!member->enabled)
            continue;
        member->enabled_ns += passed_ns;
        member->running_ns += ran_ns;
        if (!member->unscheduled)
            member->count +=
                (long double)member->rule.rate * rates_load(member, cpu) * ran_ns / 1e9L;
    }
}

void schedule_run_context(const struct fake_events *leaders)
{
    vec_each(leader, leaders)
        schedule_run(*leader, model.now_ns);
}

void schedule_dissolve(struct fake_event *leader)
{
    for (size_t i = 1; i < leader->members.count; i++) {
        struct fake_event *member = leader->members.items[i];
        member->leader = member;
        member->updated_ns = model.now_ns;
        vec_push(&member->members, member);
        vec_push(schedule_context(member), member);
    }
    leader->members.count = 1;
}

/* Nothing restarts when a CPU returns. Uncore events move to another CPU, and go on. */
void schedule_set_online(int cpu, bool online)
{
    if (online) {
        cpuset_add(&model.online, cpu);
        return;
    }
    cpuset_remove(&model.online, cpu);
    struct fake_events *leaders = &model.leaders[cpu];
    schedule_run_context(leaders);
    for (size_t i = 0; i < leaders->count; i++) {
        struct fake_event *leader = leaders->items[i];
        if (leader->pmu && leader->pmu->class == PMU_UNCORE)
            continue;
        leader->dead = true;
        schedule_dissolve(leader);
    }
}

void fake_set_online(int cpu, bool online)
{
    model_enter();
    schedule_set_online(cpu, online);
    model_leave();
}

void fake_set_online_at(int cpu, bool online, uint64_t ns)
{
    model_enter();
    size_t at = model.hotplugs.count;
    vec_add(&model.hotplugs);
    for (; at > 0 && model.hotplugs.items[at - 1].at_ns > ns; at--)
        model.hotplugs.items[at] = model.hotplugs.items[at - 1];
    model.hotplugs.items[at] = (struct fake_hotplug){ns, cpu, online};
    model_leave();
}

void fake_set_held(unsigned counters)
{
    model_enter();
    for (size_t i = 0; i <= CPU_LIMIT; i++)
        schedule_run_context(&model.leaders[i]);
    fake.held = counters;
    for (size_t i = 0; i <= CPU_LIMIT; i++) {
        vec_each(leader, &model.leaders[i])
            schedule_place_pinned(*leader);
    }
    model_leave();
}

void fake_move_tasks(int cpu)
{
    model_enter();
    schedule_run_context(&model.leaders[CPU_LIMIT]);
    model.task_cpu = cpu;
    model_leave();
}

void schedule_nudge(struct fake_event *leader)
{
    if (is_active(leader)) {
        leader->enabled_ns++;
        leader->running_ns += share_of(leader) > 0;
    }
}
