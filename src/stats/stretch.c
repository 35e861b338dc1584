#include "stats/stretch.h"

#include "base/clock.h"
#include "stats/units.h"

enum {
    HEAD_SIZE = offsetof(struct stretch, sums)
};

size_t stretch_size(const struct watch *watch)
{
    return HEAD_SIZE + watch->value_input_count * sizeof(double);
}

void stretch_read(struct stretch *stretch, const struct evaluator *evaluator,
                  const struct aggr_group *group, uint64_t frame)
{
    const struct watch *watch = evaluator->watch;
    struct input_counts counts;
    const struct value value = evaluator_read_counts(evaluator, group, frame, &counts);
    const double number = units_number(watch, value, AS_RATE);
    const bool has_sums = state_has_value(counts.state);
    stretch->peak = (float)number;
    stretch->peak_state = (uint8_t)(isnan(number) ? STATE_ABSENT : value.state);
    stretch->peak_frame = (uint32_t)frame;
    stretch->state = (uint8_t)counts.state;
    stretch->seconds = !has_sums            ? 0
                       : counts.span_ns > 1 ? (float)((double)counts.span_ns / NS_PER_SECOND)
                                            : NAN;
    /* A level does not add up, so it is weighted by its time. */
    for (size_t i = 0; i < watch->value_input_count; i++)
        stretch->sums[i] = !has_sums                         ? 0
                           : watch->inputs.items[i].is_level ? counts.values[i] * stretch->seconds
                                                             : counts.values[i];
}

void stretch_add(void *stretch, const void *later, size_t size)
{
    struct stretch *sum = stretch;
    const struct stretch *more = later;
    if (state_has_value(more->peak_state) &&
        (!state_has_value(sum->peak_state) || more->peak > sum->peak)) {
        sum->peak = more->peak;
        sum->peak_state = more->peak_state;
        sum->peak_frame = more->peak_frame;
    }
    sum->state = (uint8_t)state_of_sum(sum->state, more->state);
    sum->seconds += more->seconds;
    for (size_t i = 0; i < (size - HEAD_SIZE) / sizeof(double); i++)
        sum->sums[i] += more->sums[i];
}

struct value stretch_total(const struct stretch *stretch, const struct evaluator *evaluator,
                           const struct aggr_group *group)
{
    const struct watch *watch = evaluator->watch;
    struct input_counts counts;
    counts.state = stretch->state;
    counts.span_ns =
        stretch->seconds > 0 ? (uint64_t)(stretch->seconds * (double)NS_PER_SECOND) : 0;
    for (size_t i = 0; i < watch->value_input_count; i++)
        counts.values[i] =
            stretch->sums[i] / (watch->inputs.items[i].is_level ? stretch->seconds : 1);
    return evaluator_from_counts(evaluator, group, &counts);
}
