#include "cli/commands/catalog/describe.h"

#include "base/text.h"
#include "catalog/details.h"
#include "catalog/metrics/metric.h"
#include "catalog/resolve.h"
#include "cli/commands/catalog/list_json.h"
#include "cli/output/console.h"

enum {
    MARGIN = 2,
    LABEL_COLUMNS = 12
};

struct report {
    const struct catalog *catalog;
    bool json;
    size_t width, count;
    struct strbuf out;
};

static const struct metric_context whole_machine = {.counts_cpus = true, .core_wide = true};

/* A metric has no event, and null for each key. */
static void add_encoding_keys(json_t *object, const struct event *event)
{
    const struct encoding *encoding =
        event && event->parts.count > 0 ? &event->parts.items->encoding : NULL;

    const bool has_type = encoding && encoding->type != TYPE_UNKNOWN;
    json_object_set_new(object, "type", has_type ? json_integer(encoding->type) : json_null());
    json_object_set_new(object, "config", encoding ? json_hex(encoding->config) : json_null());
    json_object_set_new(object, "config1", encoding ? json_hex(encoding->config1) : json_null());
    json_object_set_new(object, "config2", encoding ? json_hex(encoding->config2) : json_null());
    json_object_set_new(object, "perf", json_text(event ? event->perf : NULL));
}

static void add_metric_keys(json_t *object, const struct catalog *catalog,
                            const struct entry *entry)
{
    json_t *inputs = json_array();
    struct metric metric;

    metric_from_entry(catalog, entry, &whole_machine, &metric);
    vec_each(input, &metric.inputs)
        json_array_append_new(inputs, json_text(input->name));
    json_object_set_new(object, "formula", json_text(metric.formula));
    json_object_set_new(object, "events", inputs);
    metric_free(&metric);
}

static void add_json(struct report *report, const struct entry *entry, const char *name,
                     const struct event *event, const struct details *details)
{
    json_t *object = list_json_entry(entry, name), *by_label = json_object();

    add_encoding_keys(object, event);
    if (!event)
        add_metric_keys(object, report->catalog, entry);
    json_object_set_new(object, "long_description", json_text(entry->definition.long_description));
    vec_each(detail, details)
        json_object_set_new(by_label, detail->label, json_text(detail->text));
    json_object_set_new(object, "details", by_label);
    list_json_add(&report->out, report->count, object);
}

static void add_paragraph(struct report *report, const char *text)
{
    if (!text)
        return;
    strbuf_repeat(&report->out, ' ', MARGIN);
    console_add_wrapped(&report->out, text, MARGIN, report->width);
    strbuf_add_char(&report->out, '\n');
}

static void add_line(struct report *report, const char *label, const char *text)
{
    strbuf_addf(&report->out, "%*s%-*s", MARGIN, "", LABEL_COLUMNS, label);
    console_add_wrapped(&report->out, text, MARGIN + LABEL_COLUMNS, report->width);
}

static void add_text(struct report *report, const struct entry *entry, const char *name,
                     const struct details *details)
{
    const struct definition *definition = &entry->definition;
    const struct paragraphs paragraphs = details_paragraphs(definition);

    strbuf_add(&report->out, report->count > 0 ? "\n" : "");
    text_add_printable(&report->out, name);
    if (!text_equal(name, definition->name)) {
        strbuf_add(&report->out, " (");
        text_add_printable(&report->out, definition->name);
        strbuf_add_char(&report->out, ')');
    }
    if (entry->core_type) {
        strbuf_add(&report->out, " on ");
        text_add_printable(&report->out, entry->core_type);
    }
    strbuf_add(&report->out, definition->kind == KIND_METRIC ? ", a metric\n" : "\n");
    add_paragraph(report, paragraphs.lead);
    add_paragraph(report, paragraphs.more);
    add_line(report, "State", state_label(entry->state));
    if (entry->reason)
        add_line(report, "Reason", entry->reason);
    vec_each(detail, details)
        add_line(report, detail->label, detail->text);
}

/* Frees the details. `event` is NULL for a metric. */
static void add(struct report *report, const struct entry *entry, const char *name,
                const struct event *event, struct details *details)
{
    details_collect_fields(report->catalog, entry, details);
    if (report->json)
        add_json(report, entry, name, event, details);
    else
        add_text(report, entry, name, details);
    report->count++;
    details_free(details);
}

static void describe_entry(struct report *report, const struct entry *entry, const char *name)
{
    bool is_event = entry->definition.kind == KIND_EVENT;
    struct details details = {0};
    AUTO_FREE(event) event = {0};

    if (is_event)
        resolve_entry(report->catalog, entry, &event);
    details_collect(report->catalog, entry, &details);
    add(report, entry, name, is_event ? &event : NULL, &details);
}

static void describe_event(struct report *report, const struct event *event,
                           const struct provenance *provenance)
{
    const struct definition unlisted = {
        .source = provenance->source,
        .name = event->name,
        .description = event->description,
    };
    const struct entry entry = {
        .definition = provenance->entry ? provenance->entry->definition : unlisted,
        .pmu = provenance->pmu,
        .core_type = event->core_type,
        .state = event->state,
        .reason = event->reason,
    };
    struct details details = {0};

    details_collect_event(&entry, event, &details);
    add(report, &entry, event->name, event, &details);
}

static bool describe_spec(struct report *report, const char *spec, struct error *err)
{
    AUTO_FREE(event_list) events = {0};
    struct provenance_list provenances = {0};
    bool done = resolve_events_traced(report->catalog, spec, &events, &provenances, err);

    for (size_t i = 0; i < events.count; i++)
        describe_event(report, &events.items[i], &provenances.items[i]);
    vec_free(&provenances);
    return done;
}

static bool describe_group(struct report *report, const char *name)
{
    size_t before = report->count;

    vec_each(entry, catalog_entries(report->catalog)) {
        const struct definition *definition = &(*entry)->definition;
        if (definition->kind == KIND_METRIC && text_list_has(definition->metric.groups, ';', name))
            describe_entry(report, *entry, definition->name);
    }
    return report->count > before;
}

static bool describe_name(struct report *report, const char *name)
{
    struct entry_list found = {0};
    const char *spelling = catalog_find(report->catalog, name, &found);

    vec_each(entry, &found)
        describe_entry(report, *entry, spelling);
    vec_free(&found);
    return spelling || describe_group(report, name);
}

/* A word may be a list, as after -e. */
static bool describe_word(struct report *report, const char *word, struct error *err)
{
    if (describe_name(report, word))
        return true;

    AUTO_FREE(strlist) specs = {0};
    bool done = resolve_split(word, &specs, err);

    for (size_t i = 0; done && i < specs.count; i++)
        done = describe_name(report, specs.items[i]) || describe_spec(report, specs.items[i], err);
    return done;
}

static int describe_all(const struct options *options, const struct catalog *catalog)
{
    struct report report = {.catalog = catalog, .json = options->json, .width = console_width()};
    struct error err;
    bool done = true;

    for (size_t i = 0; done && i < options->word_count; i++)
        done = describe_word(&report, options->words[i], &err);
    if (report.json)
        list_json_end(&report.out, report.count);

    int status = done ? console_print(&report.out) : console_fail(&err);

    strbuf_free(&report.out);
    return status;
}

int command_describe(const struct invocation *call)
{
    if (call->options.word_count)
        return cli_run_on_catalog(call, describe_all);
    console_say("describe needs a name, as in `pmtop describe cycles`");
    return EXIT_USAGE;
}
