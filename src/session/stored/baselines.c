#include "session/stored/baselines.h"

#include "stats/baseline.h"

void baselines_save(struct baselines *baselines, const struct frame_source *source)
{
    vec_each(item, &source->selection.watches) {
        const struct watch *watch = *item;
        if (!watch->baseline.sums || !watch->counters)
            continue;
        struct watch *saved = vec_add(baselines);
        saved->inputs.count = watch->inputs.count;
        saved->counters = mem_array(watch->inputs.count, sizeof(uint32_t));
        memcpy(saved->counters, watch->counters, watch->inputs.count * sizeof(uint32_t));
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
