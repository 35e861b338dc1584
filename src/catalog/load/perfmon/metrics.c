#include "catalog/load/perfmon/metrics.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "formula/syntax.h"

struct metric_file {
    const struct perfmon_file *file;
    struct sink *sink;
    struct strmap peers; /* by LegacyName */
    struct arena arena;
};

/* What a threshold needs to know of another metric in the file. */
struct perfmon_peer {
    const char *name;
    bool is_percentage;
};

#define WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_."
#define FIRST_INSTANCE "[0]"

static const char *translate(const char *name)
{
    static const char *const words[][2] = {
        {"HYPERTHREADING_ON", "#SMT_on"},
        {"THREADS_PER_CORE", "( 2 if #SMT_on else 1 )"},
        {"DURATIONTIMEINSECONDS", "duration_time"},
        {"DURATIONTIMEINMILLISECONDS", "( duration_time * 1000 )"},
        {"SYSTEM_TSC_FREQ", "#SYSTEM_TSC_FREQ"},
        {"SOCKET_COUNT", "#num_packages"},
        {"CHAS_PER_SOCKET", "source_count(UNC_CHA_CLOCKTICKS)"},
        {"CORES_PER_SOCKET", "( #num_cores / #num_packages )"},
        {"system.sockets[0].cpus.count * system.socket_count", "#num_cpus_online"},
        {"PERF_METRICS.RETIRING", "topdown\\-retiring"},
        {"PERF_METRICS.BAD_SPECULATION", "topdown\\-bad\\-spec"},
        {"PERF_METRICS.FRONTEND_BOUND", "topdown\\-fe\\-bound"},
        {"PERF_METRICS.BACKEND_BOUND", "topdown\\-be\\-bound"},
        {"PERF_METRICS.HEAVY_OPERATIONS", "topdown\\-heavy\\-ops"},
        {"PERF_METRICS.BRANCH_MISPREDICTS", "topdown\\-br\\-mispredict"},
        {"PERF_METRICS.FETCH_LATENCY", "topdown\\-fetch\\-lat"},
        {"PERF_METRICS.MEMORY_BOUND", "topdown\\-mem\\-bound"},
    };
    return text_look_up(name, words, COUNT_OF(words));
}

/* What the suffixes of an event's name ask for. */
struct qualifiers {
    struct strbuf terms;
    const char *modifier;
    bool one_instance;
};

static void add_term(struct qualifiers *qualifiers, const char *name, uint64_t value)
{
    strbuf_addf(&qualifiers->terms, "%s%s\\=0x%" PRIx64, qualifiers->terms.length ? "\\," : "",
                name, value);
}

static bool read_number(const char *suffix, const char *key, uint64_t *value)
{
    return text_starts_with(suffix, key) && number_parse(suffix + strlen(key), value);
}

static bool read_modifier(const char *letter, struct qualifiers *qualifiers)
{
    const bool is_first = !qualifiers->modifier;
    qualifiers->modifier = letter;
    return is_first;
}

/* False for one that is not known, or that cannot be honoured. */
static bool read_suffix(const char *event, const char *suffix, struct qualifiers *qualifiers)
{
    static const char *const terms[][2] = {
        {"ocr_msr_val=", "offcore_rsp"},
        {"opc=", "filter_opc"},
        {"tid=", "filter_tid"},
        {"eq", "eq"},
        {"c", "cmask"},
        {"e", "edge"},
        {"i", "inv"},
        {"u", "umask"},
    };
    uint64_t value = 0;
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        if (read_number(suffix, terms[i][0], &value)) {
            add_term(qualifiers, terms[i][1], value);
            return true;
        }
    }
    /* The kernel writes the upper half of config1 to a unit's second filter register. */
    if (read_number(suffix, "filter1=", &value) && value <= UINT32_MAX) {
        add_term(qualifiers, "config1", value << 32);
        return true;
    }
    if (text_equal_any_case(suffix, "sup"))
        return read_modifier("k", qualifiers);
    if (text_equal_any_case(suffix, "user"))
        return read_modifier("u", qualifiers);
    if (text_equal(suffix, "retire_latency"))
        return read_modifier("R", qualifiers);
    if (text_equal(suffix, "one_unit")) {
        qualifiers->one_instance = true;
        return true;
    }
    /* Both only say which counter takes the slots, and the kernel picks that one itself. */
    return text_starts_with(event, "TOPDOWN.SLOTS") &&
           (text_equal(suffix, "perf_metrics") || text_equal(suffix, "percore"));
}

/* Like instances of an uncore unit count alike, so their mean stands for the first. */
static const char *one_instance_of(const char *event, struct arena *arena)
{
    return arena_printf(arena, "( %s / source_count(%s) )", event, event);
}

static const char *join_event(const char *name, const struct qualifiers *qualifiers,
                              struct arena *arena)
{
    const char *modifier = qualifiers->modifier ? qualifiers->modifier : "";
    const char *event =
        qualifiers->terms.length
            ? arena_printf(arena, "%s@%s@%s", name, qualifiers->terms.text, modifier)
            : arena_printf(arena, "%s%s%s", name, *modifier ? ":" : "", modifier);
    return qualifiers->one_instance ? one_instance_of(event, arena) : event;
}

/* "UOPS_RETIRED.MS:c1:e1" */
static const char *spell_event(const char *text, struct arena *arena, struct error *err)
{
    AUTO_FREE(strlist) pieces = {0};
    struct qualifiers qualifiers = {0};
    strlist_split(&pieces, text, ":");
    bool ok = pieces.count > 0 && !pieces.items[0][strspn(pieces.items[0], WORD_CHARACTERS)];
    for (size_t i = 1; ok && i < pieces.count; i++)
        ok = read_suffix(pieces.items[0], pieces.items[i], &qualifiers);
    const char *event = NULL;
    if (ok) {
        const char *kernels_name = translate(pieces.items[0]);
        event = join_event(kernels_name ? kernels_name : pieces.items[0], &qualifiers, arena);
    } else {
        error_set(err, "pmtop does not know how to count \"%.100s\"", text);
    }
    strbuf_free(&qualifiers.terms);
    return event;
}

static const char *spell_constant(const char *name, const json_t *metric, struct error *err)
{
    /* The top-down formulas say this where they mean the clock's ticks in the interval. */
    if (text_equal(name, "SYSTEM_TSC_FREQ") &&
        text_equal(json_member_text(metric, "Category"), "TMA"))
        return "( #SYSTEM_TSC_FREQ * duration_time )";
    double number = 0;
    const char *spelling = number_parse_real(name, &number) ? name : translate(name);
    if (!spelling)
        error_set(err, "pmtop does not know the constant \"%.100s\"", name);
    return spelling;
}

static bool read_aliases(const json_t *metric, const char *key, struct strmap *aliases,
                         struct arena *arena, struct error *err)
{
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach(json_member(metric, key), index, item) {
        const char *name = json_member_text(item, "Name");
        const char *alias = json_member_text(item, "Alias");
        if (!name || !alias)
            return error_set(err, "each of its %s needs a Name and an Alias", key);
        const char *spelling = text_equal(key, "Events") ? spell_event(name, arena, err)
                                                         : spell_constant(name, metric, err);
        if (!spelling)
            return false;
        strmap_put(aliases, alias, arena_strdup(arena, spelling));
    }
    return true;
}

static const char *spell_word(const char *word, const struct strmap *aliases)
{
    const char *spelling = strmap_get(aliases, word);
    if (spelling)
        return spelling;
    if (text_equal(word, "#NA"))
        return "NaN";
    if (isdigit((unsigned char)*word) || *word == '.' || formula_is_keyword(word))
        return word;
    return translate(word);
}

static const char *substitute(const char *text, const struct strmap *aliases, struct arena *arena,
                              struct error *err)
{
    AUTO_FREE(strbuf) out = {0};
    bool ok = true;
    while (ok && *text && out.length <= FORMULA_LENGTH_LIMIT) {
        size_t length = *text == '#';
        length += strspn(text + length, WORD_CHARACTERS);
        if (length == 0) {
            strbuf_add_char(&out, *text++);
            continue;
        }
        const char *word = arena_strndup(arena, text, length);
        const char *spelling = spell_word(word, aliases);
        text += length;
        if (!spelling) {
            ok = error_set(err, "its formula uses \"%.100s\", which it does not declare", word);
        } else if (text_starts_with(text, FIRST_INSTANCE)) {
            strbuf_add(&out, one_instance_of(spelling, arena));
            text += strlen(FIRST_INSTANCE);
        } else {
            strbuf_add(&out, spelling);
        }
    }
    if (ok && *text)
        ok = error_set(err, "its formula is longer than %d bytes", FORMULA_LENGTH_LIMIT);
    return ok ? arena_strdup(arena, strbuf_text(&out)) : NULL;
}

static bool is_one_bracket(const char *text)
{
    size_t depth = 0;
    for (const char *at = text; *text == '(' && *at; at++) {
        depth += *at == '(';
        if (*at == ')' && --depth == 0)
            return at[1] == '\0';
    }
    return false;
}

static const char *as_fraction(const char *formula, struct arena *arena)
{
    static const char factor[] = "100 * ";
    if (text_starts_with(formula, factor) && is_one_bracket(formula + strlen(factor))) {
        const char *inner = formula + strlen(factor) + 1;
        return text_trim(arena_strndup(arena, inner, strlen(inner) - 1));
    }
    return arena_printf(arena, "( %s ) / 100", formula);
}

/* Unscaled: a percentage becomes a fraction. The text lives in `arena`. NULL on failure. */
static const char *formula_of(const json_t *metric, bool is_percentage, struct arena *arena,
                              struct error *err)
{
    const char *text = json_member_text(metric, "Formula");
    AUTO_FREE(strmap) aliases = {0};
    const char *formula = NULL;
    if (text_is_empty(text))
        error_set(err, "it has no Formula");
    else if (read_aliases(metric, "Events", &aliases, arena, err) &&
             read_aliases(metric, "Constants", &aliases, arena, err))
        formula = substitute(text, &aliases, arena, err);
    return formula && is_percentage ? as_fraction(formula, arena) : formula;
}

/* This kind compares the scaled values. */
static const char *threshold_over_aliases(const char *text, const json_t *declared,
                                          const struct strmap *peers, struct arena *arena)
{
    AUTO_FREE(strmap) aliases = {0};
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach(declared, index, item) {
        const char *alias = json_member_text(item, "Alias");
        const char *legacy_name = json_member_text(item, "Value");
        const struct perfmon_peer *peer = legacy_name ? strmap_get(peers, legacy_name) : NULL;
        if (alias && peer)
            strmap_put(&aliases, alias,
                       arena_printf(arena, "%s%s%s", peer->is_percentage ? "( 100 * " : "",
                                    peer->name, peer->is_percentage ? " )" : ""));
    }
    struct error ignored;
    return substitute(text, &aliases, arena, &ignored);
}

/* This kind spells out the LegacyNames, and its limits are fractions. */
static const char *threshold_over_names(const char *text, const struct strmap *peers,
                                        struct arena *arena)
{
    AUTO_FREE(strbuf) out = {0};
    bool ok = true;
    for (const char *name = NULL; ok && (name = strstr(text, "metric_"));) {
        size_t length = strspn(name, WORD_CHARACTERS);
        length += text_starts_with(name + length, "(%)") ? strlen("(%)") : 0;
        const struct perfmon_peer *peer = strmap_get(peers, arena_strndup(arena, name, length));
        ok = peer != NULL;
        strbuf_add_bytes(&out, text, (size_t)(name - text));
        strbuf_add(&out, peer ? peer->name : "");
        text = name + length;
    }
    strbuf_add(&out, text);
    return ok ? arena_strdup(arena, out.text) : NULL;
}

/* Over unscaled values. `peers` is by LegacyName. NULL when the metric has no threshold, or one
 * that names a metric which the file lacks. */
static const char *threshold_of(const json_t *metric, const struct strmap *peers,
                                struct arena *arena)
{
    const json_t *threshold = json_member(metric, "Threshold");
    const char *text = json_member_text(threshold, "Formula");
    if (text_is_empty(text))
        return NULL;
    if (strstr(text, "metric_"))
        return threshold_over_names(text, peers, arena);
    return threshold_over_aliases(text, json_member(threshold, "ThresholdMetrics"), peers, arena);
}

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
    return definition->metric.parent ||
           text_index(definition->name, roots, COUNT_OF(roots)) < COUNT_OF(roots);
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
        .metric.formula = formula_of(object, is_percentage, arena, &err),
        .metric.threshold = threshold_of(object, &metrics->peers, arena),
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
