#include "session/sources/source.h"

#include "base/clock.h"

void source_init(struct frame_source *source, const struct source_ops *ops,
                 const struct machine *machine, struct catalogs *catalogs, size_t most_frames)
{
    *source = (struct frame_source){
        .ops = ops,
        .machine = machine,
        .selection = {.catalogs = catalogs, .context = {.counts_cpus = true, .core_wide = true}},
        .most_frames = most_frames,
        .interval_ms = INTERVAL_DEFAULT_MS,
    };
    source->results = results_create(machine, &source->selection);
}

void source_free(struct frame_source *source)
{
    if (source->results)
        results_destroy(source->results);
    selection_free(&source->selection);
    vec_free(&source->target.pids);
    strlist_free(&source->cgroups);
}
