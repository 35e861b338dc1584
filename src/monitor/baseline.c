#include "monitor/baseline.h"

static void take_baseline(struct watch *watch, const struct history *history)
{
    const size_t row = history->place_count + 1;
    watch->baseline = mem_array(watch->inputs.count * row, sizeof(*watch->baseline));
    watch->baseline_frame = history->frame_count;
    for (size_t i = 0; i < watch->inputs.count; i++) {
        const struct series *series = history_find(history, watch->counters[i]);
        if (series)
            memcpy(&watch->baseline[i * row], series->totals, row * sizeof(*watch->baseline));
        if (series && !i)
            watch->baseline_ns = series->total_ns;
    }
}

void baseline_align(struct watch *watch, const struct history *history)
{
    if (watch->aligned || watch->kind != KIND_METRIC || !watch->counters)
        return;
    const struct series *first = NULL;
    bool same_start = true;
    for (size_t i = 0; i < watch->inputs.count; i++) {
        const struct series *series = history_find(history, watch->counters[i]);
        if (!series)
            continue;
        if (!series->total_ns)
            return;
        first = first ? first : series;
        same_start &= series->total_ns == first->total_ns;
    }
    watch->aligned = true;
    if (!same_start)
        take_baseline(watch, history);
}

void baseline_drop(struct watch *watch)
{
    free(watch->baseline);
    watch->baseline = NULL;
    watch->baseline_frame = watch->baseline_ns = 0;
    watch->aligned = false;
}

void baseline_clear_place(struct watch *watch, const struct history *history, size_t place)
{
    for (size_t i = 0; watch->baseline && i < watch->inputs.count; i++)
        watch->baseline[i * (history->place_count + 1) + place] = (struct sum){0};
}
