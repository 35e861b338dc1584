#include "catalog/load/linux/tree.h"

#include "base/text.h"
#include "catalog/load/cpu_id.h"
#include "catalog/load/linux/pmu_events.h"

/* By the folder's name or, where it was renamed, by the ids in its mapfile. */
static enum arch arch_of(const struct tree *tree, const struct mapfile *map)
{
    for (enum arch arch = ARCH_X86; arch <= ARCH_ALPHA; arch++) {
        if (text_equal(file_base_name(tree->root), arch_name(arch)))
            return arch;
    }
    return map->count ? cpu_id_arch(map->items[0].pattern) : ARCH_OTHER;
}

void linux_tree_set_arch(const struct tree *tree, struct mapfile *map)
{
    enum arch arch = arch_of(tree, map);
    vec_each(row, map)
        row->arch = arch;
}

void linux_tree_load_folder(const struct tree *tree, const char *target, struct sink *sink)
{
    struct pmu_events_loader tables = {
        .sink = sink, .source = SOURCE_PMU_EVENTS, .root = tree->root};
    pmu_events_load_folder(&tables, PATH_OF("%s/%s", tree->root, target), NULL);
    pmu_events_close(&tables);
}

static void add_if_compatible(void *context, const struct definition *definition)
{
    struct sink *sink = context;
    struct definition copy = *definition;
    if (pattern_matches_a_pmu(sink->load->machine, copy.compat))
        sink_add(sink, &copy, (struct place){0});
}

/* The entries of every chip's sys/ whose Compat fits one of this machine's PMUs. */
static void load_system(const struct tree *tree, struct sink *sink)
{
    if (sink->load->model->foreign || !pattern_matches_a_pmu(sink->load->machine, NULL))
        return;
    struct table_load filter = {
        .add = add_if_compatible, .context = sink, .warnings = sink->load->warnings};
    struct sink filtered;
    struct strlist folders = {0};
    sink_open(&filtered, &filter);
    tree_list_folders(tree, LINUX_TREE_DEPTH, &folders);
    vec_each(folder, &folders) {
        if (text_ends_with(*folder, "/sys") && tree_covers(tree, *folder))
            linux_tree_load_folder(tree, *folder, &filtered);
    }
    strlist_free(&folders);
    sink_close(&filtered);
}

static void load_common(const struct tree *tree, struct pmu_events_loader *tables)
{
    const char *folder = PATH_OF("%s/common/common", PARENT_OF(tree->root));
    if (!*tree->part && file_is_folder(folder))
        pmu_events_load_folder(tables, folder, NULL);
}

void linux_tree_load(const struct tree *tree, const struct mapfile *map, struct sink *sink)
{
    struct pmu_events_loader tables = {
        .sink = sink, .source = SOURCE_PMU_EVENTS, .root = tree->root};
    struct map_choices choices = {0};
    size_t before = sink->count;
    mapfile_choose(map, sink->load, &choices);
    vec_each(choice, &choices) {
        if (sink->imported ? tree_holds(tree, choice->row) : tree_covers(tree, choice->row->target))
            pmu_events_load_folder(&tables, PATH_OF("%s/%s", tree->root, choice->row->target),
                                   choice->pmu);
    }
    if (sink->count > before)
        load_common(tree, &tables);
    if (sink->load->model->arch == ARCH_ARM64 && arch_of(tree, map) == ARCH_ARM64)
        load_system(tree, sink);
    vec_free(&choices);
    pmu_events_close(&tables);
}
