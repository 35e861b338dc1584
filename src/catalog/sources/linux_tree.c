#include "catalog/sources/linux_tree.h"

#include "base/text.h"
#include "catalog/sources/cpu_id.h"
#include "catalog/sources/pmu_events.h"

/* By the folder's name or, where it was renamed, by the ids in its mapfile. */
static enum arch arch_of(const struct tree *tree, const struct mapfile *map)
{
    for (enum arch arch = ARCH_X86; arch <= ARCH_ALPHA; arch++) {
        if (text_equal(file_base_name(tree->root), arch_name(arch)))
            return arch;
    }
    return map->count ? cpu_id_arch(map->items[0].pattern) : ARCH_OTHER;
}

void linux_tree_read_map(const struct tree *tree, struct mapfile *map, struct sink *sink)
{
    struct error err;
    const char *path = arena_printf(&map->arena, "%s/mapfile.csv", tree->root);
    char *text = sink ? sink_read(sink, path) : file_read_text(path, CATALOG_FILE_LIMIT, &err);
    if (text)
        mapfile_parse(map, ARCH_OTHER, text, path, sink);
    free(text);
    enum arch arch = arch_of(tree, map);
    vec_each(row, map)
        row->arch = arch;
}

void linux_tree_system_folders(const struct tree *tree, struct strlist *folders)
{
    struct arena arena = {0};
    struct strlist vendors = {0};
    file_list(tree->root, &vendors);
    vec_each(vendor, &vendors) {
        struct strlist chips = {0};
        file_list(arena_printf(&arena, "%s/%s", tree->root, *vendor), &chips);
        vec_each(chip, &chips) {
            const char *target = arena_printf(&arena, "%s/%s/sys", *vendor, *chip);
            if (file_is_folder(arena_printf(&arena, "%s/%s", tree->root, target)))
                strlist_add(folders, target);
        }
        strlist_free(&chips);
    }
    strlist_free(&vendors);
    arena_free(&arena);
}

static void load_folder(struct pmu_events *tables, const char *target, const char *pmu)
{
    char *folder = mem_printf("%s/%s", tables->root, target);
    pmu_events_load_folder(tables, folder, pmu);
    free(folder);
}

void linux_tree_load_folder(const struct tree *tree, const char *target, struct sink *sink)
{
    struct pmu_events tables = {.sink = sink, .source = SOURCE_PMU_EVENTS, .root = tree->root};
    load_folder(&tables, target, NULL);
    pmu_events_close(&tables);
}

static bool has_compatible_pmu(const struct machine *machine, const char *compat)
{
    vec_each(pmu, &machine->pmus) {
        if (pmu->identifier && (!compat || pattern_matches(compat, pmu->identifier)))
            return true;
    }
    return false;
}

static void add_if_compatible(void *context, const struct definition *definition)
{
    struct sink *sink = context;
    struct definition copy = *definition;
    if (has_compatible_pmu(sink->load->machine, copy.compat))
        sink_add(sink, &copy, (struct place){0});
}

/* The entries of every chip's sys/ whose Compat fits one of this machine's PMUs. */
static void load_system(const struct tree *tree, struct sink *sink)
{
    if (sink->load->model->foreign || !has_compatible_pmu(sink->load->machine, NULL))
        return;
    struct table_load filter = {
        .add = add_if_compatible, .context = sink, .warnings = sink->load->warnings};
    struct sink filtered;
    struct strlist folders = {0};
    sink_open(&filtered, &filter);
    linux_tree_system_folders(tree, &folders);
    vec_each(folder, &folders) {
        if (tree_covers(tree, *folder))
            linux_tree_load_folder(tree, *folder, &filtered);
    }
    strlist_free(&folders);
    sink_close(&filtered);
}

static void load_common(const struct tree *tree, struct pmu_events *tables)
{
    char *parent = file_parent(tree->root);
    char *folder = mem_printf("%s/common/common", parent);
    if (!*tree->part && file_is_folder(folder))
        pmu_events_load_folder(tables, folder, NULL);
    free(folder);
    free(parent);
}

void linux_tree_load(const struct tree *tree, const struct mapfile *map, struct sink *sink)
{
    struct pmu_events tables = {.sink = sink, .source = SOURCE_PMU_EVENTS, .root = tree->root};
    struct map_choices choices = {0};
    size_t before = sink->count;
    mapfile_choose(map, sink->load, &choices);
    vec_each(choice, &choices) {
        if (tree_covers(tree, choice->row->target))
            load_folder(&tables, choice->row->target, choice->pmu);
    }
    if (sink->count > before)
        load_common(tree, &tables);
    if (sink->load->model->arch == ARCH_ARM64 && arch_of(tree, map) == ARCH_ARM64)
        load_system(tree, sink);
    vec_free(&choices);
    pmu_events_close(&tables);
}
