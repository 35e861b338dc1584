#include "catalog/load.h"

#include <strings.h>

#include "base/files/file.h"
#include "base/text.h"
#include "catalog/contents.h"
#include "catalog/encode/encode.h"
#include "catalog/load/builtin.h"
#include "catalog/load/host/kernel.h"
#include "catalog/load/host/libpfm.h"
#include "catalog/load/host/sysfs.h"
#include "catalog/load/host/tracepoints.h"
#include "catalog/load/models.h"
#include "catalog/load/tables.h"
#include "catalog/merge.h"
#include "catalog/metrics/metric.h"

struct intake {
    struct catalog *catalog;
    enum origin origin;
};

static void take_definition(void *context, const struct definition *definition)
{
    const struct intake *intake = context;

    /* Linux's newer tables repeat the kernel's own events, whose meaning no import may change. */
    if (definition->kind == KIND_EVENT && text_equal(definition->pmu, "software"))
        return;
    catalog_add(intake->catalog, definition, intake->origin);
}

static bool load_sources(struct catalog *catalog, const struct strlist *paths,
                         struct strlist *warnings, struct error *err)
{
    bool full = catalog->depth == CATALOG_FULL;
    struct intake intake = {catalog, ORIGIN_PATH};
    const struct table_load load = {
        .machine = catalog->machine,
        .model = &catalog->model,
        .add = take_definition,
        .context = &intake,
        .warnings = warnings,
        .used = &catalog->sources,
    };

    vec_each(path, paths)
        if (!tables_load_path(&load, *path, err))
            return false;
    kernel_events_load(catalog);
    intake.origin = ORIGIN_IMPORTED;
    if (full)
        tables_load_imported(&load);
    else
        catalog->any_imported = tables_any_imported();
    intake.origin = ORIGIN_BUILTIN;
    builtin_load(&load);
    sysfs_events_load(catalog);
    if (full) {
        if (!libpfm_load(catalog, err))
            strlist_addf(warnings, "some events may be missing: %s", err->text);
        tracepoints_load(catalog);
    }
    return true;
}

static void judge_events(struct catalog *catalog)
{
    struct error why;

    vec_each(record, &catalog->records) {
        struct entry *entry = &(*record)->entry;

        if (entry->definition.kind != KIND_EVENT)
            continue;
        if (!entry->definition.topic)
            entry->definition.topic = entry->section == SECTION_UNCORE ? entry->pmu : "other";
        entry->state = encode_judge_record(catalog, *record, &why);
        if (entry->state != STATE_AVAILABLE)
            entry->reason = catalog_share(catalog, why.text);
    }
}

static int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : strcasecmp(a ? a : "", b ? b : "");
}

static int compare_records(const void *left, const void *right)
{
    const struct record *first = *(const struct record *const *)left;
    const struct record *second = *(const struct record *const *)right;
    const struct entry *a = &first->entry;
    const struct entry *b = &second->entry;
    int order = (int)a->section - (int)b->section;

    if (order == 0)
        order = compare_text(a->definition.topic, b->definition.topic);
    if (order == 0)
        order = compare_text(a->definition.name, b->definition.name);
    if (order == 0)
        order = compare_text(a->pmu, b->pmu);
    return order != 0 ? order : (int)first->origin - (int)second->origin;
}

static void list_entries(struct catalog *catalog)
{
    vec_sort(&catalog->records, compare_records);
    vec_each(record, &catalog->records) {
        struct entry_list *list =
            (*record)->entry.shadowed ? &catalog->shadowed : &catalog->entries;

        (*record)->position = (uint32_t)list->count;
        vec_push(list, &(*record)->entry);
    }
}

static const char *choose_hint(const struct catalog *catalog)
{
    enum arch arch = catalog->model.arch;
    bool has_table = false;

    /* The built-in tables of these hold all that there is. */
    if (catalog->any_imported || arch == ARCH_ALPHA || arch == ARCH_OTHER ||
        (arch == ARCH_S390 && catalog->model.name))
        return NULL;
    vec_each(record, &catalog->records) {
        const struct definition *definition = &(*record)->entry.definition;
        enum origin origin = (*record)->origin;

        if (definition->kind != KIND_EVENT || definition->other_cpu)
            continue;
        if (origin == ORIGIN_PATH || origin == ORIGIN_IMPORTED)
            return NULL;
        has_table |= origin == ORIGIN_BUILTIN && !text_equal(catalog->model.name, "intel-arch1");
    }
    return has_table ? "For the vendor's whole catalog, run `pmtop catalog update` or "
                       "`pmtop catalog import`."
                     : "pmtop has no table for this CPU. To get its events, run "
                       "`pmtop catalog update` or `pmtop catalog import`.";
}

struct catalog *catalog_load(const struct machine *machine, const struct catalog_options *options,
                             enum catalog_depth depth, struct strlist *warnings, struct error *err)
{
    struct catalog *catalog = mem_alloc(sizeof *catalog);

    catalog->machine = machine;
    catalog->depth = depth;
    catalog->loading = true;
    catalog->names.any_case = true;
    catalog->probes = mem_array(machine->pmus.count + 1, sizeof *catalog->probes);
    file_forget_trouble();
    if (!model_find(&catalog->model, machine, options->model, &options->paths, err) ||
        !load_sources(catalog, &options->paths, warnings, err)) {
        file_check_trouble(err);
        catalog_free(catalog);
        return NULL;
    }
    struct error trouble;
    if (!file_check_trouble(&trouble))
        strlist_addf(warnings, "some events may be missing: %s", trouble.text);
    catalog_merge(catalog);
    judge_events(catalog);
    list_entries(catalog);
    catalog->hint = choose_hint(catalog);
    metric_judge_all(catalog);
    strmap_free(&catalog->strings);
    vec_free(&catalog->records);
    catalog->loading = false;
    return catalog;
}
