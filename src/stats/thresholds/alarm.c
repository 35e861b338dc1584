#include "stats/thresholds/alarm.h"

#include "base/clock.h"

enum {
    /* Below this a CPU mostly wakes up and goes back to sleep, with cold caches and predictors. */
    LEAST_BUSY_PERCENT = 20,

    /* About as much work, for the most frequent input: cycles, instructions or branches. */
    LEAST_EVENTS_PER_SECOND = 100 * 1000 * 1000,

    /* In less time the accounts have too few steps to tell a busy CPU from a saturated one. */
    LEAST_ACCOUNTED_MS = 250,
};

static bool counts_on_cores(const struct watch *watch)
{
    for (size_t i = 0; watch->kind == KIND_METRIC && i < watch->value_input_count; i++) {
        if (watch->inputs.items[i].class == PMU_CORE)
            return true;
    }
    return false;
}

static bool inputs_are_busy(const struct evaluator *evaluator, struct value_origin origin)
{
    const struct watch *watch = evaluator->watch;
    const bool by_cpu = evaluator->history->aggr_ids[0].kind == AGGR_CPU;
    const double least =
        LEAST_EVENTS_PER_SECOND * (by_cpu ? (double)origin.group->member_count : 1);
    for (size_t i = 0; i < watch->value_input_count; i++) {
        if (watch->inputs.items[i].class == PMU_CORE &&
            evaluator_input(evaluator, i, origin.group, origin.frame).rate >= least)
            return true;
    }
    return false;
}

static bool ran_enough(const struct evaluator *evaluator, const struct watch *busy,
                       struct value_origin origin)
{
    if (!busy || evaluator->history->aggr_ids[0].kind != AGGR_CPU)
        return inputs_are_busy(evaluator, origin);
    struct evaluator of_busy;
    evaluator_bind(&of_busy, evaluator->history, busy);
    const struct value percent =
        (origin.is_total ? evaluator_total : evaluator_read)(&of_busy, origin.group, origin.frame);
    return state_has_value(percent.state) ? percent.number >= LEAST_BUSY_PERCENT
                                          : inputs_are_busy(evaluator, origin);
}

static enum standing against_threshold(const struct watch *watch, struct value value)
{
    if (!watch->threshold || value.state > STATE_ESTIMATED)
        return STANDING_UNJUDGED;
    return value.over_threshold ? STANDING_ALARM : STANDING_FINE;
}

enum standing alarm_judge(const struct evaluator *evaluator, const struct watch *busy,
                          struct value_origin origin, struct value value)
{
    const struct watch *watch = evaluator->watch;
    if (!state_has_value(value.state))
        return STANDING_UNJUDGED;
    if (counts_on_cores(watch) && !ran_enough(evaluator, busy, origin))
        return STANDING_IDLE;
    const struct moment *moment = history_moment(evaluator->history, origin.frame);
    if (watch_reads_accounts(watch) &&
        (origin.is_total ? moment->time_ns : moment->duration_ns) < LEAST_ACCOUNTED_MS * NS_PER_MS)
        return STANDING_UNJUDGED;
    return against_threshold(watch, value);
}
