#include "stats/history.h"

#include "base/text.h"

enum {
    PREFETCHED = 512 /* bytes of a series; a longer one is fetched ahead by the CPU itself */
};

static size_t row_length(const struct history *history)
{
    return history->aggr_count + 1;
}

/* A series and its arrays are one block. */
static size_t series_size(const struct history *history)
{
    const size_t row = row_length(history);
    return sizeof(struct series) + row * (sizeof(struct sum) + sizeof(uint64_t)) +
           history->depth *
               (row * sizeof(struct scaled_count) + sizeof(uint64_t) + sizeof(uint32_t));
}

static struct series *place_arrays(const struct history *history, struct series *series)
{
    series->totals = (struct sum *)(series + 1);
    series->running_ns = (uint64_t *)(series->totals + row_length(history));
    series->scaled_counts = (struct scaled_count *)(series->running_ns + row_length(history));
    series->spans_ns = (uint64_t *)(series->scaled_counts + history->depth * row_length(history));
    series->offline = (uint32_t *)(series->spans_ns + history->depth);
    return series;
}

void history_init(struct history *history, const struct aggr_id *aggr_ids, size_t aggr_count,
                  size_t most_frames)
{
    *history = (struct history){.aggr_count = aggr_count};
    const size_t fitting =
        HISTORY_BYTES_PER_COUNTER / (row_length(history) * sizeof(struct scaled_count));
    history->depth = fitting < most_frames ? fitting : most_frames;
    history->aggr_ids = mem_duplicate(aggr_ids, aggr_count, sizeof(*aggr_ids));
    history->moments = mem_array(history->depth, sizeof(*history->moments));
}

void history_copy(struct history *copy, const struct history *history)
{
    *copy = *history;
    copy->is_copy = true;
    copy->aggr_ids = mem_duplicate(history->aggr_ids, history->aggr_count, sizeof(struct aggr_id));
    copy->moments = mem_duplicate(history->moments, history->depth, sizeof(struct moment));
    memset(&copy->series, 0, sizeof(copy->series));
    vec_each(series, &history->series) {
        struct series *twin =
            place_arrays(history, mem_duplicate(*series, 1, series_size(history)));
        twin->reason = mem_strdup(twin->reason);
        vec_push(&copy->series, twin);
    }
}

static void free_series(struct series *series)
{
    free(series->reason);
    free(series);
}

void history_free(struct history *history)
{
    vec_each(series, &history->series)
        free_series(*series);
    vec_free(&history->series);
    free(history->aggr_ids);
    free(history->moments);
    *history = (struct history){0};
}

/* Where the counter's series is, or belongs. */
static size_t position_of(const struct history *history, uint32_t counter)
{
    size_t low = 0, high = history->series.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (history->series.items[middle]->counter < counter)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct series *find(const struct history *history, uint32_t counter)
{
    const size_t at = position_of(history, counter);
    const bool found = at < history->series.count && history->series.items[at]->counter == counter;
    return found ? history->series.items[at] : NULL;
}

const struct series *history_find(const struct history *history, uint32_t counter)
{
    return find(history, counter);
}

void history_keep(struct history *history, uint32_t counter)
{
    if (find(history, counter))
        return;
    struct series *series = place_arrays(history, mem_alloc(series_size(history)));
    series->counter = counter;
    const size_t position = position_of(history, counter);
    vec_add(&history->series);
    for (size_t i = history->series.count - 1; i > position; i--)
        history->series.items[i] = history->series.items[i - 1];
    history->series.items[position] = series;
}

void history_forget(struct history *history, uint32_t counter)
{
    struct series *series = find(history, counter);
    if (!series)
        return;
    const size_t position = position_of(history, counter);
    vec_remove(&history->series, position);
    free_series(series);
}

static void clear_aggr(struct history *history, size_t aggr)
{
    const uint64_t held =
        history->frame_count < history->depth ? history->frame_count : history->depth;
    vec_each(item, &history->series) {
        struct series *series = *item;
        series->totals[aggr] = (struct sum){0};
        for (size_t slot = 0; slot < held; slot++)
            series->scaled_counts[slot * row_length(history) + aggr] = (struct scaled_count){0};
    }
}

static struct scaled_count *scale_column(const struct history *history, struct series *series,
                                         const struct column *column, size_t slot)
{
    struct scaled_count *scaled_counts = &series->scaled_counts[slot * row_length(history)];
    struct sum sum = {0};
    series->offline[slot] = 0;
    for (size_t aggr = 0; aggr < history->aggr_count; aggr++) {
        scaled_counts[aggr] = scale_reading(&column->readings[aggr]);
        sum_add(&sum, scaled_counts[aggr]);
        if (column->readings[aggr].state == STATE_OFFLINE)
            series->offline[slot] = 31 * series->offline[slot] + (uint32_t)aggr + 1;
    }
    scaled_counts[history->aggr_count] = sum_result(&sum);
    series->spans_ns[slot] = column->span_ns ? column->span_ns : 1;
    return scaled_counts;
}

static void store_column(const struct history *history, struct series *series,
                         const struct column *column, size_t slot)
{
    const struct scaled_count *scaled_counts = scale_column(history, series, column, slot);
    for (size_t aggr = 0; aggr <= history->aggr_count; aggr++)
        sum_add(&series->totals[aggr], scaled_counts[aggr]);
    for (size_t aggr = 0; aggr < history->aggr_count; aggr++) {
        const struct reading *reading = &column->readings[aggr];
        series->running_ns[aggr] = state_has_value(reading->state) ? reading->running_ns : 0;
        series->is_untimed |= reading->is_untimed;
    }
    series->total_ns += series->spans_ns[slot];
    series->mode = column->mode;
    if (!text_equal(series->reason, column->reason)) {
        free(series->reason);
        series->reason = mem_strdup(column->reason);
    }
}

void history_add(struct history *history, const struct frame *frame)
{
    for (size_t i = 0; i < history->aggr_count; i++) {
        if (frame->aggr_ids[i].id != history->aggr_ids[i].id)
            clear_aggr(history, i);
        history->aggr_ids[i] = frame->aggr_ids[i];
    }
    const size_t slot = history_slot(history, history->frame_count++);
    history->moments[slot] = (struct moment){frame->time_ns, frame->duration_ns, frame->wall_ns};
    if (!frame->duration_ns)
        history->timed_from = history->frame_count;
    vec_each(series, &history->series)
        mem_prefetch(*series,
                     series_size(history) < PREFETCHED ? series_size(history) : PREFETCHED);
    vec_each(series, &history->series)
        (*series)->spans_ns[slot] = 0;
    for (size_t i = 0; i < frame->column_count; i++) {
        /* Columns mostly come in the order of the series. */
        const uint32_t counter = frame->columns[i].counter;
        const bool is_in_order =
            i < history->series.count && history->series.items[i]->counter == counter;
        struct series *series = is_in_order ? history->series.items[i] : find(history, counter);
        if (series)
            store_column(history, series, &frame->columns[i], slot);
    }
}

void history_go_to(struct history *history, uint64_t frame, bool keeps)
{
    const uint64_t oldest = history_oldest(history);
    history->held_from = keeps && oldest <= frame && frame <= history->frame_count ? oldest : frame;
    history->frame_count = frame;
    history->zeroed_at = UINT64_MAX;
}

void history_fill(struct history *history, uint64_t number, const struct frame *frame)
{
    const size_t slot = history_slot(history, number);
    history->moments[slot] = (struct moment){frame->time_ns, frame->duration_ns, frame->wall_ns};
    vec_each(series, &history->series)
        (*series)->spans_ns[slot] = 0;
    for (size_t i = 0; i < frame->column_count; i++) {
        struct series *series = find(history, frame->columns[i].counter);
        if (!series)
            continue;
        struct scaled_count *counts = scale_column(history, series, &frame->columns[i], slot);
        for (size_t aggr = 0; aggr < history->aggr_count; aggr++) {
            if (frame->aggr_ids[aggr].id != history->aggr_ids[aggr].id)
                counts[aggr] = (struct scaled_count){0};
        }
    }
}

void history_zero(struct history *history)
{
    history->zeroed_at = history->frame_count;
    vec_each(series, &history->series) {
        memset((*series)->totals, 0, row_length(history) * sizeof(struct sum));
        (*series)->total_ns = 0;
    }
}

uint64_t history_oldest(const struct history *history)
{
    const bool is_full = history->frame_count - history->held_from > history->depth;
    return is_full ? history->frame_count - history->depth : history->held_from;
}

const struct moment *history_moment(const struct history *history, uint64_t frame)
{
    return &history->moments[history_slot(history, frame)];
}
