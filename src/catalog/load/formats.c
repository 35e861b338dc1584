#include "catalog/load/formats.h"

#include <errno.h>

#include "base/json_comments.h"
#include "base/text.h"
#include "catalog/load/linux/pmu_events.h"
#include "catalog/load/linux/tree.h"
#include "catalog/load/oprofile/cpus.h"
#include "catalog/load/oprofile/oprofile.h"
#include "catalog/load/perfmon/perfmon.h"
#include "catalog/load/table_file.h"

void tree_read_map(struct tree *tree, struct sink *sink)
{
    if (tree->format == SOURCE_OPROFILE) {
        oprofile_make_map(tree);
        return;
    }
    const char *path = PATH_OF("%s/mapfile.csv", tree->root);
    char *text = sink_read(sink, path);
    if (text)
        mapfile_parse(&tree->map, ARCH_OTHER, text, path, sink);
    free(text);
    if (tree->format == SOURCE_PERFMON)
        perfmon_name_rows(&tree->map);
    else
        linux_tree_set_arch(tree);
}

void tree_load_row(const struct tree *tree, const struct map_row *row, struct sink *sink)
{
    if (tree->format == SOURCE_PERFMON)
        perfmon_load(tree, row, sink);
    else if (tree->format == SOURCE_OPROFILE)
        oprofile_load(PATH_OF("%s/%s/events", tree->root, row->target), NULL, sink);
    else
        linux_tree_load_folder(tree, row->target, sink);
}

/* The row of the one model that the user pointed into; NULL when there are none or several. */
static const struct map_row *only_row(const struct tree *tree)
{
    const struct map_row *only = NULL;
    vec_each(row, &tree->map) {
        if (!*tree->part || !tree_covers(tree, row->target))
            continue;
        if (!only)
            only = row;
        else if (tree->format != SOURCE_PERFMON && !text_equal(only->target, row->target))
            return NULL;
    }
    return only;
}

static void load_for_other_cpu(const struct tree *tree, struct sink *sink)
{
    const struct map_row *row = only_row(tree);
    size_t before = sink->count;
    /* Where no CPU is known for the folder, --model says whose it is. */
    sink->other_cpu = (row && *row->pattern) || !sink->load->model->chosen;
    if (row)
        tree_load_row(tree, row, sink);
    else if (tree->format == SOURCE_PMU_EVENTS && *tree->part)
        linux_tree_load_folder(tree, tree->part, sink);
    if (sink->count > before && sink->other_cpu)
        sink_warn(sink, (struct place){PATH_OF("%s/%s", tree->root, tree->part), 0},
                  "these tables are not known to be for this CPU, so they are only listed; "
                  "browse them with --model%s%s",
                  row ? " " : "", row ? row->name : "");
    sink->other_cpu = false;
}

void tree_load(struct tree *tree, struct sink *sink)
{
    tree_read_map(tree, sink);
    const size_t count = sink->count, warning_count = sink->warning_count;
    if (tree->format == SOURCE_PERFMON) {
        perfmon_load(tree, NULL, sink);
    } else if (tree->format == SOURCE_OPROFILE) {
        const struct map_row *row = mapfile_by_model(&tree->map, sink->load->model);
        if (row && tree_covers(tree, row->target))
            tree_load_row(tree, row, sink);
    } else {
        linux_tree_load(tree, sink);
    }
    if (sink->count == count && sink->warning_count == warning_count)
        load_for_other_cpu(tree, sink);
}

/* Intel's older files are bare arrays too, but have a key that Linux's never had. */
static enum source format_of_json(const char *text)
{
    return text[strspn(text, JSON_BLANKS)] == '{' || strstr(text, "\"FILTER_VALUE\"")
               ? SOURCE_PERFMON
               : SOURCE_PMU_EVENTS;
}

/* The tree that the file lies in, if any, has its pool or knows its core type. */
static void load_json_file(const char *path, const char *text, enum source format,
                           struct sink *sink)
{
    AUTO_FREE(trees) trees = {0};
    trees_find_around(&trees, PARENT_OF(path));
    struct tree *tree = trees.count && trees.items[0].format == format ? trees.items : NULL;
    if (format == SOURCE_PERFMON) {
        if (tree)
            tree_read_map(tree, NULL);
        const char *pmu = tree ? perfmon_pmu_of_file(tree, sink->load->model, path) : NULL;
        perfmon_load_file(&(struct perfmon_file){.path = path, .text = text, .pmu = pmu}, sink);
    } else {
        struct pmu_events_loader tables = {
            .sink = sink, .source = format, .root = tree ? tree->root : NULL};
        pmu_events_load_text(&tables, path, text, NULL);
        pmu_events_close(&tables);
    }
}

static void load_oprofile_file(const char *path, const char *text, struct sink *sink)
{
    sink->other_cpu = !sink->load->model->chosen;
    oprofile_load(path, text, sink);
    sink->other_cpu = false;
}

/* A page's first line may start with a bracket too: "[Top] [Next]". */
static bool is_json(const char *start)
{
    if (*start != '[' && *start != '{')
        return false;
    return start[1 + strspn(start + 1, JSON_BLANKS)] == (*start == '[' ? '{' : '"') ||
           !oprofile_recognise(start);
}

/* False when the text is no JSON. */
static bool load_if_json(const char *path, const char *text, struct sink *sink, enum source *format)
{
    char *plain = mem_strdup(text);
    json_blank_comments(plain);
    const bool loads = is_json(plain + strspn(plain, JSON_BLANKS));
    *format = loads ? format_of_json(plain) : SOURCE_OPROFILE;
    if (loads)
        load_json_file(path, plain, *format, sink);
    free(plain);
    return loads;
}

static void load_other_file(const char *path, const char *text, struct sink *sink)
{
    const char *events = PATH_OF("%s/events", PARENT_OF(path));
    if (oprofile_recognise(text) && !text_equal(file_base_name(path), "unit_masks"))
        load_oprofile_file(path, text, sink);
    else if (text_equal(file_base_name(path), "unit_masks") && file_exists(events))
        load_oprofile_file(events, NULL, sink);
    else
        sink_fail(sink, (struct place){path, 0},
                  "%s; a catalog's file is JSON from pmu-events or Intel's perfmon, or OProfile's "
                  "\"events\"",
                  text[strspn(text, JSON_BLANKS)] ? "not in a known format" : "the file is empty");
}

static enum source load_loose_folder(const char *folder, struct sink *sink)
{
    AUTO_FREE(strlist) names = {0};
    enum source format = SOURCE_PMU_EVENTS;
    file_list(folder, &names);
    vec_each(name, &names) {
        const char *path = PATH_OF("%s/%s", folder, *name);
        char *text = tree_is_table_name(*name) ? entries_read_file(sink, path) : NULL;
        if (text) {
            format = format_of_json(text);
            load_json_file(path, text, format, sink);
        }
        free(text);
    }
    return format;
}

bool tree_load_lone(const char *path, struct sink *sink, enum source *format, struct error *err)
{
    if (!file_exists(path))
        return error_set(err, "%s: %s", path, strerror(errno));
    if (file_is_folder(path)) {
        if (!tree_folder_has_json(path))
            return error_set(err,
                             "%s: no catalog in this folder; name a pmu-events, Intel perfmon "
                             "or OProfile tree, or one of its files",
                             path);
        *format = load_loose_folder(path, sink);
        return true;
    }
    if (strstr(file_base_name(path), ".tar.") || text_ends_with(path, ".tar") ||
        text_ends_with(path, ".tgz"))
        return error_set(err, "%s: an archive must be unpacked first; run: pmtop catalog import",
                         path);
    char *text = table_file_read(path, CATALOG_FILE_LIMIT, err);
    if (!text)
        return false;
    if (!load_if_json(path, text, sink, format))
        load_other_file(path, text, sink);
    free(text);
    return true;
}
