#include "stats/evaluator.h"

#include <math.h>

#include "base/clock.h"
#include "stats/baseline.h"
#include "stats/gaps.h"

/* What each input counted in one and the same stretch of time. */
struct inputs {
    const struct aggr_group *group; /* where; NULL for a task */
    uint64_t span_ns;
    enum state state; /* these three are of all that the value is made from */
    float coverage;
    bool has_absent;
    double numbers[WATCH_INPUT_LIMIT]; /* scaled; NaN for no value */
};

static const struct value absent = {.state = STATE_ABSENT};

void evaluator_bind(struct evaluator *evaluator, const struct history *history,
                    const struct watch *watch)
{
    const bool is_metric = watch->kind == KIND_METRIC;
    evaluator->history = history;
    evaluator->watch = watch;
    evaluator->anchor = evaluator->series[0] = NULL;
    evaluator->level_one.count = 0;
    evaluator->has_only_cpu_inputs = true;
    for (size_t i = 0; i < watch->inputs.count && i < WATCH_INPUT_LIMIT; i++) {
        const struct event *input = &watch->inputs.items[i];
        evaluator->series[i] = watch->counters ? history_find(history, watch->counters[i]) : NULL;
        if (!is_metric)
            break;
        evaluator->scales[i] = event_formula_scale(input);
        evaluator->has_only_cpu_inputs &= input->class != PMU_OTHER && !event_is_uncore(input);
        if (watch->core_type && !evaluator->anchor && input->class == PMU_CORE)
            evaluator->anchor = evaluator->series[i];
    }
    evaluator->gapless_frame = history->frame_count - 1;
    if (is_metric && history->frame_count &&
        gaps_find(history, watch, evaluator->series,
                  history_slot(history, history->frame_count - 1))
            .any)
        evaluator->gapless_frame = UINT64_MAX;
}

static void begin_inputs(struct inputs *inputs, const struct aggr_group *group, uint64_t span_ns)
{
    inputs->group = group;
    inputs->span_ns = span_ns;
    inputs->state = STATE_EXACT;
    inputs->coverage = 1;
    inputs->has_absent = false;
    inputs->numbers[0] = 0;
}

static inline void take_input(struct inputs *inputs, const struct evaluator *evaluator,
                              size_t input, struct scaled_count scaled)
{
    if (evaluator->watch->kind != KIND_METRIC) {
        inputs->numbers[0] = scaled.value;
        inputs->state = scaled.state;
        inputs->coverage = scaled.coverage;
        return;
    }
    inputs->numbers[input] =
        state_has_value(scaled.state) ? scaled.value * evaluator->scales[input] : NAN;
    if (input >= evaluator->watch->value_input_count)
        return;
    inputs->has_absent |= scaled.state == STATE_ABSENT;
    inputs->state = state_weakest(inputs->state, scaled.state);
    inputs->coverage = coverage_least(inputs->coverage, scaled.coverage);
}

/* The history keeps an unknown span as 1. */
static double in_seconds(uint64_t ns)
{
    return ns > 1 ? (double)ns / (double)NS_PER_SECOND : NAN;
}

static struct value event_value(const struct event *event, struct scaled_count scaled,
                                uint64_t span_ns)
{
    const double number = scaled.value * event->scale;
    return (struct value){
        .state = scaled.state,
        .number = number,
        .rate = event->is_level ? NAN : number / in_seconds(span_ns),
        .coverage = scaled.coverage,
    };
}

/* An uncore input counts for its whole unit, whichever of the unit's CPUs the row has. */
static void find_shares(const struct evaluator *evaluator, const struct aggr_group *group,
                        double shares[static ROW_SHARE_COUNT])
{
    const struct watch *watch = evaluator->watch;
    const bool is_known = group && group->socket_share > 0;
    shares[SHARE_OF_SOCKETS] = is_known ? group->socket_share : 1;
    shares[SHARE_OF_CORES] = is_known ? group->core_share : 1;
    shares[SHARE_OF_CPUS] = is_known ? group->cpu_share : 1;
    if (!is_known || evaluator->has_only_cpu_inputs)
        return;
    for (size_t i = 0; i < watch->value_input_count; i++) {
        const struct event *input = &watch->inputs.items[i];
        /* A log does not tell which events are uncore, but only their formulas count cores. */
        if (input->class == PMU_OTHER && !input->perf)
            shares[SHARE_OF_CORES] = group->socket_share;
        if (!event_is_uncore(input) || (input->per_core && input->units))
            continue;
        const bool is_one_unit = input->units && (group->by == BY_AGGR_ID || group->by == BY_CORE);
        const double of_group =
            grouping_needs_machine(group->by) ? group->core_share : group->socket_share;
        for (enum row_share share = 0; share < ROW_SHARE_COUNT; share++)
            shares[share] = is_one_unit ? 1.0 / input->units : of_group;
    }
}

static struct value watch_value(const struct evaluator *evaluator, const struct inputs *inputs)
{
    const struct watch *watch = evaluator->watch;
    if (watch->kind != KIND_METRIC)
        return event_value(
            watch->inputs.items,
            (struct scaled_count){inputs->numbers[0], inputs->coverage, inputs->state},
            inputs->span_ns);
    if (inputs->has_absent || !state_has_value(inputs->state))
        return (struct value){.state = inputs->has_absent ? STATE_ABSENT : inputs->state};

    const double seconds = in_seconds(inputs->span_ns);
    double shares[ROW_SHARE_COUNT];
    find_shares(evaluator, inputs->group, shares);
    const double number =
        program_run_in_row(watch->program, inputs->numbers, seconds, shares) * watch->scale;
    return (struct value){
        .state = isfinite(number) ? inputs->state : STATE_UNDEFINED,
        .number = number,
        .rate = NAN,
        .coverage = inputs->coverage,
        .over_threshold =
            isfinite(number) && watch->threshold &&
            operation_holds(program_run_in_row(watch->threshold, inputs->numbers, seconds, shares)),
    };
}

static bool is_held(const struct history *history, uint64_t frame)
{
    return frame < history->frame_count && frame >= history_oldest(history);
}

/* The series' own sum over all aggregation ids serves unless only one core type's CPUs are wanted.
 */
static bool takes_whole_sum(const struct evaluator *evaluator, const struct aggr_group *group,
                            size_t input)
{
    return group->by == BY_ALL &&
           (!evaluator->anchor || evaluator->watch->inputs.items[input].class == PMU_CORE);
}

/* False for a member on another core type. */
static bool find_member(const struct evaluator *evaluator, const struct aggr_group *group,
                        size_t member, size_t slot, size_t *aggr)
{
    *aggr = group->members ? group->members[member] : member;
    return !evaluator->anchor ||
           series_counts(evaluator->history, evaluator->anchor, slot)[*aggr].state != STATE_ABSENT;
}

static struct gaps gaps_in(const struct evaluator *evaluator, uint64_t frame)
{
    const size_t slot = history_slot(evaluator->history, frame);
    if (frame == evaluator->gapless_frame)
        return (struct gaps){evaluator->history, evaluator->watch, evaluator->series, .slot = slot};
    return gaps_find(evaluator->history, evaluator->watch, evaluator->series, slot);
}

static struct scaled_count sum_over(const struct evaluator *evaluator, size_t input,
                                    const struct aggr_group *group, const struct gaps *gaps)
{
    if (group->by == BY_AGGR_ID)
        return gaps_count(gaps, input, group->members[0]);
    const bool takes_mean = event_is_temperature(&evaluator->watch->inputs.items[input]);
    if (!takes_mean && takes_whole_sum(evaluator, group, input))
        return gaps_count(gaps, input, evaluator->history->aggr_count);

    struct sum sum = {0};
    for (size_t i = 0, aggr = 0; i < group->member_count; i++) {
        if (find_member(evaluator, group, i, gaps->slot, &aggr))
            sum_add(&sum, gaps_count(gaps, input, aggr));
    }
    sum.value /= takes_mean && sum.known ? (double)sum.known : 1;
    return sum_result(&sum);
}

/* The row of one CPU in a frame without gaps is asked for most, and takes no call. */
static inline struct scaled_count scaled_of(const struct evaluator *evaluator, size_t input,
                                            const struct aggr_group *group, const struct gaps *gaps)
{
    const struct series *series = evaluator->series[input];
    if (!series || !series->spans_ns[gaps->slot])
        return (struct scaled_count){0};
    if (group->by == BY_AGGR_ID && !gaps->any)
        return series_counts(evaluator->history, series, gaps->slot)[group->members[0]];
    return sum_over(evaluator, input, group, gaps);
}

static uint64_t span_of(const struct evaluator *evaluator, size_t input, size_t slot)
{
    return evaluator->series[input] ? evaluator->series[input]->spans_ns[slot] : 0;
}

static struct value value_without(const struct evaluator *evaluator, const struct aggr_group *group,
                                  const struct gaps *gaps, struct input_counts *counts)
{
    const struct watch *watch = evaluator->watch;
    struct inputs inputs;
    begin_inputs(&inputs, group,
                 watch->inputs.count ? span_of(evaluator, 0, gaps->slot)
                                     : evaluator->history->moments[gaps->slot].duration_ns);
    for (size_t i = 0; i < watch->inputs.count; i++) {
        /* One that has only just started covers less time, and cannot be mixed with the others. */
        const struct scaled_count scaled =
            gaps_spans_agree(inputs.span_ns, span_of(evaluator, i, gaps->slot))
                ? scaled_of(evaluator, i, group, gaps)
                : (struct scaled_count){0};
        take_input(&inputs, evaluator, i, scaled);
        if (counts)
            counts->values[i] = scaled.value;
    }
    if (counts) {
        counts->span_ns = inputs.span_ns;
        counts->state = state_weakest(STATE_EXACT, inputs.state);
    }
    return watch_value(evaluator, &inputs);
}

/* What is asked of a watch, so that the same can be asked of others. */
struct question {
    struct value (*answer)(const struct evaluator *evaluator, const struct question *question);
    const struct aggr_group *group;
    uint64_t frame;
    const struct task_totals *per_task;
    const struct task_row *row;
    bool total;
    struct input_counts *counts; /* to be filled; or NULL */
};

/* The row of an uncore instance has counters of its own. */
static const struct evaluator *for_row(const struct evaluator *evaluator,
                                       const struct aggr_group *group, struct evaluator *own)
{
    if (!group || !group->instance)
        return evaluator;
    evaluator_bind(own, evaluator->history, group->instance);
    return own;
}

static struct value ask(const struct evaluator *evaluator, const struct question *question)
{
    struct evaluator own;
    evaluator = for_row(evaluator, question->group, &own);
    if (evaluator->watch->state != STATE_AVAILABLE)
        return (struct value){.state = evaluator->watch->state};
    struct value value = question->answer(evaluator, question);
    const struct level_one *level = &evaluator->level_one;
    if (!level->count || !state_has_value(value.state))
        return value;

    double percent = 0;
    bool is_estimate = false;
    struct question of_part = *question;
    of_part.counts = NULL;
    for (size_t i = 0; i < level->count; i++) {
        struct evaluator other;
        evaluator_bind(&other, evaluator->history, level->parts[i]);
        const struct value part = question->answer(&other, &of_part);
        if (!state_has_value(part.state))
            return value;
        percent += level_one_percent(level->parts[i], part.number);
        is_estimate |= part.state != STATE_EXACT;
    }
    if (!level_one_adds_up(level, percent, is_estimate)) {
        value.state = STATE_SUSPECT;
        value.over_threshold = false;
        value.reason = level_one_reason;
    }
    return value;
}

static struct value in_one_frame(const struct evaluator *evaluator, const struct question *question)
{
    if (!is_held(evaluator->history, question->frame))
        return absent;
    struct gaps gaps = gaps_in(evaluator, question->frame);
    const struct value value = value_without(evaluator, question->group, &gaps, question->counts);
    if (value.state != STATE_NOT_COUNTED || !gaps.any)
        return value;
    /* Where no aggregation id is whole, a value that is marked partial is better than none. */
    gaps.keeps_partial = true;
    return value_without(evaluator, question->group, &gaps, question->counts);
}

struct value evaluator_read(const struct evaluator *evaluator, const struct aggr_group *group,
                            uint64_t frame)
{
    return ask(evaluator,
               &(struct question){.answer = in_one_frame, .group = group, .frame = frame});
}

struct value evaluator_read_counts(const struct evaluator *evaluator,
                                   const struct aggr_group *group, uint64_t frame,
                                   struct input_counts *counts)
{
    const struct value value =
        ask(evaluator, &(struct question){in_one_frame, group, frame, .counts = counts});
    if (value.state != STATE_UNDEFINED)
        counts->state = value.state;
    return value;
}

struct value evaluator_from_counts(const struct evaluator *evaluator,
                                   const struct aggr_group *group,
                                   const struct input_counts *counts)
{
    if (!state_has_value(counts->state))
        return (struct value){.state = counts->state};
    struct evaluator own;
    evaluator = for_row(evaluator, group, &own);
    struct inputs inputs;
    begin_inputs(&inputs, group, counts->span_ns);
    const float coverage = counts->state == STATE_EXACT ? 1 : NAN;
    for (size_t i = 0; i < evaluator->watch->inputs.count; i++)
        take_input(&inputs, evaluator, i,
                   i < evaluator->watch->value_input_count
                       ? (struct scaled_count){counts->values[i], coverage, counts->state}
                       : (struct scaled_count){0});
    return watch_value(evaluator, &inputs);
}

struct value evaluator_input(const struct evaluator *evaluator, size_t input,
                             const struct aggr_group *group, uint64_t frame)
{
    struct evaluator own;
    evaluator = for_row(evaluator, group, &own);
    const struct event *event = &evaluator->watch->inputs.items[input];
    if (event->state != STATE_AVAILABLE)
        return (struct value){.state = event->state};
    if (!is_held(evaluator->history, frame) || evaluator->watch->state != STATE_AVAILABLE ||
        !evaluator->series[input])
        return absent;
    struct gaps gaps = gaps_in(evaluator, frame);
    gaps.any = false;
    return event_value(event, scaled_of(evaluator, input, group, &gaps),
                       evaluator->series[input]->spans_ns[gaps.slot]);
}

/* One input's total, less the baseline and the frames after `frame`. */
static struct scaled_count total_of(const struct evaluator *evaluator, size_t input,
                                    const struct aggr_group *group, uint64_t frame)
{
    const struct history *history = evaluator->history;
    const struct series *series = evaluator->series[input];
    if (!series || evaluator->watch->inputs.items[input].is_level) {
        const struct gaps gaps = gaps_in(evaluator, frame);
        return scaled_of(evaluator, input, group, &gaps);
    }
    const struct sum *baseline = baseline_of(evaluator->watch, history)->sums;
    const bool is_whole = takes_whole_sum(evaluator, group, input);
    const size_t slot = history_slot(history, frame), count = is_whole ? 1 : group->member_count;
    struct sum sum = {0};
    for (size_t i = 0, aggr = history->aggr_count; i < count; i++) {
        if (!is_whole && !find_member(evaluator, group, i, slot, &aggr))
            continue;
        sum_merge(&sum, &series->totals[aggr], 1);
        if (baseline)
            sum_merge(&sum, &baseline[input * (history->aggr_count + 1) + aggr], -1);
    }
    for (uint64_t later = frame + 1; later < history->frame_count; later++) {
        const struct gaps gaps = gaps_in(evaluator, later);
        for (size_t i = 0, aggr = history->aggr_count; i < count; i++) {
            if (is_whole || find_member(evaluator, group, i, slot, &aggr))
                sum_remove(&sum, gaps_count(&gaps, input, aggr));
        }
    }
    return sum_result(&sum);
}

static uint64_t total_span(const struct evaluator *evaluator, uint64_t frame)
{
    const struct history *history = evaluator->history;
    if (history->timed_from > history->zeroed_at &&
        history->timed_from > baseline_of(evaluator->watch, history)->first_frame)
        return 0;
    if (!evaluator->series[0])
        return history_moment(history, frame)->time_ns;
    uint64_t span_ns =
        evaluator->series[0]->total_ns - baseline_of(evaluator->watch, history)->span_ns;
    for (uint64_t later = frame + 1; later < history->frame_count; later++) {
        if (!gaps_in(evaluator, later).whole_frame)
            span_ns -= evaluator->series[0]->spans_ns[history_slot(history, later)];
    }
    return span_ns;
}

static struct value in_all_frames(const struct evaluator *evaluator,
                                  const struct question *question)
{
    const struct watch *watch = evaluator->watch;
    const struct baseline *baseline = baseline_of(watch, evaluator->history);
    const uint64_t frame = question->frame;
    if (!is_held(evaluator->history, frame) || frame < evaluator->history->zeroed_at ||
        frame < baseline->first_frame || (watch->kind == KIND_METRIC && !baseline->aligned))
        return absent;

    struct inputs inputs;
    begin_inputs(&inputs, question->group, total_span(evaluator, frame));
    for (size_t i = 0; i < watch->inputs.count; i++)
        take_input(&inputs, evaluator, i, total_of(evaluator, i, question->group, frame));
    return watch_value(evaluator, &inputs);
}

struct value evaluator_total(const struct evaluator *evaluator, const struct aggr_group *group,
                             uint64_t frame)
{
    return ask(evaluator,
               &(struct question){.answer = in_all_frames, .group = group, .frame = frame});
}

static size_t counted_inputs(const struct evaluator *evaluator)
{
    return evaluator->watch->state == STATE_AVAILABLE ? evaluator->watch->value_input_count : 0;
}

uint64_t evaluator_running_ns(const struct evaluator *evaluator, const struct aggr_group *group)
{
    if (evaluator->series[0] && evaluator->series[0]->is_untimed)
        return UINT64_MAX;
    uint64_t running_ns = 0;
    for (size_t i = 0; counted_inputs(evaluator) && evaluator->series[0] && i < group->member_count;
         i++)
        running_ns += evaluator->series[0]->running_ns[group->members ? group->members[i] : i];
    return running_ns;
}

enum mode evaluator_mode(const struct evaluator *evaluator)
{
    const struct watch *watch = evaluator->watch;
    enum mode mode =
        watch->kind == KIND_EVENT && watch->inputs.count ? watch->inputs.items[0].mode : MODE_ALL;
    bool is_first = true;
    for (size_t i = 0; i < counted_inputs(evaluator); i++) {
        const struct event *input = &watch->inputs.items[i];
        if (!evaluator->series[i])
            continue;
        const enum mode counted = evaluator->series[i]->mode;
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

const char *evaluator_reason(const struct evaluator *evaluator)
{
    for (size_t i = 0; i < counted_inputs(evaluator); i++) {
        if (evaluator->series[i] && evaluator->series[i]->reason)
            return evaluator->series[i]->reason;
    }
    return evaluator->watch->state == STATE_AVAILABLE ? NULL : evaluator->watch->reason;
}

static const struct task_column *column_of(const struct task_totals *per_task,
                                           const struct watch *watch, size_t input)
{
    return watch->counters ? task_totals_find(per_task, watch->counters[input]) : NULL;
}

static struct value in_tasks(const struct evaluator *evaluator, const struct question *question)
{
    const struct watch *watch = evaluator->watch;
    const struct task_totals *per_task = question->per_task;
    const bool total = question->total;
    struct inputs inputs;
    begin_inputs(&inputs, NULL, 0);
    uint32_t first_gaps = 0;
    bool is_first = true;
    for (size_t i = 0; i < watch->inputs.count; i++) {
        const struct task_column *column = column_of(per_task, watch, i);
        uint32_t gaps = 0;
        struct scaled_count scaled =
            column ? task_totals_share(per_task, column, question->row, total, &gaps)
                   : (struct scaled_count){0};
        if (state_has_value(scaled.state)) {
            const uint64_t span_ns = total ? column->total.span_ns : column->latest.span_ns;
            if (is_first) {
                inputs.span_ns = span_ns;
                first_gaps = gaps;
                is_first = false;
            }
            /* The per-task totals have added the aggregation ids up, so those that lack an input
             * cannot be left out. */
            if (gaps != first_gaps)
                scaled = (struct scaled_count){.state = STATE_NOT_COUNTED};
            else if (!gaps_spans_agree(inputs.span_ns, span_ns))
                scaled = (struct scaled_count){0};
        }
        take_input(&inputs, evaluator, i, scaled);
    }
    return watch_value(evaluator, &inputs);
}

struct value evaluator_share(const struct evaluator *evaluator, const struct task_totals *per_task,
                             const struct task_row *row, bool total)
{
    return ask(
        evaluator,
        &(struct question){.answer = in_tasks, .per_task = per_task, .row = row, .total = total});
}

const char *evaluator_unattributed_reason(const struct task_totals *per_task,
                                          const struct watch *watch)
{
    for (size_t i = 0; i < watch->value_input_count; i++) {
        const struct task_column *column = column_of(per_task, watch, i);
        if (column && column->unattributed_reason)
            return column->unattributed_reason;
    }
    return NULL;
}
