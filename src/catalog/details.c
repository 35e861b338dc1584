#include "catalog/details.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "catalog/load/host/tracepoints.h"
#include "catalog/metrics/metric.h"
#include "catalog/metrics/metric_group.h"
#include "catalog/resolve.h"
#include "formula/lexer.h"

const char *section_title(enum section section)
{
    static const char *const titles[] = {
        [SECTION_CPU] = "CPU events",           [SECTION_UNCORE] = "Uncore events",
        [SECTION_METRICS] = "Metrics",          [SECTION_GENERIC] = "Generic events",
        [SECTION_SOFTWARE] = "Software events", [SECTION_TRACEPOINTS] = "Tracepoints",
    };

    return titles[section];
}

struct paragraphs details_paragraphs(const struct definition *definition)
{
    const char *brief = definition->description, *full = definition->long_description;

    if (text_is_empty(brief) || !full)
        return (struct paragraphs){brief, full};
    const size_t length = strlen(brief) - text_ends_with(brief, ".");
    if (strncmp(full, brief, length) != 0)
        return (struct paragraphs){brief, full};
    /* The rest can stand alone only if it starts a sentence. */
    if (!text_starts_with(full + length, ". "))
        return (struct paragraphs){full, NULL};
    const char *more = full + length + strspn(full + length, ". ");
    return (struct paragraphs){brief, *more ? more : NULL};
}

/* Takes over the text. Adds nothing for NULL or "". */
static void put(struct details *out, const char *label, char *text)
{
    if (text_is_empty(text))
        free(text);
    else
        vec_push(out, (struct detail){label, text});
}

static void add(struct details *out, const char *label, const char *text)
{
    put(out, label, mem_strdup(text));
}

static void add_list(struct details *out, const char *label, const char *text,
                     const char *separators)
{
    AUTO_FREE(strlist) items = {0};

    strlist_split(&items, text, separators);
    put(out, label, strlist_join(&items, ", "));
}

/* "event=0x24,umask=0x21" reads "event 0x24, umask 0x21". They may end at a slash. */
static void add_terms(struct strbuf *text, const char *terms)
{
    for (const char *at = terms; *at && *at != '/'; at++) {
        strbuf_add_char(text, *at == '=' ? ' ' : *at);
        if (*at == ',')
            strbuf_add_char(text, ' ');
    }
}

static void add_encoding(struct details *out, const struct definition *definition,
                         const struct event *event)
{
    static const char *const generic_types[] = {
        [PERF_TYPE_HARDWARE] = "generic hardware event",
        [PERF_TYPE_SOFTWARE] = "software event",
        [PERF_TYPE_TRACEPOINT] = "tracepoint",
        [PERF_TYPE_HW_CACHE] = "generic cache event",
    };
    const struct encoding *encoding = event->parts.count ? &event->parts.items->encoding : NULL;
    const char *open = event->perf ? strchr(event->perf, '/') : NULL;
    struct strbuf text = {0};

    if (encoding && encoding->type < COUNT_OF(generic_types))
        strbuf_addf(&text, "%s 0x%" PRIx64, generic_types[encoding->type], encoding->config);
    else if (open && strchr(open, '='))
        add_terms(&text, open + 1);
    else if (definition->event.terms)
        add_terms(&text, definition->event.terms);
    else if (encoding)
        strbuf_addf(&text, "config 0x%" PRIx64, encoding->config);
    put(out, "Encoding", strbuf_take(&text));
}

static void add_attribute(struct details *out, const struct event *event)
{
    struct strbuf text = {0};

    if (event->parts.count == 0)
        return;

    const struct encoding *encoding = &event->parts.items->encoding;

    if (encoding->type != TYPE_UNKNOWN)
        strbuf_addf(&text, "type %" PRIu32 ", ", encoding->type);
    strbuf_addf(&text, "config 0x%" PRIx64, encoding->config);
    if (encoding->config1)
        strbuf_addf(&text, ", config1 0x%" PRIx64, encoding->config1);
    if (encoding->config2)
        strbuf_addf(&text, ", config2 0x%" PRIx64, encoding->config2);
    put(out, "Opened as", strbuf_take(&text));
}

static const char *scope_of(const char *pmu, const struct event *event)
{
    if (event->class != PMU_UNCORE)
        return event->perf && strstr(event->perf, ",any=") ? "core (both of its threads)"
                                                           : "thread";
    if (text_ends_with(pmu, "_core"))
        return "core";
    if (text_equal(pmu, "cstate_module"))
        return "module";
    return text_equal(pmu, "amd_l3") ? "the cores that share an L3 cache" : "socket";
}

static void add_unit(struct details *out, double scale, const char *unit)
{
    struct strbuf text = {0};

    strbuf_add(&text, unit ? unit : "");
    if (scale < 1 || scale > 1)
        strbuf_addf(&text, unit ? " (count times %g)" : "count times %g", scale);
    put(out, "Unit", strbuf_take(&text));
}

static void add_pmu(struct details *out, const char *name, const struct event *event)
{
    if (event->parts.count > 1)
        put(out, "PMU", mem_printf("%s (the sum of %zu instances)", name, event->parts.count));
    else
        add(out, "PMU", name);
}

static void add_sampling(struct details *out, const struct event_definition *event)
{
    struct strbuf period = {0};
    struct strbuf minimum = {0};

    if (event->period > 0)
        number_add_grouped(&period, (double)event->period, 0);
    put(out, "Period", strbuf_take(&period));
    if (event->least_period > 0) {
        number_add_grouped(&minimum, (double)event->least_period, 0);
        strbuf_add(&minimum, " events between samples");
    }
    put(out, "Minimum", strbuf_take(&minimum));
    if (event->precise != PRECISE_NO)
        add(out, "Precise",
            event->precise == PRECISE_REQUIRED ? "required for sampling" : "possible");
}

static void add_caveats(struct details *out, const struct definition *definition)
{
    if (definition->replaced_by)
        put(out, "Deprecated", mem_printf("use %s", definition->replaced_by));
    else if (definition->deprecated)
        add(out, "Deprecated", "no replacement is named");
    if (definition->kind == KIND_EVENT && definition->event.unverified)
        add(out, "Unverified", "no vendor's data confirms this code");
    add(out, "Note", definition->note);
}

static void add_names(struct details *out, const struct definition *definition)
{
    add_list(out, "Aliases", definition->aliases, ",");
    add(out, "Topic", definition->topic);
}

void details_collect_event(const struct entry *entry, const struct event *event,
                           struct details *out)
{
    const struct definition *definition = &entry->definition;

    add_caveats(out, definition);
    add_encoding(out, definition, event);
    add(out, "Counters", definition->event.counters);
    add(out, "Source", source_name(definition->source));
    add(out, "perf", event->perf);
    add(out, "Mode", event->mode == MODE_ALL ? NULL : mode_name(event->mode));
    add(out, "Scope", scope_of(entry->pmu, event));
    add_pmu(out, entry->pmu, event);
    add_unit(out, event->scale, event->unit);
    add(out, "Reading", event->is_level ? "a level, not a count" : NULL);
    add(out, "Errata", definition->event.errata);
    add_sampling(out, &definition->event);
    add_attribute(out, event);
    add_names(out, definition);
}

static void collect_metric(const struct catalog *catalog, const struct entry *entry,
                           struct details *out)
{
    const struct definition *definition = &entry->definition;
    const struct metric_definition *counted = &metric_in_use(catalog, entry)->definition.metric;
    struct strbuf inputs = {0};
    struct metric metric;

    metric_from_entry(catalog, entry, &metric_whole_machine, &metric);
    vec_each(input, &metric.inputs)
        strbuf_addf(&inputs, "%s%s", inputs.length > 0 ? ", " : "", input->name);
    add_caveats(out, definition);
    put(out, "Formula", formula_spell(counted->formula));
    put(out, "Inputs", strbuf_take(&inputs));
    add(out, "Unit", metric.unit);
    add(out, "Source", source_name(definition->source));
    put(out, "Threshold", formula_spell(counted->threshold));
    add_list(out, "Sample with", counted->locate_with, ";");
    add_list(out, "Groups", definition->metric.groups, ";");
    add(out, "PMU", entry->core_type);
    add_names(out, definition);
    metric_free(&metric);
}

void details_collect(const struct catalog *catalog, const struct entry *entry, struct details *out)
{
    struct event event;

    if (entry->definition.kind == KIND_METRIC) {
        collect_metric(catalog, entry, out);
        return;
    }
    resolve_entry(catalog, entry, &event);
    details_collect_event(entry, &event, out);
    event_free(&event);
}

void details_collect_fields(const struct catalog *catalog, const struct entry *entry,
                            struct details *out)
{
    AUTO_FREE(strlist) fields = {0};

    tracepoint_fields(catalog_machine(catalog), entry->definition.name, &fields);
    put(out, "Fields", strlist_join(&fields, ", "));
}

void details_free(struct details *details)
{
    vec_each(detail, details)
        free(detail->text);
    vec_free(details);
}
