#include "monitor/gauge.h"

#include <math.h>

#include "base/clock.h"

/* What each input counted in one and the same stretch of time. */
struct inputs {
    struct sample samples[WATCH_INPUT_LIMIT];
    uint64_t span_ns;
};

static const struct value absent = {.state = STATE_ABSENT};

void gauge_bind(struct gauge *gauge, const struct history *history, const struct watch *watch)
{
    gauge->history = history;
    gauge->watch = watch;
    gauge->anchor = NULL;
    for (size_t i = 0; i < watch->inputs.count && i < WATCH_INPUT_LIMIT; i++) {
        gauge->series[i] = watch->counters ? history_find(history, watch->counters[i]) : NULL;
        if (watch->kind == KIND_METRIC && watch->core_type && !gauge->anchor &&
            watch->inputs.items[i].class == PMU_CORE)
            gauge->anchor = gauge->series[i];
    }
}

/* The history keeps an unknown span as 1. */
static double in_seconds(uint64_t ns)
{
    return ns > 1 ? (double)ns / (double)NS_PER_SECOND : NAN;
}

static struct value event_value(const struct event *event, struct sample sample, uint64_t span_ns)
{
    const double number = sample.value * event->scale;
    return (struct value){
        .state = sample.state,
        .number = number,
        .rate = event->is_level ? NAN : number / in_seconds(span_ns),
        .coverage = sample.coverage,
    };
}

static struct value metric_value(const struct watch *watch, const struct inputs *inputs)
{
    struct value value = {.state = STATE_EXACT, .rate = NAN, .coverage = 1};
    double numbers[WATCH_INPUT_LIMIT];
    for (size_t i = 0; i < watch->inputs.count; i++) {
        const struct sample *sample = &inputs->samples[i];
        const struct event *event = &watch->inputs.items[i];
        const double scale = event->is_clock ? 1 : event->scale;
        numbers[i] = state_has_value(sample->state) ? sample->value * scale : NAN;
        if (i >= watch->value_input_count)
            continue;
        if (sample->state == STATE_ABSENT)
            return absent;
        value.state = state_weakest(value.state, sample->state);
        value.coverage = coverage_least((float)value.coverage, sample->coverage);
    }
    if (!state_has_value(value.state))
        return (struct value){.state = value.state};

    const double seconds = in_seconds(inputs->span_ns);
    value.number = program_run(watch->program, numbers, seconds) * watch->scale;
    if (!isfinite(value.number))
        value.state = STATE_UNDEFINED;
    else if (watch->threshold)
        value.over_threshold = fabs(program_run(watch->threshold, numbers, seconds)) > 0;
    return value;
}

static struct value watch_value(const struct watch *watch, const struct inputs *inputs)
{
    if (watch->kind == KIND_METRIC)
        return metric_value(watch, inputs);
    return event_value(watch->inputs.items, inputs->samples[0], inputs->span_ns);
}

static bool is_held(const struct history *history, uint64_t frame)
{
    return frame < history->frame_count && frame >= history_oldest(history);
}

/* The series' own sum over all places serves unless only one core type's CPUs are wanted. */
static bool takes_whole_sum(const struct gauge *gauge, const struct group *group, size_t input)
{
    return group->by == BY_ALL &&
           (!gauge->anchor || gauge->watch->inputs.items[input].class == PMU_CORE);
}

/* False for a member on another core type. */
static bool find_member(const struct gauge *gauge, const struct group *group, size_t member,
                        size_t slot, size_t *place)
{
    *place = group->members ? group->members[member] : member;
    return !gauge->anchor ||
           series_samples(gauge->history, gauge->anchor, slot)[*place].state != STATE_ABSENT;
}

static struct sample sample_of(const struct gauge *gauge, size_t input, const struct group *group,
                               size_t slot)
{
    const struct series *series = gauge->series[input];
    if (!series || !series->spans_ns[slot])
        return (struct sample){0};
    const struct sample *samples = series_samples(gauge->history, series, slot);
    if (group->by == BY_PLACE)
        return samples[group->members[0]];
    if (takes_whole_sum(gauge, group, input))
        return samples[gauge->history->place_count];

    struct sum sum = {0};
    for (size_t i = 0, place = 0; i < group->member_count; i++) {
        if (find_member(gauge, group, i, slot, &place))
            sum_add(&sum, samples[place]);
    }
    return sum_result(&sum);
}

static bool spans_agree(uint64_t a, uint64_t b)
{
    return (a > b ? a - b : b - a) <= a / 100;
}

/* An input that has only just started covers less time than the others, and cannot be mixed with
 * them. */
static void take_input(struct inputs *inputs, size_t input, struct sample sample, uint64_t span_ns)
{
    if (!input)
        inputs->span_ns = span_ns;
    inputs->samples[input] = spans_agree(inputs->span_ns, span_ns) ? sample : (struct sample){0};
}

static bool lacks_an_input(const struct gauge *gauge, size_t slot, size_t place)
{
    for (size_t i = 0; i < gauge->watch->value_input_count; i++) {
        if (!gauge->series[i] || !gauge->series[i]->spans_ns[slot])
            continue;
        const enum state state =
            series_samples(gauge->history, gauge->series[i], slot)[place].state;
        if (state > STATE_OFFLINE)
            return true;
    }
    return false;
}

/* A ratio of sums over different places would be wrong by any factor, so a place that lacks one
 * input gives none. */
static struct sample sample_of_whole_places(const struct gauge *gauge, size_t input,
                                            const struct group *group, size_t slot)
{
    const struct sample *samples = series_samples(gauge->history, gauge->series[input], slot);
    struct sum sum = {0};
    for (size_t i = 0, place = 0; i < group->member_count; i++) {
        if (!find_member(gauge, group, i, slot, &place))
            continue;
        const bool is_spoilt =
            state_has_value(samples[place].state) && lacks_an_input(gauge, slot, place);
        sum_add(&sum, is_spoilt ? (struct sample){.state = STATE_NOT_COUNTED} : samples[place]);
    }
    return sum_result(&sum);
}

struct value gauge_read(const struct gauge *gauge, const struct group *group, uint64_t frame)
{
    const struct watch *watch = gauge->watch;
    if (watch->state != STATE_AVAILABLE)
        return (struct value){.state = watch->state};
    if (!is_held(gauge->history, frame))
        return absent;

    const size_t slot = history_slot(gauge->history, frame);
    struct inputs inputs;
    inputs.span_ns = gauge->history->moments[slot].duration_ns;
    inputs.samples[0] = (struct sample){0};
    for (size_t i = 0; i < watch->inputs.count; i++)
        take_input(&inputs, i, sample_of(gauge, i, group, slot),
                   gauge->series[i] ? gauge->series[i]->spans_ns[slot] : 0);
    const struct value value = watch_value(watch, &inputs);
    if (value.state != STATE_PARTIAL || watch->value_input_count < 2)
        return value;
    for (size_t i = 0; i < watch->inputs.count; i++) {
        if (gauge->series[i] && state_has_value(inputs.samples[i].state))
            inputs.samples[i] = sample_of_whole_places(gauge, i, group, slot);
    }
    return watch_value(watch, &inputs);
}

struct value gauge_input(const struct gauge *gauge, size_t input, const struct group *group,
                         uint64_t frame)
{
    const struct event *event = &gauge->watch->inputs.items[input];
    if (event->state != STATE_AVAILABLE)
        return (struct value){.state = event->state};
    if (!is_held(gauge->history, frame) || gauge->watch->state != STATE_AVAILABLE ||
        !gauge->series[input])
        return absent;
    const size_t slot = history_slot(gauge->history, frame);
    return event_value(event, sample_of(gauge, input, group, slot),
                       gauge->series[input]->spans_ns[slot]);
}

/* Adds one place's total, less the frames after `frame` and what came before the watch. */
static void add_total(const struct gauge *gauge, size_t input, size_t place, uint64_t frame,
                      struct sum *sum)
{
    const struct history *history = gauge->history;
    const struct series *series = gauge->series[input];
    sum_merge(sum, &series->totals[place], 1);
    if (gauge->watch->baseline)
        sum_merge(sum, &gauge->watch->baseline[input * (history->place_count + 1) + place], -1);
    for (uint64_t later = frame + 1; later < history->frame_count; later++) {
        const size_t slot = history_slot(history, later);
        if (series->spans_ns[slot])
            sum_remove(sum, series_samples(history, series, slot)[place]);
    }
}

static struct sample total_of(const struct gauge *gauge, size_t input, const struct group *group,
                              uint64_t frame)
{
    const size_t slot = history_slot(gauge->history, frame);
    if (!gauge->series[input] || gauge->watch->inputs.items[input].is_level)
        return sample_of(gauge, input, group, slot);
    struct sum sum = {0};
    if (takes_whole_sum(gauge, group, input)) {
        add_total(gauge, input, gauge->history->place_count, frame, &sum);
        return sum_result(&sum);
    }
    for (size_t i = 0, place = 0; i < group->member_count; i++) {
        if (find_member(gauge, group, i, slot, &place))
            add_total(gauge, input, place, frame, &sum);
    }
    return sum_result(&sum);
}

static uint64_t total_span(const struct gauge *gauge, uint64_t frame)
{
    const struct history *history = gauge->history;
    if (!gauge->watch->inputs.count || !gauge->series[0])
        return history_moment(history, frame)->time_ns;
    if (!history_moment(history, frame)->duration_ns)
        return 0;
    uint64_t span_ns = gauge->series[0]->total_ns - gauge->watch->baseline_ns;
    for (uint64_t later = frame + 1; later < history->frame_count; later++)
        span_ns -= gauge->series[0]->spans_ns[history_slot(history, later)];
    return span_ns;
}

struct value gauge_total(const struct gauge *gauge, const struct group *group, uint64_t frame)
{
    const struct watch *watch = gauge->watch;
    if (watch->state != STATE_AVAILABLE)
        return (struct value){.state = watch->state};
    if (!is_held(gauge->history, frame) || frame < gauge->history->zeroed_at ||
        frame < watch->baseline_frame || (watch->kind == KIND_METRIC && !watch->aligned))
        return absent;

    struct inputs inputs;
    inputs.span_ns = total_span(gauge, frame);
    inputs.samples[0] = (struct sample){0};
    for (size_t i = 0; i < watch->inputs.count; i++)
        inputs.samples[i] = total_of(gauge, i, group, frame);
    return watch_value(watch, &inputs);
}

static size_t counted_inputs(const struct gauge *gauge)
{
    return gauge->watch->state == STATE_AVAILABLE ? gauge->watch->value_input_count : 0;
}

uint64_t gauge_running_ns(const struct gauge *gauge, const struct group *group)
{
    uint64_t running_ns = 0;
    for (size_t i = 0; counted_inputs(gauge) && gauge->series[0] && i < group->member_count; i++)
        running_ns += gauge->series[0]->running_ns[group->members ? group->members[i] : i];
    return running_ns;
}

enum mode gauge_mode(const struct gauge *gauge)
{
    const struct watch *watch = gauge->watch;
    enum mode mode =
        watch->kind == KIND_EVENT && watch->inputs.count ? watch->inputs.items[0].mode : MODE_ALL;
    bool is_first = true;
    for (size_t i = 0; i < counted_inputs(gauge); i++) {
        const struct event *input = &watch->inputs.items[i];
        if (!gauge->series[i])
            continue;
        const enum mode counted = gauge->series[i]->mode;
        if (counted != input->mode)
            return counted;
        /* Time passes in every mode, so a clock says nothing of the others. */
        if (input->is_clock && counted == MODE_ALL)
            continue;
        mode = is_first || counted == mode ? counted : MODE_ALL;
        is_first = false;
    }
    return mode;
}

const char *gauge_reason(const struct gauge *gauge)
{
    for (size_t i = 0; i < counted_inputs(gauge); i++) {
        if (gauge->series[i] && gauge->series[i]->reason)
            return gauge->series[i]->reason;
    }
    return gauge->watch->state == STATE_AVAILABLE ? NULL : gauge->watch->reason;
}

static const struct ledger_column *column_of(const struct ledger *ledger, const struct watch *watch,
                                             size_t input)
{
    return watch->counters ? ledger_find(ledger, watch->counters[input]) : NULL;
}

struct value gauge_share(const struct ledger *ledger, const struct watch *watch,
                         const struct ledger_row *row, bool total)
{
    if (watch->state != STATE_AVAILABLE)
        return (struct value){.state = watch->state};
    struct inputs inputs;
    inputs.span_ns = 0;
    inputs.samples[0] = (struct sample){0};
    uint32_t first_gaps = 0;
    bool is_first = true;
    for (size_t i = 0; i < watch->inputs.count; i++) {
        const struct ledger_column *column = column_of(ledger, watch, i);
        struct sample *sample = &inputs.samples[i];
        uint32_t gaps = 0;
        *sample = column ? ledger_share(ledger, column, row, total, &gaps) : (struct sample){0};
        if (!state_has_value(sample->state))
            continue;
        const uint64_t span_ns = total ? column->total.span_ns : column->latest.span_ns;
        if (is_first) {
            inputs.span_ns = span_ns;
            first_gaps = gaps;
            is_first = false;
        } else if (gaps != first_gaps) {
            /* The ledger has added the places up, so those that lack an input cannot be left out.
             */
            *sample = (struct sample){.state = STATE_NOT_COUNTED};
        } else if (!spans_agree(inputs.span_ns, span_ns)) {
            *sample = (struct sample){0};
        }
    }
    return watch_value(watch, &inputs);
}

const char *gauge_unowned_reason(const struct ledger *ledger, const struct watch *watch)
{
    for (size_t i = 0; i < watch->value_input_count; i++) {
        const struct ledger_column *column = column_of(ledger, watch, i);
        if (column && column->unowned_reason)
            return column->unowned_reason;
    }
    return NULL;
}
