#include "stats/gaps.h"

static inline struct scaled_count stored(const struct gaps *gaps, size_t input, size_t aggr)
{
    const struct series *series = gaps->series[input];
    if (!series || !series->spans_ns[gaps->slot])
        return (struct scaled_count){0};
    return series_counts(gaps->history, series, gaps->slot)[aggr];
}

struct gaps gaps_find(const struct history *history, const struct watch *watch,
                      const struct series *const series[], size_t slot)
{
    struct gaps gaps = {.history = history, .watch = watch, .series = series, .slot = slot};
    for (size_t i = 0; watch->kind == KIND_METRIC && series[0] && i < watch->value_input_count;
         i++) {
        const enum state state = stored(&gaps, i, history->aggr_count).state;
        gaps.whole_frame |= !state_has_value(state) ||
                            !gaps_spans_agree(series[0]->spans_ns[slot], series[i]->spans_ns[slot]);
        gaps.any |= gaps.whole_frame || state > STATE_ESTIMATED ||
                    series[i]->offline[slot] != series[0]->offline[slot];
    }
    return gaps;
}

/* An uncore count is only read at its aggregation id, so it has nothing to do with that CPU's own.
 */
static bool is_left_out(const struct gaps *gaps, size_t input, size_t aggr)
{
    const struct event *events = gaps->watch->inputs.items;
    bool has_whole = false, has_partial = false;
    for (size_t i = 0; i < gaps->watch->value_input_count; i++) {
        if (event_is_uncore(&events[i]) != event_is_uncore(&events[input]))
            continue;
        const enum state state = stored(gaps, i, aggr).state;
        if (state >= STATE_OFFLINE)
            return true;
        has_whole |= state == STATE_EXACT || state == STATE_ESTIMATED;
        has_partial |= state == STATE_PARTIAL;
    }
    return has_whole && has_partial && !gaps->keeps_partial;
}

static struct scaled_count count_at(const struct gaps *gaps, size_t input, size_t aggr)
{
    const struct scaled_count scaled = stored(gaps, input, aggr);
    if (state_has_value(scaled.state) && (gaps->whole_frame || is_left_out(gaps, input, aggr)))
        return (struct scaled_count){.state = STATE_NOT_COUNTED};
    return scaled;
}

struct scaled_count gaps_count(const struct gaps *gaps, size_t input, size_t aggr)
{
    if (!gaps->any)
        return stored(gaps, input, aggr);
    if (aggr < gaps->history->aggr_count)
        return count_at(gaps, input, aggr);
    struct sum sum = {0};
    for (size_t each = 0; each < aggr; each++)
        sum_add(&sum, count_at(gaps, input, each));
    return sum_result(&sum);
}
