#include "session/stored/checkpoint.h"

enum {
    FIRST_STRIDE = 256 * KIB,
    FEWEST = 8,
    MOST = 256,
    BUDGET = 16 * MIB
};

static void *copy_of(const void *items, size_t count, size_t size)
{
    return items ? memcpy(mem_array(count, size), items, count * size) : NULL;
}

static size_t row_length(const struct frame_source *source)
{
    return results_history(source->results)->aggr_count + 1;
}

static void take(struct checkpoint *checkpoint, const struct file_cursor *cursor)
{
    const struct frame_source *source = &cursor->base.source;
    const struct history *history = results_history(source->results);
    file_cursor_tell(cursor, &checkpoint->position);
    if (!checkpoint->position.frame)
        return;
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
    checkpoint->size = (history->series.count + 1) * row_length(source) * sizeof(struct sum) +
                       checkpoint->position.mark.header.spelled.text.length;
    if (per_task->entries.count)
        checkpoint->size += (per_task->columns.count + 1) * TASK_ENTRY_LIMIT * sizeof(uint64_t);
}

static void checkpoint_free(struct checkpoint *checkpoint)
{
    record_header_free(&checkpoint->position.mark.header);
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

void checkpoints_offer(struct checkpoints *checkpoints, const struct file_cursor *cursor)
{
    if (!checkpoints->count)
        checkpoints->stride = FIRST_STRIDE;
    else if (cursor->file->reader->file.lines.mark.offset <
             checkpoints->items[checkpoints->count - 1].position.mark.line.offset +
                 checkpoints->stride)
        return;
    struct checkpoint *checkpoint = vec_add(checkpoints);
    take(checkpoint, cursor);
    if (checkpoints->count > FEWEST &&
        (checkpoints->count > MOST || checkpoints->count * checkpoint->size > BUDGET))
        thin_out(checkpoints);
}

const struct checkpoint *checkpoints_before(const struct checkpoints *checkpoints, uint64_t frame)
{
    size_t index = checkpoints->count - 1;
    while (index && checkpoints->items[index].position.frame > frame)
        index--;
    return &checkpoints->items[index];
}

void checkpoint_restore(const struct checkpoint *checkpoint, struct frame_source *source)
{
    struct history *history = results_history(source->results);
    history_zero(history);
    history->zeroed_at = checkpoint->position.start;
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
    baselines_restore(&checkpoint->baselines, source);
}

void checkpoints_free(struct checkpoints *checkpoints)
{
    vec_each(checkpoint, checkpoints)
        checkpoint_free(checkpoint);
    vec_free(checkpoints);
}
