/* Which groups are on a PMU's counters, and for what share of the time. As in Linux's
 * kernel/events/core.c: a CPU's pinned groups go first, then its task's, then the flexible groups
 * of each. The first of a list that does not fit keeps those behind it off, and at each tick a
 * list that did not fit moves its head to its tail. */
#include "fake/model.h"

struct queue {
    struct fake_events groups;
    size_t head;
};

static bool goes_on(struct fake_claims *taken, const struct fake_event *leader)
{
    const size_t before = taken->count;
    vec_each(member, &leader->members) {
        if ((*member)->enabled && counters_are_needed((*member)->pmu))
            counters_add(taken, (*member)->claim);
    }
    if (counters_fit(taken))
        return true;
    taken->count = before;
    return false;
}

/* Places the pinned groups, and queues the others. */
static void gather(const struct fake_events *context, struct fake_seat seat, const struct pmu *pmu,
                   struct fake_claims *taken, struct queue *queue)
{
    bool blocked = false;
    vec_each(entry, context) {
        struct fake_event *leader = *entry;
        if (!schedule_is_active(leader) || rules_group_pmu(leader) != pmu ||
            (leader->cpu >= 0 && leader->cpu != seat.cpu) ||
            (leader->pid >= 0 && !tasks_counts(leader, seat.tid)))
            continue;
        if (leader->attr.pinned) {
            blocked = blocked || !goes_on(taken, leader);
            leader->in_error = blocked;
        } else {
            vec_push(&queue->groups, leader);
        }
        if ((leader->pid < 0) == (seat.tid < 0))
            leader->turns = (struct fake_turns){.version = model.version,
                                                .seat = seat,
                                                .share = leader->attr.pinned && !blocked,
                                                .is_on_now = leader->attr.pinned && !blocked};
    }
}

/* One tick, whose groups each gain `share`. */
static void take_turn(struct queue *queue, struct fake_claims *taken, double share, bool is_first)
{
    for (size_t i = 0; i < queue->groups.count; i++) {
        struct fake_event *leader = queue->groups.items[(queue->head + i) % queue->groups.count];
        if (!goes_on(taken, leader)) {
            queue->head++;
            return;
        }
        leader->turns.share += share;
        leader->turns.is_on_now |= is_first && share > 0;
    }
}

void rotation_work_out(const struct pmu *pmu, struct fake_seat seat)
{
    struct fake_claims taken;
    struct queue of_cpu = {0};
    struct queue of_task = {0};
    counters_hold(pmu, &taken);
    gather(&model.leaders[seat.cpu], seat, pmu, &taken, &of_cpu);
    if (seat.tid >= 0)
        gather(&model.leaders[CPU_LIMIT], seat, pmu, &taken, &of_task);
    const size_t pinned = taken.count;
    const size_t ticks = (of_cpu.groups.count ? of_cpu.groups.count : 1) *
                         (of_task.groups.count ? of_task.groups.count : 1);
    for (size_t tick = 0; tick < ticks; tick++) {
        taken.count = pinned;
        take_turn(&of_cpu, &taken, seat.tid < 0, tick == 0);
        take_turn(&of_task, &taken, 1, tick == 0);
    }
    vec_each(leader, seat.tid < 0 ? &of_cpu.groups : &of_task.groups)
        (*leader)->turns.share /= (double)ticks;
    vec_free(&of_cpu.groups);
    vec_free(&of_task.groups);
}

struct fake_turns rotation_turns(struct fake_event *leader, struct fake_seat seat)
{
    const struct pmu *pmu = rules_group_pmu(leader);
    const bool elsewhere =
        seat.tid >= 0 && ((leader->cpu >= 0 && leader->cpu != seat.cpu) ||
                          (pmu && model.machine->core_pmu_count > 1 && pmu->class == PMU_CORE &&
                           !cpuset_has(&pmu->cpus, seat.cpu)));
    if (elsewhere || !pmu)
        return (struct fake_turns){.share = !elsewhere, .is_on_now = !elsewhere};
    const struct fake_turns *known = &leader->turns;
    if (known->version != model.version || known->seat.tid != seat.tid ||
        known->seat.cpu != seat.cpu)
        rotation_work_out(pmu, seat);
    return leader->turns;
}
