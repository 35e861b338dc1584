#include "session/stored/checkpoint.h"

#include "stats/baseline.h"

enum {
    FIRST_STRIDE = 256 * KIB,
    FEWEST = 8,
    MOST = 256,
    BUDGET = 2 * MIB
};

static void *copy_of(const void *items, size_t count, size_t size)
{
    return items ? memcpy(mem_array(count, size), items, count * size) : NULL;
}

static size_t row_length(const struct frame_source *source)
{
    return results_history(source->results)->aggr_count + 1;
}

void baselines_save(struct baselines *baselines, const struct frame_source *source)
{
    vec_each(item, &source->selection.watches) {
        const struct watch *watch = *item;
        if (!watch->baseline.sums)
            continue;
        struct watch *saved = vec_add(baselines);
        saved->inputs.count = watch->inputs.count;
        saved->counters = copy_of(watch->counters, watch->inputs.count, sizeof(uint32_t));
        baseline_copy(&saved->baseline, &watch->baseline, watch->inputs.count,
                      results_history(source->results));
    }
}

void baselines_restore(const struct baselines *baselines, const struct frame_source *source)
{
    vec_each(saved, baselines) {
        vec_each(item, &source->selection.watches) {
            struct watch *watch = *item;
            if (watch->kind == KIND_METRIC && watch->counters &&
                watch->inputs.count == saved->inputs.count &&
                !memcmp(watch->counters, saved->counters, saved->inputs.count * sizeof(uint32_t)))
                baseline_copy(&watch->baseline, &saved->baseline, watch->inputs.count,
                              results_history(source->results));
        }
    }
}

void baselines_free(struct baselines *baselines)
{
    vec_each(saved, baselines) {
        free(saved->counters);
        free(saved->baseline.sums);
    }
    vec_free(baselines);
}

static void take(struct checkpoint *checkpoint, const struct frame_reader *reader,
                 const struct frame_source *source)
{
    const struct history *history = results_history(source->results);
    frame_reader_mark(reader, &checkpoint->mark);
    checkpoint->history_count = history->frame_count;
    checkpoint->timed_from = history->timed_from;
    vec_each(series, &history->series) {
        *vec_add(&checkpoint->totals) = (struct series){
            .counter = (*series)->counter,
            .totals = copy_of((*series)->totals, row_length(source), sizeof(struct sum)),
            .total_ns = (*series)->total_ns,
        };
    }
    const struct task_totals *per_task = results_tasks(source->results);
    task_totals_copy(&checkpoint->per_task, per_task);
    baselines_save(&checkpoint->baselines, source);
    checkpoint->size = (history->series.count + 1) * row_length(source) * sizeof(struct sum);
    if (per_task->entries.count)
        checkpoint->size += (per_task->columns.count + 1) * TASK_ENTRY_LIMIT * sizeof(uint64_t);
}

static void checkpoint_free(struct checkpoint *checkpoint)
{
    record_header_free(&checkpoint->mark.header);
    vec_each(series, &checkpoint->totals)
        free(series->totals);
    vec_free(&checkpoint->totals);
    task_totals_free(&checkpoint->per_task);
    baselines_free(&checkpoint->baselines);
}

static void thin_out(struct checkpoints *checkpoints)
{
    size_t kept = 0;
    for (size_t i = 0; i < checkpoints->count; i++) {
        if (i % 2)
            checkpoint_free(&checkpoints->items[i]);
        else
            checkpoints->items[kept++] = checkpoints->items[i];
    }
    checkpoints->count = kept;
    checkpoints->stride *= 2;
}

void checkpoints_offer(struct checkpoints *checkpoints, uint64_t frame,
                       const struct frame_reader *reader, const struct frame_source *source)
{
    if (!checkpoints->count)
        checkpoints->stride = FIRST_STRIDE;
    else if (reader->file.lines.mark.offset <
             checkpoints->items[checkpoints->count - 1].mark.line.offset + checkpoints->stride)
        return;
    struct checkpoint *checkpoint = vec_add(checkpoints);
    checkpoint->frame = frame;
    take(checkpoint, reader, source);
    if (checkpoints->count > FEWEST &&
        (checkpoints->count > MOST || checkpoints->count * checkpoint->size > BUDGET))
        thin_out(checkpoints);
}

const struct checkpoint *checkpoints_before(const struct checkpoints *checkpoints, uint64_t frame)
{
    size_t index = checkpoints->count - 1;
    while (index && checkpoints->items[index].frame > frame)
        index--;
    return &checkpoints->items[index];
}

const struct checkpoint *checkpoints_before_time(const struct checkpoints *checkpoints,
                                                 uint64_t time_ns)
{
    size_t index = checkpoints->count - 1;
    while (index && checkpoints->items[index].mark.time_ns >= time_ns)
        index--;
    return &checkpoints->items[index];
}

void checkpoint_restore(const struct checkpoint *checkpoint, struct frame_source *source)
{
    struct history *history = results_history(source->results);
    history->frame_count = checkpoint->history_count;
    history->timed_from = checkpoint->timed_from;
    vec_each(saved, &checkpoint->totals) {
        vec_each(series, &history->series) {
            if ((*series)->counter != saved->counter)
                continue;
            memcpy((*series)->totals, saved->totals, row_length(source) * sizeof(struct sum));
            (*series)->total_ns = saved->total_ns;
        }
    }
    if (!results_tasks(source->results)->aggr_ids.count)
        task_totals_copy(results_tasks(source->results), &checkpoint->per_task);
    vec_each(watch, &source->selection.watches)
        baseline_drop(*watch);
    baselines_restore(&checkpoint->baselines, source);
}

void checkpoints_free(struct checkpoints *checkpoints)
{
    vec_each(checkpoint, checkpoints)
        checkpoint_free(checkpoint);
    vec_free(checkpoints);
}
