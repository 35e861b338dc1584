#include "catalog/load/tree.h"

#include "base/text.h"

enum {
    LEVELS_UP = 3,   /* from arm64/VENDOR/SOC/sys to arm64 */
    LEVELS_DOWN = 2, /* from /usr/src, or a folder of unpacked archives */
    FOLDER_BUDGET = 2000,
};

/* Where source trees and packages keep their tables. */
static const char *const usual_places[] = {
    "tools/perf/pmu-events/arch",
    "perf/pmu-events/arch",
    "lib/libpmc/pmu-events/arch",
    "libpmc/pmu-events/arch",
    "arch",
    "events",
};

static void list_folders(const char *folder, struct strlist *paths)
{
    AUTO_FREE(strlist) names = {0};
    file_list(folder, &names);
    vec_each(name, &names) {
        const char *path = PATH_OF("%s/%s", folder, *name);
        if (file_is_folder(path))
            strlist_add(paths, path);
    }
}

void tree_list_folders(const struct tree *tree, int levels, struct strlist *folders)
{
    AUTO_FREE(strlist) paths = {0};
    strlist_add(&paths, tree->root);
    for (size_t next = 0; levels > 0; levels--) {
        for (size_t end = paths.count; next < end && paths.count < FOLDER_BUDGET; next++)
            list_folders(paths.items[next], &paths);
    }
    for (size_t i = 1; i < paths.count; i++)
        strlist_add(folders, paths.items[i] + strlen(tree->root) + 1);
}

bool tree_is_table_name(const char *name)
{
    return text_equal_any_case(strrchr(name, '.'), ".json") &&
           !text_ends_with(name, "metricgroups.json");
}

bool tree_folder_has_json(const char *folder)
{
    AUTO_FREE(strlist) names = {0};
    bool found = false;
    file_list(folder, &names);
    vec_each(name, &names)
        found = found || tree_is_table_name(*name);
    return found;
}

/* Its rows name files, where those of pmu-events name folders. */
static bool map_is_perfmon(const char *text)
{
    for (const char *at = text; (at = strstr(at, ".json")); at++) {
        if (at[5] && strchr(",;\t\"", at[5]))
            return true;
    }
    return false;
}

static void add_tree(struct trees *trees, enum source format, const char *root, const char *part)
{
    vec_push(trees,
             (struct tree){.format = format, .root = mem_strdup(root), .part = mem_strdup(part)});
}

static bool add_mapped(struct trees *trees, const char *root, const char *part)
{
    const char *path = PATH_OF("%s/mapfile.csv", root);
    if (!file_is_regular(path))
        return false;
    char *text = sink_read(NULL, path);
    add_tree(trees, text && map_is_perfmon(text) ? SOURCE_PERFMON : SOURCE_PMU_EVENTS, root, part);
    free(text);
    return true;
}

static bool is_oprofile_cpu(const char *folder)
{
    return file_is_regular(PATH_OF("%s/events", folder)) &&
           file_is_regular(PATH_OF("%s/unit_masks", folder));
}

static bool any_child_is(const char *folder, bool (*test)(const char *folder))
{
    AUTO_FREE(strlist) children = {0};
    bool found = false;
    list_folders(folder, &children);
    for (size_t i = 0; i < children.count && i < FOLDER_BUDGET && !found; i++)
        found = test(children.items[i]);
    return found;
}

static bool is_oprofile_arch(const char *folder)
{
    return any_child_is(folder, is_oprofile_cpu);
}

/* The folder as the root of a whole catalog. */
static bool add_root(struct trees *trees, const char *folder)
{
    if (add_mapped(trees, folder, ""))
        return true;
    size_t before = trees->count;
    AUTO_FREE(strlist) children = {0};
    list_folders(folder, &children);
    vec_each(child, &children)
        add_mapped(trees, *child, "");
    return trees->count > before;
}

static bool add_oprofile_root(struct trees *trees, const char *folder)
{
    bool found = any_child_is(folder, is_oprofile_arch);
    if (found)
        add_tree(trees, SOURCE_OPROFILE, folder, "");
    return found;
}

static bool add_at_usual_place(struct trees *trees, const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(usual_places); i++) {
        const char *place = PATH_OF("%s/%s", folder, usual_places[i]);
        if (file_is_folder(place) && (add_root(trees, place) || add_oprofile_root(trees, place)))
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as `levels` */
static void add_below(struct trees *trees, const char *folder, int levels, size_t *budget)
{
    if (add_mapped(trees, folder, "") || add_at_usual_place(trees, folder) ||
        add_oprofile_root(trees, folder) || levels == 0)
        return;
    AUTO_FREE(strlist) children = {0};
    list_folders(folder, &children);
    for (size_t i = 0; *budget && i < children.count; i++) {
        --*budget;
        add_below(trees, children.items[i], levels - 1, budget);
    }
}

/* The folder `levels` above an absolute path, for the caller to free, and the way down from it. */
static char *climb(const char *path, int levels, const char **part)
{
    const char *end = path + strlen(path);
    for (; levels > 0 && end > path; levels--) {
        while (*--end != '/')
            continue;
    }
    *part = end + (*end == '/');
    return mem_strndup(path, (size_t)(end - path));
}

static bool add_above(struct trees *trees, const char *folder)
{
    const char *part = NULL;
    int oprofile_levels = is_oprofile_cpu(folder) ? 2 : is_oprofile_arch(folder);
    if (oprofile_levels) {
        char *root = climb(folder, oprofile_levels, &part);
        add_tree(trees, SOURCE_OPROFILE, root, part);
        free(root);
        return true;
    }
    bool found = false;
    for (int levels = 1; levels <= LEVELS_UP && !found; levels++) {
        char *root = climb(folder, levels, &part);
        found = add_mapped(trees, root, part);
        free(root);
    }
    return found;
}

bool trees_find_around(struct trees *trees, const char *path)
{
    char *folder = file_real_path(path);
    if (!folder)
        return false;
    if (file_is_regular(folder) && text_equal(file_base_name(folder), "mapfile.csv"))
        *strrchr(folder, '/') = '\0';
    bool found =
        file_is_folder(folder) && (add_mapped(trees, folder, "") || add_above(trees, folder));
    free(folder);
    return found;
}

void trees_find(struct trees *trees, const char *path)
{
    size_t budget = FOLDER_BUDGET;
    char *folder = file_real_path(path);
    if (folder && !trees_find_around(trees, folder))
        add_below(trees, folder, LEVELS_DOWN, &budget);
    free(folder);
}

void trees_free(struct trees *trees)
{
    vec_each(tree, trees) {
        free(tree->root);
        free(tree->part);
        mapfile_free(&tree->map);
    }
    vec_free(trees);
}

bool tree_covers(const struct tree *tree, const char *target)
{
    size_t length = strlen(tree->part);
    return length == 0 ||
           (text_starts_with(target, tree->part) && (!target[length] || target[length] == '/'));
}

bool tree_holds(const struct tree *tree, const struct map_row *row)
{
    return tree_covers(tree, row->target) && file_exists(PATH_OF("%s/%s", tree->root, row->target));
}
