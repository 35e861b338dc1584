#include "session/stored/checkpoint.h"

#include <assert.h>

enum {
    FIRST_STRIDE = 256 * KIB,
    FEWEST = 8,
    MOST = 256,
    BUDGET = 32 * MIB
};

/* Neighbouring sums mostly differ only in their values. So each is kept as a mask of the words in
 * which it differs from the one before, and those words. */
enum {
    SUM_WORDS = sizeof(struct sum) / sizeof(uint64_t)
};
static_assert(sizeof(struct sum) % sizeof(uint64_t) == 0 && SUM_WORDS <= 16, "a mask has 16 bits");

/* Adds its size to `*size`. */
static uint8_t *pack(const struct sum sums[], size_t count, size_t *size)
{
    uint8_t *packed = mem_array(count, sizeof(uint16_t) + sizeof(struct sum)), *at = packed;
    uint64_t before[SUM_WORDS] = {0}, words[SUM_WORDS];
    for (size_t i = 0; i < count; i++) {
        uint8_t *mask_at = at;
        uint16_t mask = 0;
        at += sizeof(mask);
        memcpy(words, &sums[i], sizeof(words));
        for (size_t word = 0; word < SUM_WORDS; word++) {
            if (words[word] == before[word])
                continue;
            mask |= (uint16_t)(1U << word);
            at = mempcpy(at, &words[word], sizeof(uint64_t));
        }
        memcpy(mask_at, &mask, sizeof(mask));
        memcpy(before, words, sizeof(words));
    }
    *size += (size_t)(at - packed);
    return mem_resize(packed, (size_t)(at - packed), 1);
}

static void unpack(const uint8_t *at, struct sum sums[], size_t count)
{
    uint64_t words[SUM_WORDS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint16_t mask = 0;
        memcpy(&mask, at, sizeof(mask));
        at += sizeof(mask);
        for (size_t word = 0; word < SUM_WORDS; word++) {
            if (!(mask >> word & 1))
                continue;
            memcpy(&words[word], at, sizeof(uint64_t));
            at += sizeof(uint64_t);
        }
        memcpy(&sums[i], words, sizeof(words));
    }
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
        vec_push(
            &checkpoint->totals,
            (struct saved_totals){(*series)->counter, (*series)->total_ns,
                                  pack((*series)->totals, row_length(source), &checkpoint->size)});
    }
    const struct task_totals *per_task = results_tasks(source->results);
    task_totals_copy(&checkpoint->per_task, per_task);
    baselines_save(&checkpoint->baselines, source);
    checkpoint->size += row_length(source) * sizeof(struct aggr_id) +
                        checkpoint->position.mark.header.spelled.text.length;
    vec_each(baseline, &checkpoint->baselines)
        checkpoint->size += baseline->inputs.count * row_length(source) * sizeof(struct sum);
    if (per_task->entries.count)
        checkpoint->size += (per_task->columns.count + 1) * TASK_ENTRY_LIMIT * sizeof(uint64_t);
}

static void checkpoint_free(struct checkpoint *checkpoint)
{
    record_header_free(&checkpoint->position.mark.header);
    vec_each(series, &checkpoint->totals)
        free(series->packed);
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
            unpack(saved->packed, (*series)->totals, row_length(source));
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
