#include "catalog/import/check.h"

#include "base/number.h"
#include "base/text.h"
#include "catalog/load/cpu_id.h"
#include "catalog/load/formats.h"
#include "catalog/load/linux/tree.h"
#include "formula/syntax.h"

enum {
    FAULT_LIMIT = 1000
};

/* Reading one model, or one file. */
struct pass {
    struct check_report *report;
    struct model model;
    struct table_load load;
    struct strlist warnings;
    struct sink sink;
};

static void count(void *context, const struct definition *definition)
{
    struct check_report *report = context;
    if (definition->kind == KIND_EVENT)
        report->event_count++;
    else
        report->metric_count++;
}

static bool check_formula(const char *key, const char *text, struct error *err)
{
    AUTO_FREE(arena) arena = {0};
    bool ok = !text || formula_parse(text, NULL, &arena, err);
    return ok || error_prefix(err, "%s", key);
}

static bool inspect(void *context, const struct definition *definition, bool repeated,
                    struct error *err)
{
    struct check_report *report = context;
    if (definition->compat && !pattern_is_valid(definition->compat))
        return error_set(err, "Compat is not a valid regular expression");
    if (definition->kind == KIND_EVENT)
        return !repeated || error_set(err, "it is defined again; the first definition is used");
    /* Intel gives many metrics in two forms. */
    if (repeated && definition->source != SOURCE_PERFMON && report->notes.count < FAULT_LIMIT)
        strlist_addf(&report->notes, "the metric %s is defined again; the first definition is used",
                     definition->name);
    return check_formula("its formula", definition->metric.formula, err) &&
           check_formula("its threshold", definition->metric.threshold, err);
}

static void pass_begin(struct pass *pass, struct check_report *report, enum arch arch)
{
    *pass =
        (struct pass){.report = report, .model = {.arch = arch, .chosen = true, .foreign = true}};
    pass->load = (struct table_load){.model = &pass->model,
                                     .add = count,
                                     .inspect = inspect,
                                     .context = report,
                                     .warnings = &pass->warnings};
    sink_open(&pass->sink, &pass->load);
}

/* Models share files, whose faults are told once. */
static void pass_end(struct pass *pass)
{
    struct check_report *report = pass->report;
    report->lost_file_count += pass->sink.lost_file_count + pass->sink.failed;
    sink_forgive(&pass->sink);
    sink_close(&pass->sink);
    vec_each(warning, &pass->warnings) {
        if (!strlist_has(&report->faults, *warning) && ++report->fault_count <= FAULT_LIMIT)
            strlist_add(&report->faults, *warning);
    }
    strlist_free(&pass->warnings);
}

static void note_format(struct check_report *report, enum source format)
{
    if (!strlist_has(&report->formats, source_name(format)))
        strlist_add(&report->formats, source_name(format));
}

static void check_map(struct tree *tree, struct check_report *report)
{
    struct pass pass;
    pass_begin(&pass, report, ARCH_OTHER);
    tree_read_map(tree, &pass.sink);
    const char *path = PATH_OF("%s/mapfile.csv", tree->root);
    if (tree->map.count == 0)
        sink_lose(&pass.sink, (struct place){path, 0}, "it has no rows");
    vec_each(row, &tree->map) {
        uint64_t midr = 0;
        if (!*row->pattern || text_equal(row->pattern, "*"))
            continue;
        if (row->arch == ARCH_ARM64 ? !number_parse_hex(row->pattern, &midr)
                                    : !pattern_is_valid(row->pattern))
            sink_warn(&pass.sink, (struct place){path, row->line},
                      "\"%.100s\" is not a valid pattern of CPU ids, and matches none",
                      row->pattern);
    }
    pass_end(&pass);
}

static void check_models(const struct tree *tree, struct strlist *done, struct check_report *report)
{
    vec_each(row, &tree->map) {
        if (!*row->name || !tree_covers(tree, row->target) || strlist_has(done, row->name))
            continue;
        strlist_add(done, row->name);
        struct pass pass;
        pass_begin(&pass, report, row->arch);
        tree_load_row(tree, row, &pass.sink);
        report->model_count += pass.sink.count > 0;
        pass_end(&pass);
    }
}

/* The sys/ folders, and those that a writer has not yet entered in the mapfile. */
static void check_unmapped(const struct tree *tree, const struct strlist *done,
                           struct check_report *report)
{
    AUTO_FREE(strlist) folders = {0};
    tree_list_folders(tree, LINUX_TREE_DEPTH, &folders);
    vec_each(folder, &folders) {
        if (tree_covers(tree, *folder) && !strlist_has(done, *folder) &&
            tree_folder_has_json(PATH_OF("%s/%s", tree->root, *folder))) {
            if (!text_ends_with(*folder, "/sys"))
                strlist_addf(&report->notes, "no row of the mapfile names %s", *folder);
            struct pass pass;
            pass_begin(&pass, report, ARCH_OTHER);
            linux_tree_load_folder(tree, *folder, &pass.sink);
            pass_end(&pass);
        }
    }
}

static void check_tree(struct tree *tree, struct check_report *report)
{
    AUTO_FREE(strlist) done = {0};
    note_format(report, tree->format);
    check_map(tree, report);
    check_models(tree, &done, report);
    if (tree->format == SOURCE_PMU_EVENTS)
        check_unmapped(tree, &done, report);
}

static bool check_lone(const char *path, struct check_report *report, struct error *err)
{
    struct pass pass;
    enum source format = SOURCE_PMU_EVENTS;
    pass_begin(&pass, report, ARCH_X86);
    bool ok = tree_load_lone(path, &pass.sink, &format, err);
    if (pass.sink.count)
        note_format(report, format);
    pass_end(&pass);
    return ok;
}

bool check_catalog(const char *path, struct check_report *report, struct error *err)
{
    AUTO_FREE(trees) trees = {0};
    trees_find(&trees, path);
    vec_each(tree, &trees)
        check_tree(tree, report);
    bool ok = trees.count > 0 || check_lone(path, report, err);
    if (ok && report->event_count + report->metric_count + report->fault_count == 0) {
        strlist_addf(&report->faults, "%s: it holds no event or metric", path);
        report->fault_count++;
    }
    return ok;
}

void check_report_free(struct check_report *report)
{
    strlist_free(&report->formats);
    strlist_free(&report->faults);
    strlist_free(&report->notes);
}
