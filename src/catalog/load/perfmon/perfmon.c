#include "catalog/load/perfmon/perfmon.h"

#include "base/text.h"
#include "catalog/load/cpu_id.h"
#include "catalog/load/linux/pmu_events.h"
#include "catalog/load/perfmon/events.h"
#include "catalog/load/perfmon/metrics.h"

enum {
    TYPE_COLUMN = 3,
    ROLE_COLUMN = 6,
};

static bool has_type(const struct map_row *row, const char *type)
{
    return text_equal_any_case(row->columns[TYPE_COLUMN], type);
}

static bool is_core(const struct map_row *row)
{
    return has_type(row, "core") || has_type(row, "hybridcore");
}

void perfmon_name_rows(struct mapfile *map)
{
    vec_each(row, map) {
        const char *file = file_base_name(row->target);
        const char *kind = strstr(file, row->columns[ROLE_COLUMN][0] ? "_" : "_core");
        row->arch = ARCH_X86;
        row->name = row->alias = "";
        if (!is_core(row))
            continue;
        char *name =
            arena_strndup(&map->arena, file, kind ? (size_t)(kind - file) : strcspn(file, "."));
        text_lower(name);
        row->name = name;
        row->alias = arena_strndup(&map->arena, row->target, strcspn(row->target, "/"));
    }
}

static const char *pmu_of_row(const struct map_row *row)
{
    const char *role = row->columns[ROLE_COLUMN];
    if (text_equal_any_case(role, "Core"))
        return "cpu_core";
    if (text_equal_any_case(role, "Atom"))
        return "cpu_atom";
    return text_equal_any_case(role, "LowPower_Atom") ? "cpu_lowpower" : NULL;
}

const char *perfmon_pmu_of_file(const struct tree *tree, const struct model *model,
                                const char *path)
{
    vec_each(row, &tree->map) {
        if (text_equal(file_base_name(row->target), file_base_name(path)) &&
            model_id_matches(ARCH_X86, row->pattern, model->id))
            return pmu_of_row(row);
    }
    return NULL;
}

void perfmon_load_file(const struct perfmon_file *file, struct sink *sink)
{
    const char *bare = entries_find_array(file->text, NULL);
    const char *events = bare ? bare : entries_find_array(file->text, "Events");
    const char *metrics = events ? NULL : entries_find_array(file->text, "Metrics");
    if (events)
        perfmon_load_events(file, events, sink);
    else if (metrics)
        perfmon_load_metrics(file, metrics, sink);
    else
        sink_lose(sink, (struct place){file->path, 1},
                  "the file is neither an array of entries, in [ ], nor an object with Intel's "
                  "\"Events\" or \"Metrics\"");
}

/* Beside some files of metrics lies Intel's own conversion for perf, which no row names. */
static void load_converted_metrics(const char *path, const char *pmu, struct sink *sink)
{
    const char *name = file_base_name(path);
    const char *converted =
        PATH_OF("%.*sperf/%.*s_perf.json", (int)(name - path), path, (int)strcspn(name, "."), name);
    char *text = file_exists(converted) ? entries_read_file(sink, converted) : NULL;
    if (text) {
        struct pmu_events_loader tables = {.sink = sink, .source = SOURCE_PERFMON};
        pmu_events_load_text(&tables, converted, text, pmu);
        pmu_events_close(&tables);
    }
    free(text);
}

static void load_listed_file(const struct tree *tree, const struct map_row *row,
                             const json_t *latencies, struct sink *sink)
{
    bool is_metrics = has_type(row, "metrics");
    if (!is_core(row) && !is_metrics && !text_starts_with(row->columns[TYPE_COLUMN], "uncore"))
        return;
    const char *path = PATH_OF("%s/%s", tree->root, row->target);
    const char *pmu = pmu_of_row(row);
    if (row->columns[ROLE_COLUMN][0] && !pmu) {
        sink_warn(sink, (struct place){path, 0},
                  "no PMU is known for the core role \"%s\"; the file is skipped",
                  row->columns[ROLE_COLUMN]);
    } else {
        if (is_metrics)
            load_converted_metrics(path, pmu, sink);
        char *text = entries_read_file(sink, path);
        if (text)
            perfmon_load_file(&(struct perfmon_file){path, text, pmu, latencies}, sink);
        free(text);
    }
}

static json_t *read_latencies(const struct tree *tree, const struct map_row *row, struct sink *sink)
{
    struct error err;
    const char *path = PATH_OF("%s/%s", tree->root, row->target);
    char *text = entries_read_file(sink, path);
    json_t *root = text ? json_parse(text, path, &err) : NULL;
    if (text && !root)
        sink_lose(sink, (struct place){0}, err.text);
    free(text);
    return root;
}

/* People fetch only the folders of their own CPUs, so a missing one is no fault. */
static bool is_present(const struct tree *tree, const struct map_row *row, const struct sink *sink)
{
    if (sink->imported)
        return tree_holds(tree, row);
    const char *folder =
        PATH_OF("%s/%.*s", tree->root, (int)strcspn(row->target, "/"), row->target);
    return tree_covers(tree, row->target) && file_exists(folder);
}

static bool is_for(const struct map_row *row, const struct map_row *like, const struct model *model)
{
    if (like)
        return text_equal(row->pattern, like->pattern);
    return model->arch == ARCH_X86 && model_id_matches(ARCH_X86, row->pattern, model->id);
}

void perfmon_load(const struct tree *tree, const struct map_row *like, struct sink *sink)
{
    VEC(const struct map_row *) rows = {0};
    json_t *latencies = NULL;
    vec_each(row, &tree->map) {
        if (!is_for(row, like, sink->load->model) || !is_present(tree, row, sink))
            continue;
        vec_push(&rows, row);
        if (!latencies && has_type(row, "retire latency"))
            latencies = read_latencies(tree, row, sink);
    }
    vec_each(row, &rows)
        load_listed_file(tree, *row, json_object_get(latencies, "Data"), sink);
    json_decref(latencies);
    vec_free(&rows);
}
