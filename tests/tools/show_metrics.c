/* Prints, as JSON, what pmtop makes of every metric of a catalog, and the values over seeded
 * counts.
 *
 *     show_metrics MACHINE [CATALOG]
 */
#include <math.h>
#include <stdio.h>

#include "catalog/load.h"
#include "catalog/metrics/metric.h"
#include "catalog/metrics/metric_group.h"
#include "catalog/metrics/topdown.h"
#include "catalog/resolve.h"
#include "support/program.h"

enum {
    ROUNDS = 6,
    ROUND_WITH_ZEROS = 4,
    ROUND_WITH_GAPS = 5,
    SECONDS = 2
};

struct survey {
    const struct catalog *catalog;
    json_t *events; /* by "CORE-TYPE IDENTIFIER" */
};

static uint64_t mix(uint64_t state, uint64_t value)
{
    state = (state ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return state ^ (state >> 29);
}

/* Depends on what is counted, not on how it is spelt. */
static double count_of(const struct event *event, unsigned round)
{
    uint64_t state = mix(round + 1, event->mode);
    vec_each(part, &event->parts) {
        const struct encoding *code = &part->encoding;
        const uint64_t words[] = {code->type, code->config, code->config1, code->config2};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            state = mix(state, words[i]);
    }
    state = mix(state, 1);
    if (round >= ROUND_WITH_ZEROS && state % 8 == 0)
        return round == ROUND_WITH_GAPS ? NAN : 0;
    return (double)((state >> 32) >> (state >> 8) % 12) + 1;
}

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static bool find_event(void *data, const char *identifier, const char *core_type,
                       struct event *event, struct error *err)
{
    const struct survey *survey = data;
    if (!resolve_identifier(survey->catalog, identifier, core_type, event, err))
        return false;
    json_t *counts = json_array();
    for (unsigned round = 0; round < ROUNDS; round++)
        json_array_append_new(counts, number_or_null(count_of(event, round)));
    char *key = mem_printf("%s %s", core_type ? core_type : "", identifier);
    json_object_set_new(survey->events, key,
                        json_pack("{s:o, s:I, s:s}", "counts", counts, "sources",
                                  (json_int_t)event->parts.count, "state",
                                  state_name(event->state)));
    free(key);
    return true;
}

static json_t *values_of(const struct metric *metric, const struct program *program)
{
    if (!program)
        return json_null();
    json_t *values = json_array();
    double *inputs = mem_array(metric->inputs.count + 1, sizeof *inputs);
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < metric->inputs.count; i++)
            inputs[i] = count_of(&metric->inputs.items[i], round);
        json_array_append_new(values, number_or_null(program_run(program, inputs, SECONDS)));
    }
    free(inputs);
    return values;
}

static json_t *show_metric(struct survey *survey, const struct entry *entry)
{
    const struct metric_context context = {.counts_cpus = true,
                                           .core_wide = true,
                                           .with_threshold = true,
                                           .find_event = find_event,
                                           .data = survey};
    const struct definition *definition = &entry->definition;
    struct metric metric;
    metric_from_entry(survey->catalog, entry, &context, &metric);
    json_t *json = json_pack("{s:s, s:s, s:s?, s:s?, s:s?, s:s, s:s, s:s?, s:o, s:o}", "name",
                             definition->name, "source", source_name(definition->source),
                             "core_type", entry->core_type, "formula", definition->metric.formula,
                             "threshold", definition->metric.threshold, "listed_state",
                             state_name(entry->state), "state", state_name(metric.state), "reason",
                             metric.reason, "values", values_of(&metric, metric.program), "flags",
                             values_of(&metric, metric.threshold));
    metric_free(&metric);
    return json;
}

static json_t *show_forest(const struct catalog *catalog)
{
    json_t *json = json_object();
    struct topdown_forest forest;
    topdown_build(catalog, &forest);
    vec_each(tree, &forest) {
        json_t *nodes = json_array();
        vec_each(node, &tree->nodes)
            json_array_append_new(nodes, json_pack("[s, i, s]", node->entry->definition.name,
                                                   (int)node->depth, node->title));
        json_object_set_new(json, tree->core_type ? tree->core_type : "", nodes);
    }
    topdown_free(&forest);
    return json;
}

static void show_catalog(const struct catalog *catalog)
{
    struct survey survey = {catalog, json_object()};
    struct entry_list entries = {0};
    metric_collect_all(catalog, &entries);
    json_t *metrics = json_array();
    vec_each(entry, &entries)
        json_array_append_new(metrics, show_metric(&survey, *entry));
    vec_free(&entries);
    json_t *json =
        json_pack("{s:i, s:i, s:o, s:o, s:o}", "rounds", ROUNDS, "seconds", SECONDS, "metrics",
                  metrics, "events", survey.events, "topdown", show_forest(catalog));
    json_dumpf(json, stdout, JSON_COMPACT);
    json_decref(json);
}

int main(int argc, char **argv)
{
    struct error err = {.text = "usage: show_metrics MACHINE [CATALOG]"};
    struct reader *reader = argc > 1 ? reader_load(argv[1], &err) : NULL;
    struct machine *machine = reader ? machine_open(reader, NULL) : NULL;
    struct catalog_options options = {0};
    if (argc > 2)
        strlist_add(&options.paths, argv[2]);
    struct strlist warnings = {0};
    struct catalog *catalog =
        machine ? catalog_load(machine, &options, CATALOG_QUICK, &warnings, &err) : NULL;
    if (catalog) {
        show_catalog(catalog);
        catalog_free(catalog);
    } else {
        fprintf(stderr, "%s\n", err.text);
    }
    if (machine)
        machine_close(machine);
    strlist_free(&warnings);
    strlist_free(&options.paths);
    return catalog ? EXIT_SUCCESS : EXIT_FAILURE;
}
