#include "catalog/load/linux/tree.h"

#include "base/text.h"
#include "catalog/load/cpu_id.h"
#include "catalog/load/linux/pmu_events.h"

/* By the folder's name or, where it was renamed, by the ids in its mapfile. */
static enum arch arch_of(const struct tree *tree)
{
    for (enum arch arch = ARCH_X86; arch <= ARCH_ALPHA; arch++) {
        if (text_equal(file_base_name(tree->root), arch_name(arch)))
            return arch;
    }
    return tree->map.count ? cpu_id_arch(tree->map.items[0].pattern) : ARCH_OTHER;
}

void linux_tree_set_arch(struct tree *tree)
{
    enum arch arch = arch_of(tree);
    vec_each(row, &tree->map)
        row->arch = arch;
}

void linux_tree_load_folder(const struct tree *tree, const char *target, struct sink *sink)
{
    struct pmu_events_loader tables = {
        .sink = sink, .source = SOURCE_PMU_EVENTS, .root = tree->root};
    pmu_events_load_folder(&tables, PATH_OF("%s/%s", tree->root, target), NULL);
    pmu_events_close(&tables);
}

static bool is_compatible(const void *machine, struct definition *definition)
{
    return pattern_matches_a_pmu(machine, definition->compat);
}

/* The entries of every chip's sys/ whose Compat fits one of this machine's PMUs. */
static void load_system(const struct tree *tree, struct sink *sink)
{
    if (sink->load->model->foreign || !pattern_matches_a_pmu(sink->load->machine, NULL))
        return;
    AUTO_FREE(strlist) folders = {0};
    sink->filter = (struct sink_filter){is_compatible, sink->load->machine};
    tree_list_folders(tree, LINUX_TREE_DEPTH, &folders);
    vec_each(folder, &folders) {
        if (text_ends_with(*folder, "/sys") && tree_covers(tree, *folder))
            linux_tree_load_folder(tree, *folder, sink);
    }
    sink->filter = (struct sink_filter){0};
}

static void load_common(const struct tree *tree, struct pmu_events_loader *tables)
{
    const char *folder = PATH_OF("%s/common/common", PARENT_OF(tree->root));
    if (!*tree->part && file_is_folder(folder))
        pmu_events_load_folder(tables, folder, NULL);
}

void linux_tree_load(const struct tree *tree, struct sink *sink)
{
    struct pmu_events_loader tables = {
        .sink = sink, .source = SOURCE_PMU_EVENTS, .root = tree->root};
    struct map_choices choices = {0};
    size_t before = sink->count;
    mapfile_choose(&tree->map, sink->load, &choices);
    vec_each(choice, &choices) {
        if (sink->imported ? tree_holds(tree, choice->row) : tree_covers(tree, choice->row->target))
            pmu_events_load_folder(&tables, PATH_OF("%s/%s", tree->root, choice->row->target),
                                   choice->pmu);
    }
    if (sink->count > before)
        load_common(tree, &tables);
    if (sink->load->model->arch == ARCH_ARM64 && arch_of(tree) == ARCH_ARM64)
        load_system(tree, sink);
    vec_free(&choices);
    pmu_events_close(&tables);
}
