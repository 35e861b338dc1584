#include "catalog/import/losses.h"

#include "base/text.h"
#include "catalog/load/cpu_id.h"
#include "catalog/load/formats.h"
#include "catalog/load/linux/tree.h"

/* What one model defines. */
struct contents {
    struct strlist names;
    bool has_metrics;
};

static void read_trees(struct trees *trees, const char *path)
{
    trees_find(trees, path);
    vec_each(tree, trees)
        tree_read_map(tree, NULL);
}

static void note_entry(void *context, const struct definition *definition)
{
    struct contents *contents = context;
    strlist_add(&contents->names, definition->name);
    contents->has_metrics = contents->has_metrics || definition->kind == KIND_METRIC;
}

static struct contents read_contents(const struct tree *tree, const struct map_row *row)
{
    struct contents contents = {0};
    const struct model model = {.arch = row->arch, .chosen = true, .foreign = true};
    struct sink sink;
    const struct table_load load = {.model = &model, .add = note_entry, .context = &contents};
    sink_open(&sink, &load);
    tree_load_row(tree, row, &sink);
    sink_close(&sink);
    return contents;
}

static bool keeps_most(const struct contents *old, const struct contents *new)
{
    struct strmap names = {.any_case = true};
    size_t kept = 0;
    vec_each(name, &new->names)
        strmap_put(&names, *name, *name);
    vec_each(name, &old->names)
        kept += strmap_get(&names, *name) != NULL;
    strmap_free(&names);
    return 2 * kept >= old->names.count && (new->has_metrics || !old->has_metrics);
}

/* NULL when the tree has no tables that could stand for the old row's. */
static const struct map_row *find_successor(const struct tree *new, const struct map_row *old)
{
    const struct map_row *row = mapfile_by_name(&new->map, old->name);
    if (!row && *old->pattern) {
        char *id = pattern_sample(old->pattern);
        row = mapfile_by_id(&new->map, old->arch, id);
        free(id);
    }
    return row && row->arch == old->arch && tree_holds(new, row) ? row : NULL;
}

static bool lives_on(const struct tree *old, const struct map_row *row, const struct trees *new,
                     bool same_origin)
{
    bool found = false;
    vec_each(tree, new) {
        const struct map_row *successor =
            !found && tree->format == old->format ? find_successor(tree, row) : NULL;
        if (!successor)
            continue;
        if (same_origin && text_equal(successor->name, row->name))
            return true;
        struct contents before = read_contents(old, row);
        struct contents after = read_contents(tree, successor);
        found = keeps_most(&before, &after);
        strlist_free(&before.names);
        strlist_free(&after.names);
    }
    return found;
}

static void find_lost_models(const struct tree *old, const struct trees *new, bool same_origin,
                             struct strlist *lost)
{
    AUTO_FREE(strlist) done = {0};
    vec_each(row, &old->map) {
        if (!*row->name || strlist_has(&done, row->name) || !tree_holds(old, row))
            continue;
        strlist_add(&done, row->name);
        if (!lives_on(old, row, new, same_origin))
            strlist_add(lost, row->name);
    }
}

/* No row of a mapfile names the tables of a chip's system PMUs, or the metrics of every CPU. */
static void find_lost_folders(const char *old, const char *new, struct strlist *lost)
{
    AUTO_FREE(strlist) folders = {0};
    char *root = mem_strdup(old);
    tree_list_folders(&(struct tree){.root = root}, LINUX_TREE_DEPTH + 1, &folders);
    vec_each(folder, &folders) {
        if ((text_ends_with(*folder, "/sys") || text_equal(*folder, "common/common")) &&
            tree_folder_has_json(PATH_OF("%s/%s", old, *folder)) &&
            !tree_folder_has_json(PATH_OF("%s/%s", new, *folder)))
            strlist_add(lost, *folder);
    }
    free(root);
}

void losses_find(const char *old, const char *new, bool same_origin, struct strlist *lost)
{
    AUTO_FREE(trees) before = {0};
    AUTO_FREE(trees) after = {0};
    read_trees(&before, old);
    read_trees(&after, new);
    vec_each(tree, &before)
        find_lost_models(tree, &after, same_origin, lost);
    find_lost_folders(old, new, lost);
    /* Files that were put there by hand. */
    if (before.count == 0 && file_list(old, lost) != 0)
        strlist_add(lost, file_base_name(old));
}
