/* Loading the imported catalogs, and those that the user names. */
#include "catalog/load/tables.h"

#include "base/text.h"
#include "catalog/import/store.h"
#include "catalog/load/builtin.h"
#include "catalog/load/formats.h"

static void note_use(const struct sink *sink, size_t before, enum source format, const char *path)
{
    if (sink->count > before && sink->load->used)
        strlist_addf(sink->load->used, "%s: %s", source_name(format), path);
}

/* Linux's tables are made for the kernel's PMUs, and OProfile's are the oldest. */
static const enum source precedence[] = {SOURCE_PMU_EVENTS, SOURCE_PERFMON, SOURCE_OPROFILE};

static void load_trees(const struct trees *trees, enum source format, const char *path,
                       struct sink *sink)
{
    size_t before = sink->count;
    vec_each(tree, trees) {
        if (tree->format == format)
            tree_load(tree, sink);
    }
    note_use(sink, before, format, path);
}

static void reserve(void *context, const struct definition *definition)
{
    sink_reserve(context, definition);
}

/* OProfile's tables are no longer kept up, and some of their codes are wrong. So they add to the
 * built-in ones and replace none. */
static void reserve_builtin_names(const struct trees *trees, struct sink *sink)
{
    const struct table_load *load = sink->load;
    vec_each(tree, trees) {
        if (tree->format == SOURCE_OPROFILE)
            builtin_load(&(struct table_load){
                .machine = load->machine, .model = load->model, .add = reserve, .context = sink});
    }
}

static void find_imported(struct trees *trees, const char *path, struct sink *sink)
{
    struct error err;
    json_t *record = store_read_record(path, &err);
    if (record)
        trees_find(trees, path);
    if (!record)
        sink_lose(sink, (struct place){0}, err.text);
    else if (trees->count == 0)
        sink_warn(sink, (struct place){path, 0},
                  "no catalog in this folder; import it again, or run: pmtop catalog remove %s",
                  file_base_name(path));
    json_decref(record);
}

void tables_load_imported(const struct table_load *load)
{
    AUTO_FREE(strlist) paths = {0};
    struct sink sink;
    store_list(&paths);
    sink_open(&sink, load);
    sink.imported = true;
    struct trees *found = mem_array(paths.count + 1, sizeof *found);
    for (size_t i = 0; i < paths.count; i++)
        find_imported(&found[i], paths.items[i], &sink);
    for (size_t rank = 0; rank < COUNT_OF(precedence); rank++) {
        for (size_t i = 0; i < paths.count; i++) {
            if (precedence[rank] == SOURCE_OPROFILE)
                reserve_builtin_names(&found[i], &sink);
            load_trees(&found[i], precedence[rank], paths.items[i], &sink);
            sink_forgive(&sink);
        }
    }
    for (size_t i = 0; i < paths.count; i++)
        trees_free(&found[i]);
    free(found);
    sink_close(&sink);
}

bool tables_any_imported(void)
{
    AUTO_FREE(strlist) paths = {0};
    store_list(&paths);
    return paths.count > 0;
}

static const char *model_words(const struct model *model)
{
    if (model->asked)
        return model->asked;
    return text_is_empty(model->id) ? arch_name(model->arch) : model->id;
}

/* For tables that do not say which CPU they are for. */
static bool load_lone(const char *path, struct sink *sink, struct error *err)
{
    enum source format = SOURCE_PMU_EVENTS;
    if (!tree_load_lone(path, sink, &format, err))
        return false;
    if (sink->count == 0)
        return error_set(err,
                         "%s: no event or metric could be read from it; see its faults with: "
                         "pmtop catalog check",
                         path);
    note_use(sink, 0, format, path);
    if (sink->load->model->chosen)
        return true;
    if (format == SOURCE_OPROFILE)
        sink_warn(sink, (struct place){path, 0},
                  "it does not say which CPU it is for, so its events are only listed; "
                  "name the CPU with --model");
    else
        sink_warn(sink, (struct place){path, 0},
                  "it does not say which CPU it is for, and is taken to be for this one (%s)",
                  model_words(sink->load->model));
    return true;
}

bool tables_load_path(const struct table_load *load, const char *path, struct error *err)
{
    AUTO_FREE(trees) trees = {0};
    struct sink sink;
    trees_find(&trees, path);
    sink_open(&sink, load);
    for (size_t rank = 0; rank < COUNT_OF(precedence); rank++)
        load_trees(&trees, precedence[rank], path, &sink);
    bool ok = sink.count > 0;
    if (trees.count == 0)
        ok = load_lone(path, &sink, err);
    else if (!ok)
        error_set(err,
                  "%s: it has nothing for the CPU %s; choose one with --model, from: "
                  "pmtop catalog models --catalog %s",
                  path, model_words(load->model), path);
    if (sink.failed) {
        *err = sink.failure;
        ok = false;
    }
    sink_close(&sink);
    return ok;
}
