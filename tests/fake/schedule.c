/* Counting as time passes, and what happens when a CPU goes. */
#include "fake/model.h"

enum {
    MOMENT_NS = 100000 /* far less than the time between two rotations */
};

struct fake_events *schedule_context(const struct fake_event *event)
{
    return &model.leaders[event->pid < 0 ? event->cpu : CPU_LIMIT];
}

bool schedule_is_active(const struct fake_event *leader)
{
    return leader->enabled && !leader->dead && !leader->in_error;
}

static struct fake_seat seat_of(const struct fake_event *leader)
{
    return leader->pid < 0 ? (struct fake_seat){-1, leader->cpu} : tasks_seat(leader->pid);
}

void schedule_place_pinned(struct fake_event *leader)
{
    const struct pmu *pmu = rules_group_pmu(leader);
    if (leader->attr.pinned && pmu && seat_of(leader).cpu != FAKE_ANY)
        rotation_work_out(pmu, seat_of(leader));
}

static void run_at(struct fake_event *leader, struct fake_seat seat, uint64_t passed_ns)
{
    if (seat.cpu == FAKE_ANY)
        return;
    const struct fake_turns turns = rotation_turns(leader, seat);
    const double share = passed_ns < MOMENT_NS ? turns.is_on_now : turns.share;
    const uint64_t ran_ns = (uint64_t)((double)passed_ns * share);
    vec_each(entry, &leader->members) {
        struct fake_event *member = *entry;
        if (!member->enabled)
            continue;
        member->enabled_ns += passed_ns;
        member->running_ns += ran_ns;
        if (!member->unscheduled)
            member->count +=
                (long double)member->rule.rate * rates_load(member, seat.cpu) * ran_ns / 1e9L;
    }
}

void schedule_run(struct fake_event *leader, uint64_t until_ns)
{
    const uint64_t passed_ns = until_ns - leader->updated_ns;
    leader->updated_ns = until_ns;
    if (passed_ns == 0 || !schedule_is_active(leader))
        return;
    run_at(leader, seat_of(leader), passed_ns);
    vec_each(heir, &leader->heirs)
        run_at(leader, tasks_seat(heir->tid), passed_ns);
}

void schedule_prepare(const struct fake_event *event)
{
    if (event->pid < 0)
        schedule_run_context(schedule_context(event));
    vec_each(leader, &model.leaders[CPU_LIMIT]) {
        if (event->pid < 0 || (*leader)->pid == event->pid || model.seats.count > 0)
            schedule_run(*leader, model.now_ns);
    }
    model.version++;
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
        vec_each(heir, &leader->heirs)
            vec_push(&member->heirs, *heir);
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
    struct cpuset gone = {0};
    cpuset_add(&gone, cpu);
    cpuset_subtract(&model.online, &gone);
    struct fake_events *leaders = &model.leaders[cpu];
    schedule_run_context(leaders);
    model.version++;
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
    model.version++;
    for (size_t i = 0; i <= CPU_LIMIT; i++) {
        vec_each(leader, &model.leaders[i])
            schedule_place_pinned(*leader);
    }
    model_leave();
}

void schedule_nudge(struct fake_event *leader)
{
    if (schedule_is_active(leader)) {
        leader->enabled_ns++;
        leader->running_ns += rotation_turns(leader, seat_of(leader)).is_on_now;
    }
}
