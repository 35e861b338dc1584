#include "stats/frame_store.h"

void frame_store_clear(struct frame_store *store)
{
    store->frame = (struct frame){0};
    store->columns.count = store->readings.count = 0;
    store->tasks.count = store->task_counts.count = store->processes.count = 0;
    arena_free(&store->texts);
}

void frame_store_free(struct frame_store *store)
{
    vec_free(&store->aggr_ids);
    vec_free(&store->columns);
    vec_free(&store->readings);
    vec_free(&store->tasks);
    vec_free(&store->task_counts);
    vec_free(&store->processes);
    strbuf_free(&store->cgroups);
    arena_free(&store->texts);
}
