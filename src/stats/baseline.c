#include "stats/baseline.h"

#include "stats/gaps.h"

/* One watch's inputs in one history. */
struct aligning {
    const struct watch *watch;
    const struct history *history;
    struct baseline *baseline;
    const struct series *series[WATCH_INPUT_LIMIT];
};

static struct sum *sums_of(const struct aligning *work, size_t input)
{
    const size_t row = work->history->aggr_count + 1;
    if (!work->baseline->sums)
        work->baseline->sums = mem_array(work->watch->inputs.count * row, sizeof(struct sum));
    return &work->baseline->sums[input * row];
}

/* The total is to start with that frame, which is held or is the next to come. */
static void start_at(const struct aligning *work, uint64_t first)
{
    const struct history *history = work->history;
    work->baseline->first_frame = work->baseline->next_frame = first;
    for (size_t i = 0; i < work->watch->inputs.count; i++) {
        const struct series *series = work->series[i];
        if (!series)
            continue;
        struct sum *sums = sums_of(work, i);
        memcpy(sums, series->totals, (history->aggr_count + 1) * sizeof(*sums));
        uint64_t span_ns = series->total_ns;
        for (uint64_t frame = first; frame < history->frame_count; frame++) {
            const size_t slot = history_slot(history, frame);
            span_ns -= series->spans_ns[slot];
            for (size_t aggr = 0; series->spans_ns[slot] && aggr <= history->aggr_count; aggr++)
                sum_remove(&sums[aggr], series_counts(history, series, slot)[aggr]);
        }
        if (!i)
            work->baseline->span_ns = span_ns;
    }
}

/* A CPU that has been offline all along is no gap. */
static bool may_differ(const struct series *series, const struct series *first, size_t aggr_count)
{
    for (size_t aggr = 0; aggr < aggr_count; aggr++) {
        const struct sum *own = &series->totals[aggr];
        if (own->offline != first->totals[aggr].offline || (own->offline && own->known))
            return true;
    }
    return sum_result(&series->totals[aggr_count]).state > STATE_ESTIMATED;
}

/* False while some input has yet to count. */
static bool find_start(const struct aligning *work)
{
    const struct history *history = work->history;
    const struct series *first = NULL;
    bool same_start = true, has_gaps = false;
    for (size_t i = 0; i < work->watch->inputs.count; i++) {
        const struct series *series = work->series[i];
        if (!series)
            continue;
        if (!series->total_ns)
            return false;
        first = first ? first : series;
        same_start &= series->total_ns == first->total_ns;
        has_gaps = has_gaps || may_differ(series, first, history->aggr_count);
    }
    const uint64_t oldest = history_oldest(history);
    work->baseline->next_frame = history->frame_count;
    if (!same_start)
        start_at(work, history->frame_count);
    else if (has_gaps) /* only the frames that are still held tell where they were */
        start_at(work, oldest > history->zeroed_at ? oldest : history->zeroed_at);
    return true;
}

/* Taking the baseline from a total then puts what the metric may use in place of what was there. */
static void leave_out_gaps(const struct aligning *work, uint64_t frame)
{
    const struct history *history = work->history;
    const size_t slot = history_slot(history, frame);
    const struct gaps gaps = gaps_find(history, work->watch, work->series, slot);
    for (size_t i = 0; gaps.any && i < work->watch->inputs.count; i++) {
        const struct series *series = work->series[i];
        if (!series || !series->spans_ns[slot])
            continue;
        struct sum *sums = sums_of(work, i);
        for (size_t aggr = 0; aggr <= history->aggr_count; aggr++) {
            sum_add(&sums[aggr], series_counts(history, series, slot)[aggr]);
            sum_remove(&sums[aggr], gaps_count(&gaps, i, aggr));
        }
    }
    if (gaps.whole_frame && work->series[0])
        work->baseline->span_ns += work->series[0]->spans_ns[slot];
}

void baseline_align(struct watch *watch, const struct history *history)
{
    if (watch->kind != KIND_METRIC || !watch->counters)
        return;
    struct aligning work;
    work.watch = watch;
    work.history = history;
    work.baseline = history->is_copy ? &watch->paused_baseline : &watch->baseline;
    work.series[0] = NULL;
    for (size_t i = 0; i < watch->inputs.count; i++)
        work.series[i] = history_find(history, watch->counters[i]);

    struct baseline *baseline = work.baseline;
    baseline->aligned = baseline->aligned || find_start(&work);
    for (; baseline->aligned && baseline->next_frame < history->frame_count; baseline->next_frame++)
        leave_out_gaps(&work, baseline->next_frame);
}

const struct baseline *baseline_of(const struct watch *watch, const struct history *history)
{
    return history->is_copy ? &watch->paused_baseline : &watch->baseline;
}

void baseline_copy(struct baseline *copy, const struct baseline *baseline, size_t input_count,
                   const struct history *history)
{
    free(copy->sums);
    *copy = *baseline;
    copy->sums =
        mem_duplicate(baseline->sums, input_count * (history->aggr_count + 1), sizeof(struct sum));
}

void baseline_drop(struct watch *watch)
{
    free(watch->baseline.sums);
    free(watch->paused_baseline.sums);
    watch->baseline = watch->paused_baseline = (struct baseline){0};
}

void baseline_clear_aggr(struct watch *watch, const struct history *history, size_t aggr)
{
    for (size_t i = 0; watch->baseline.sums && i < watch->inputs.count; i++)
        watch->baseline.sums[i * (history->aggr_count + 1) + aggr] = (struct sum){0};
}
