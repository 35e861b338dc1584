#include "catalog/sources/tree.h"

#include "catalog/sources/linux_tree.h"
#include "catalog/sources/pmu_events.h"

void tree_read_map(const struct tree *tree, struct mapfile *map, struct sink *sink)
{
    if (tree->format == SOURCE_PMU_EVENTS)
        linux_tree_read_map(tree, map, sink);
}

void tree_load(const struct tree *tree, struct sink *sink)
{
    struct mapfile map = {0};
    tree_read_map(tree, &map, sink);
    if (tree->format == SOURCE_PMU_EVENTS)
        linux_tree_load(tree, &map, sink);
    mapfile_free(&map);
}

enum source tree_load_file(const char *path, const char *text, struct sink *sink)
{
    struct pmu_events tables = {.sink = sink, .source = SOURCE_PMU_EVENTS};
    pmu_events_load_text(&tables, path, text, NULL);
    pmu_events_close(&tables);
    return SOURCE_PMU_EVENTS;
}

void tree_load_loose(const char *folder, struct sink *sink)
{
    struct pmu_events tables = {.sink = sink, .source = SOURCE_PMU_EVENTS};
    pmu_events_load_folder(&tables, folder, NULL);
    pmu_events_close(&tables);
}
