#include "count/target/coverage.h"

#include "count/target/audit.h"

static const char *const missed_tasks =
    "some of the target's tasks could not be found when this was turned on, such as those whose "
    "parent has gone; name it when pmtop starts";

void coverage_read_accounts(struct live_target *live)
{
    if (!live->audit)
        return;
    group_set_lock(live->set);
    if (live->sideband)
        sideband_read(live->sideband, &live->tasks);
    audit_take_tasks(live->audit, &live->tasks, sideband_is_complete(live->sideband));
    group_set_unlock(live->set);
    audit_read(live->audit);
}

struct review {
    struct live_target *live;
    const struct attributed *attributed;
    coverage_mark *mark;
    bool finds_all_tasks; /* attribution does */
};

void coverage_mark_all(struct live_target *live, struct counter *counter)
{
    for (size_t aggr = 0; aggr < live->set->scope->aggr_ids.count; aggr++) {
        struct delta *delta = &counter->deltas[aggr];
        if (delta->counted)
            delta->trouble = state_weakest(delta->trouble, STATE_NOT_COUNTED);
    }
}

static void mark_partial(const struct review *review, struct counter *counter, const char *reason)
{
    review->mark(review->live, counter);
    counter->reason = counter->reason ? counter->reason : reason;
}

/* Reads that are apart in time differ by what the tasks ran in between, on every CPU. */
static bool lacks_time(const struct live_target *live, uint64_t task_ns, unsigned one_in)
{
    const uint64_t reference_ns = live->set->reference->task_ns;
    const uint64_t skew_ns = live->set->longest_skew_ns * cpuset_count(&live->set->scope->cpus);
    return task_ns + reference_ns / one_in + 2 * skew_ns < reference_ns;
}

static bool has_lost_attribution(const struct live_target *live, const struct counter *counter)
{
    for (size_t aggr = 0; aggr < live->set->scope->aggr_ids.count; aggr++) {
        if (counter->deltas[aggr].lost_attribution)
            return true;
    }
    return false;
}

/* The rows must not add up to more than the total. Attribution is read at another moment, so what
 * it is ahead by is taken off the inherited counts that follow. */
static void take_attributed(struct delta *delta, bool is_whole)
{
    const uint64_t ahead = is_whole ? delta->ahead : 0;
    const uint64_t inherited = delta->count;
    const uint64_t due = inherited > ahead ? inherited - ahead : 0;
    delta->count = delta->attributed > due ? delta->attributed : due;
    delta->ahead = ahead + delta->count - inherited;
}

/* Returns whether the total takes in the tasks that have lost their inherited counters. */
static bool complete_total(const struct review *review, struct counter *counter)
{
    const struct live_target *live = review->live;
    const bool is_whole = counter->attributed_throughout && review->finds_all_tasks &&
                          !has_lost_attribution(live, counter);
    if (counter->from_switches) {
        if (!review->finds_all_tasks)
            mark_partial(review, counter, missed_tasks);
        return is_whole;
    }
    /* Attribution's clock includes the switch itself, so a total takes it only where it must. */
    const bool uses_attribution =
        counter->is_attributed && (tasks_have_detached(&live->tasks) ||
                                   (review->attributed->wanted && !counter->event.is_clock));
    for (size_t aggr = 0; aggr < live->set->scope->aggr_ids.count; aggr++) {
        if (uses_attribution)
            take_attributed(&counter->deltas[aggr], is_whole);
        else
            counter->deltas[aggr].ahead = 0;
    }
    return is_whole && tasks_have_detached(&live->tasks);
}

static void check_late_groups(const struct review *review)
{
    const struct live_target *live = review->live;
    vec_each(entry, &live->set->groups) {
        const struct event_group *group = *entry;
        if (!group->may_lack_tasks || !group->in_service || !lacks_time(live, group->task_ns, 100))
            continue;
        vec_each(member, &group->members) {
            if (!(*member)->counter->from_switches)
                mark_partial(review, (*member)->counter, missed_tasks);
        }
    }
}

const char *coverage_find_gap(struct live_target *live)
{
    if (!live->audit)
        return NULL;
    if (!live->set->reference_is_whole)
        return audit_judge(live->audit, NULL);
    const struct usage_amount counted = {.cpu_ns = (int64_t)live->set->reference->task_ns,
                                         .faults = (int64_t)live->set->reference->faults};
    return audit_judge(live->audit, &counted);
}

void coverage_finish_interval(struct live_target *live, const struct attributed *attributed,
                              const char *gap, coverage_mark *mark)
{
    const bool has_reference = live->set->reference_is_whole;
    const struct review review = {live, attributed, mark,
                                  !has_reference || !attributed->runs ||
                                      sideband_is_complete(live->sideband) ||
                                      !lacks_time(live, attributed->target_ns, 10)};
    vec_each(counter, live->set->counters) {
        if (!complete_total(&review, *counter) && gap && !(*counter)->refusal &&
            (*counter)->pmu_event_count > 0)
            mark_partial(&review, *counter, gap);
    }
    if (has_reference)
        check_late_groups(&review);
}
