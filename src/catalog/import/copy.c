#include "catalog/import/copy.h"

#include <errno.h>

#include "base/files/save.h"
#include "base/text.h"

enum {
    DEPTH_LIMIT = 4, /* below a tree's root */
    SIZE_LIMIT_MIB = 512,
    FILE_LIMIT = 20000,
    VISIT_LIMIT = 200000,
    LINK_TEXT_LIMIT = 255,
    LINK_CHAIN_LIMIT = 8,
};

struct copy {
    const struct import_job *job;
    const struct tree *tree;
    char *boundary; /* the tree's root without links; no link may lead out of it */
    const char *target;
    struct strlist *skipped;
    size_t file_count, visit_count;
    uint64_t byte_count;
};

static bool lies_in(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return text_starts_with(path, folder) && (path[length] == '/' || !path[length]);
}

/* The path without links, for the caller to free. NULL when it leads nowhere or out. */
static char *resolve_inside(const char *path, const char *boundary)
{
    char *real = file_real_path(path);
    if (real && lies_in(real, boundary))
        return real;
    free(real);
    return NULL;
}

static bool is_data_file(const struct tree *tree, const char *name)
{
    if (tree->format == SOURCE_OPROFILE)
        return text_equal(name, "events") || text_equal(name, "unit_masks");
    return text_equal(name, "mapfile.csv") || tree_is_table_name(name);
}

/* Where git makes no links, it leaves files that hold the link's target. */
static bool is_link_text(const struct strbuf *bytes)
{
    return bytes->length > 0 && bytes->length <= LINK_TEXT_LIMIT &&
           text_ends_with(bytes->text, ".json") && !strpbrk(bytes->text, "[{\n");
}

/* Returns NULL, or why the file is left out. `*failure` is an errno that must end the import. */
static const char *read_data(const struct copy *copy, const char *path, struct strbuf *bytes,
                             int *failure)
{
    const char *fault = "it is a link that leads nowhere or out of the catalog";
    char *real = resolve_inside(path, copy->boundary);
    for (int links = 0; real && links < LINK_CHAIN_LIMIT; links++) {
        strbuf_truncate(bytes, 0);
        if (!file_is_regular(real)) {
            fault = "it is not a regular file";
            break;
        }
        *failure = file_read_bytes(real, CATALOG_FILE_LIMIT, bytes);
        if (*failure || !is_link_text(bytes)) {
            fault = *failure == EFBIG ? "it is larger than 16 MiB" : NULL;
            break;
        }
        const char *next = PATH_OF("%s/%s", PARENT_OF(real), bytes->text);
        free(real);
        real = resolve_inside(next, copy->boundary);
    }
    free(real);
    return fault;
}

static bool count_file(struct copy *copy, size_t size, struct error *err)
{
    copy->byte_count += size;
    if (++copy->file_count > FILE_LIMIT || copy->byte_count > (uint64_t)SIZE_LIMIT_MIB * MIB)
        return error_set(err, "its tables come to more than %d MiB or %d files", SIZE_LIMIT_MIB,
                         FILE_LIMIT);
    char *detail = mem_printf("%zu files", copy->file_count);
    copy->job->progress(copy->job->context, "Copying", detail);
    free(detail);
    return true;
}

static void leave_out(const struct copy *copy, const char *inside, const char *cause)
{
    strlist_addf(copy->skipped, "%s/%s is left out: %s", file_base_name(copy->target), inside,
                 cause);
}

static bool copy_file(struct copy *copy, const char *path, const char *inside, struct error *err)
{
    AUTO_FREE(strbuf) bytes = {0};
    int failure = 0;
    const char *fault = read_data(copy, path, &bytes, &failure);
    const char *target = PATH_OF("%s/%s", copy->target, inside);
    bool ok = true;
    if (fault)
        leave_out(copy, inside, fault);
    else if (failure)
        ok = error_set(err, "cannot read %s: %s", path, strerror(failure));
    else
        ok = count_file(copy, bytes.length, err) && save_make_folders(PARENT_OF(target), err) &&
             save_file(target, strbuf_text(&bytes), bytes.length, SAVE_REFRESH, err);
    return ok;
}

/* Of one model's folder, the mapfile and the pool come too; OProfile's folders include others. */
static bool is_wanted(const struct tree *tree, const char *inside, bool is_folder)
{
    if (tree->format == SOURCE_OPROFILE || tree_covers(tree, inside))
        return true;
    return is_folder ? lies_in(tree->part, inside) : !strchr(inside, '/');
}

static bool leads_back_up(const char *path, const char *real)
{
    return lies_in(path, real) && !text_equal(path, real);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as DEPTH_LIMIT */
static bool copy_folder(struct copy *copy, const char *inside, int depth, struct error *err);

static bool copy_entry(struct copy *copy, const char *inside, int depth, struct error *err)
{
    if (++copy->visit_count > VISIT_LIMIT)
        return error_set(err, "it holds more than %d files and folders", VISIT_LIMIT);
    if (!import_goes_on(copy->job, err))
        return false;
    const char *path = PATH_OF("%s/%s", copy->boundary, inside);
    const bool is_folder = file_is_folder(path);
    if (!is_wanted(copy->tree, inside, is_folder))
        return true;
    if (!is_folder)
        return !is_data_file(copy->tree, file_base_name(inside)) ||
               copy_file(copy, path, inside, err);
    char *real = resolve_inside(path, copy->boundary);
    if (!real)
        leave_out(copy, inside, "it is a link that leads out of the catalog");
    const bool enters = real && depth < DEPTH_LIMIT && !leads_back_up(path, real);
    free(real);
    return !enters || copy_folder(copy, inside, depth + 1, err);
}

static bool copy_folder(struct copy *copy, const char *inside, int depth, struct error *err)
{
    AUTO_FREE(strlist) names = {0};
    const char *path = PATH_OF("%s/%s", copy->boundary, inside);
    int failure = file_list(path, &names);
    bool ok = !failure || error_set(err, "cannot read %s: %s", path, strerror(failure));
    for (size_t i = 0; ok && i < names.count; i++)
        ok = copy_entry(copy, PATH_OF("%s%s%s", inside, *inside ? "/" : "", names.items[i]), depth,
                        err);
    return ok;
}
/* NOLINTEND(misc-no-recursion) */

const char *import_folder_name(const struct tree *tree)
{
    const char *name = file_base_name(tree->root);
    return tree->format == SOURCE_PMU_EVENTS && *name != '.' ? name : source_name(tree->format);
}

static bool copy_tree(struct copy *copy, const struct tree *tree, const char *source,
                      const char *target, struct error *err)
{
    char *folder = mem_printf("%s/%s", target, import_folder_name(tree));
    bool ok = true;
    copy->tree = tree;
    copy->target = folder;
    copy->boundary = resolve_inside(tree->root, lies_in(tree->root, source) ? source : tree->root);
    if (!copy->boundary)
        leave_out(copy, "", "it is a link that leads out of the catalog");
    else if (file_exists(folder))
        leave_out(copy, "", "a second tree of this name; import it on its own, with --name");
    else
        ok = copy_folder(copy, "", 0, err);
    free(copy->boundary);
    free(folder);
    return ok;
}

/* pmu-events keeps the metrics of every CPU beside the architectures. */
static void add_common(struct trees *trees)
{
    vec_each(tree, trees) {
        if (tree->format != SOURCE_PMU_EVENTS || *tree->part)
            continue;
        const char *common = PATH_OF("%s/common", PARENT_OF(tree->root));
        if (file_is_folder(common))
            vec_push(trees, (struct tree){.format = SOURCE_PMU_EVENTS,
                                          .root = mem_strdup(common),
                                          .part = mem_strdup("common")});
        return;
    }
}

bool import_copy(const struct import_job *job, const char *source, const char *target,
                 struct strlist *skipped, size_t *tree_count, struct error *err)
{
    AUTO_FREE(trees) trees = {0};
    struct copy copy = {.job = job, .skipped = skipped};
    trees_find(&trees, source);
    *tree_count = trees.count;
    add_common(&trees);
    bool ok = save_make_folders(target, err);
    for (size_t i = 0; ok && i < trees.count; i++)
        ok = copy_tree(&copy, &trees.items[i], source, target, err);
    return ok;
}
