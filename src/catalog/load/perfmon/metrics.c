#include "catalog/load/perfmon/metrics.h"

#include <inttypes.h>

#include "base/text.h"
#include "catalog/load/perfmon/formula.h"

struct metric_file {
    const struct perfmon_file *file;
    struct sink *sink;
    struct strmap peers; /* by LegacyName */
    struct arena arena;
};

static bool is_percent(const char *unit)
{
    return unit && (strcasestr(unit, "percent") || text_equal(unit, "%"));
}

static const char *text_member(const json_t *object, const char *key)
{
    const char *text = json_member_text(object, key);
    return text_is_empty(text) ? NULL : text;
}

/* A threshold may name a metric further down, so all names are noted first. */
static void index_peers(struct metric_file *metrics, const char *array)
{
    struct sink silent = {.load = &(struct table_load){0}};
    struct entries entries = entries_start(&silent, NULL, metrics->file->text, array);
    while (entries_next(&entries)) {
        const char *legacy_name =
            arena_strdup(&metrics->arena, text_member(entries.object, "LegacyName"));
        struct perfmon_peer *peer = arena_alloc(&metrics->arena, sizeof *peer);
        peer->name = arena_strdup(&metrics->arena, text_member(entries.object, "MetricName"));
        peer->is_percentage = is_percent(text_member(entries.object, "UnitOfMeasure"));
        if (legacy_name && peer->name)
            strmap_put(&metrics->peers, legacy_name, peer);
    }
}

/* Summaries have level 1 too, so the tree's roots are known only by name. */
static bool is_tree_node(const struct definition *definition)
{
    static const char *const roots[] = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound",
                                        "Retiring"};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (text_equal(definition->name, roots[i]))
            return true;
    }
    return definition->metric.parent != NULL;
}

static void place_in_tree(struct definition *definition, const json_t *object, struct arena *arena)
{
    uint64_t level = 0;
    const char *groups = definition->metric.groups;
    if (is_tree_node(definition) && json_to_number(json_member(object, "Level"), &level))
        definition->metric.groups = arena_printf(arena, "TopdownL%" PRIu64 "%s%s", level,
                                                 groups ? ";" : "", groups ? groups : "");
    if (text_equal(text_member(object, "Category"), "TMA")) {
        char *name_in_perf = arena_printf(arena, "tma_%s", definition->name);
        text_lower(name_in_perf);
        definition->aliases = name_in_perf;
    }
}

static void define(struct metric_file *metrics, const json_t *object, struct place place,
                   struct arena *arena)
{
    const char *unit = text_member(object, "UnitOfMeasure");
    bool is_percentage = is_percent(unit);
    struct error err;
    struct definition definition = {
        .kind = KIND_METRIC,
        .source = SOURCE_PERFMON,
        .name = text_member(object, "MetricName"),
        .pmu = metrics->file->pmu,
        .topic = "metrics",
        .description = text_member(object, "BriefDescription"),
        .metric.formula = perfmon_formula(object, is_percentage, arena, &err),
        .metric.threshold = perfmon_threshold(object, &metrics->peers, arena),
        .metric.groups = text_member(object, "MetricGroup"),
        .metric.parent = text_member(object, "ParentCategory"),
        .metric.locate_with = text_member(object, "LocateWith"),
    };
    if (!definition.name || !definition.metric.formula) {
        sink_skip(metrics->sink, place, definition.name,
                  definition.name ? err.text : "it has no MetricName");
        return;
    }
    if (text_equal(definition.metric.locate_with, "#NA"))
        definition.metric.locate_with = NULL;
    if (unit)
        definition.scale_unit = is_percentage ? "100%" : arena_printf(arena, "1%s", unit);
    place_in_tree(&definition, object, arena);
    sink_add(metrics->sink, &definition, place);
}

void perfmon_load_metrics(const struct perfmon_file *file, const char *array, struct sink *sink)
{
    struct metric_file metrics = {.file = file, .sink = sink};
    index_peers(&metrics, array);
    struct entries entries = entries_start(sink, file->path, file->text, array);
    while (entries_next(&entries))
        define(&metrics, entries.object, entries.place, sink_scratch(sink));
    strmap_free(&metrics.peers);
    arena_free(&metrics.arena);
}
