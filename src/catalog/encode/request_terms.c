#include "catalog/encode/request_terms.h"

#include "base/files/file.h"
#include "base/number.h"
#include "base/text.h"
#include "catalog/load/host/kernel.h"

/* The text between the slashes, taken apart. */
struct body {
    struct terms terms;
    struct strlist pieces; /* which the strings below point into */
    const char *event;     /* the bare word that is no term of the PMU */
    const char *label;     /* name= */
    const char *core_type; /* cpu= */
    bool per_core;         /* percore */
};

static void split_pieces(const char *text, size_t length, struct strlist *pieces)
{
    AUTO_FREE(strbuf) piece = {0};
    bool quoted = false;

    for (size_t i = 0; i <= length; i++) {
        if (i == length || (text[i] == ',' && !quoted)) {
            strlist_split(pieces, piece.text, "");
            strbuf_truncate(&piece, 0);
        } else if (text[i] == '\'') {
            quoted = !quoted;
        } else {
            strbuf_add_char(&piece, text[i]);
        }
    }
}

static const char *value_of(const char *piece, const char *name)
{
    size_t length = strlen(name);

    return strncmp(piece, name, length) == 0 && piece[length] == '=' ? piece + length + 1 : NULL;
}

static bool is_core_type(const struct catalog *catalog, const char *name)
{
    const struct unit_list *const lists[] = {&catalog->machine_cores, &catalog->table_cores};

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each(unit, lists[i])
            if (text_equal((*unit)->core_type, name))
                return true;
    return false;
}

/* Where all cores are alike, their PMU's name takes all CPUs, as no term at all does. */
static bool read_core_type(struct event_request *request, struct body *body, const char *name)
{
    const struct catalog *catalog = request->catalog;

    if (is_core_type(catalog, name)) {
        request->core_type = body->core_type = name;
        return true;
    }
    return text_equal(name, catalog->machine_cores.items[0]->name) ||
           (text_equal(name, "cpu_core") && catalog_has_one_core_type(catalog)) ||
           error_usage(request->err,
                       "cpu= takes the name of one of this CPU's core PMUs; choose CPUs with -C");
}

static bool read_per_core(struct body *body, const char *text, struct error *err)
{
    uint64_t value = 1;

    if (text && (!number_parse(text, &value) || value > 1))
        return error_usage(err, "percore= takes 0 or 1");
    body->per_core = value;
    return true;
}

static bool read_piece(struct event_request *request, struct body *body, const char *piece,
                       const struct term_layout *layout)
{
    uint64_t period;

    if (value_of(piece, "name")) {
        if (body->label)
            return error_usage(request->err, "name= is given twice");
        body->label = value_of(piece, "name");
        return *body->label || error_usage(request->err, "name= needs a name");
    }
    if (value_of(piece, "cpu"))
        return body->core_type ? error_usage(request->err, "cpu= is given twice")
                               : read_core_type(request, body, value_of(piece, "cpu"));
    if (value_of(piece, "percore") || text_equal(piece, "percore"))
        return read_per_core(body, value_of(piece, "percore"), request->err);
    /* perf stat takes it too, as its own listings have it. A count is the same at any period. */
    if (value_of(piece, "period"))
        return number_parse(value_of(piece, "period"), &period) ||
               error_usage(request->err, "period= takes a number");
    if (value_of(piece, "freq"))
        return error_usage(request->err, "freq= is for sampling, and pmtop counts; leave it out");
    if (value_of(piece, "metric-id"))
        return error_usage(request->err,
                           "metric-id= serves perf's own metrics; leave it out, or write name=");
    if (layout && !body->event && !strchr(piece, '=') && !terms_field(layout, piece)) {
        if (names_find(request->catalog, piece) || !request_parse_raw(piece, &body->terms))
            body->event = piece;
        return true;
    }
    if (!terms_add(&body->terms, piece, strlen(piece), request->err))
        return false;
    return !body->terms.items[body->terms.count - 1].wanted ||
           error_usage(request->err, "put a number in place of the ? of '%s'", piece);
}

/* With a layout, a bare word that is none of its fields names an event. */
static bool read_body(struct event_request *request, struct body *body,
                      const struct term_layout *layout)
{
    vec_each(piece, &body->pieces)
        if (!read_piece(request, body, *piece, layout))
            return false;
    if (body->label)
        request->name = body->label;
    return true;
}

static bool shares_instance(const struct unit *a, const struct unit *b)
{
    vec_each(first, &a->instances)
        vec_each(second, &b->instances)
            if (*first == *second)
                return true;
    return false;
}

static bool is_any_core(const struct unit *wanted)
{
    return text_equal(wanted->name, "cpu");
}

static bool serves(const struct unit *wanted, const struct unit *unit)
{
    if (is_any_core(wanted))
        return unit->class == PMU_CORE;
    if (wanted->instances.count > 0 && !unit->foreign)
        return shares_instance(wanted, unit);
    /* Without the PMU there is no telling which core PMU a table's unnamed one is. */
    return unit_name_covers(wanted->name, unit->name) ||
           unit_name_covers(unit->name, wanted->name) ||
           (wanted->class == PMU_CORE && text_equal(unit->name, "cpu"));
}

static enum resolution add_event_of(struct event_request *request, const struct unit *wanted,
                                    const struct body *body, bool exact_case)
{
    enum resolution result = RESOLVE_UNKNOWN;
    const struct unit *done = NULL;

    for (const struct name_link *link = names_find(request->catalog, body->event);
         link && result != RESOLVE_FAILED; link = link->next) {
        const struct record *record = link->record;
        const struct unit *unit = record->unit;

        if (record->entry.definition.kind != KIND_EVENT || !serves(wanted, unit) ||
            (exact_case && !text_equal(link->spelling, body->event)) ||
            (done && (!unit->core_type || unit == done || unit->foreign != done->foreign)))
            continue;
        if (unit->class == PMU_UNCORE && !unit->foreign && wanted->instances.count > 0 &&
            wanted->instances.count < unit->instances.count)
            unit = wanted;

        enum resolution added = request_add(request, unit, record, &body->terms);

        if (added != RESOLVE_UNKNOWN) {
            result = added;
            done = record->unit;
        }
    }
    return result;
}

/* PMUs that a user may rightly name on a machine that lacks them. */
static bool is_well_known(const struct catalog *catalog, const char *name)
{
    static const char *const prefixes[] = {"cpu_", "cpum_",   "pai_",    "armv",
                                           "arm_", "uncore_", "cstate_", "amd_",
                                           "ibs_", "power_",  "nvidia_"};
    static const char *const names[] = {"cpu", "msr", "power", "software", "tracepoint"};

    if ((text_starts_with_any(name, prefixes, COUNT_OF(prefixes)) && !names_find(catalog, name)) ||
        text_index(name, names, COUNT_OF(names)) < COUNT_OF(names))
        return true;
    return vec_any(unit, &catalog->units, unit_name_covers((*unit)->name, name));
}

/* An absent PMU's list of events is absent with it, so the name may well be right. */
static enum resolution add_absent(struct event_request *request, const struct unit *unit,
                                  const struct body *body)
{
    const struct machine *machine = request->catalog->machine;
    /* One command line serves all models of a hybrid CPU, those without efficiency cores too. */
    const bool lacks_core_type =
        text_equal(unit->name, "cpu_atom") && machine_find_pmu(machine, "cpu_core");
    const char *key = PATH_OF("%s/%s", unit->class == PMU_CORE ? "cpu" : unit->name, body->event);
    const char *description = kernel_description(request->catalog, key);
    const struct record record = {
        .entry.definition = {.name = request->name, .description = description},
        .origin = ORIGIN_SYSFS,
    };
    bool plausible = description || (unit->class != PMU_CORE && unit->class != PMU_SOFTWARE &&
                                     request->catalog->depth == CATALOG_FULL);

    if (unit->class == PMU_CORE && machine->core_pmu_count > 0)
        plausible = lacks_core_type;
    if (unit->instances.count > 0 || !plausible)
        return RESOLVE_UNKNOWN;
    return request_add(request, unit, &record, NULL);
}

static enum resolution resolve_on_unit(struct event_request *request, const struct unit *unit,
                                       struct body *body)
{
    const struct catalog *catalog = request->catalog;
    const struct unit *core = catalog->table_cores.items[0];

    if (!read_body(request, body, is_any_core(unit) ? &core->layout : &unit->layout))
        return RESOLVE_FAILED;
    if (!body->event && body->terms.count == 0) {
        error_usage(request->err, "put an event or terms between the slashes, as in %s/event=0x3c/",
                    unit->name);
        return RESOLVE_FAILED;
    }
    if (!body->event && is_any_core(unit))
        return request_add_raw(request, &body->terms);
    if (!body->event)
        return request_add(request, unit, NULL, &body->terms);

    enum resolution result = add_event_of(request, unit, body, true);

    if (result == RESOLVE_UNKNOWN)
        result = add_event_of(request, unit, body, false);
    if (result == RESOLVE_UNKNOWN)
        result = add_absent(request, unit, body);
    return result;
}

static enum resolution refuse_pmu(struct event_request *request, const char *name)
{
    AUTO_FREE(strlist) stems = {0};

    vec_each(pmu, &request->catalog->machine->pmus)
        if (!strlist_has(&stems, pmu->stem))
            strlist_add(&stems, pmu->stem);

    char *known = strlist_join(&stems, ", ");

    error_usage(request->err, "'%.80s' is neither a PMU nor an event; this machine's PMUs are: %s",
                name, stems.count > 0 ? known : "none");
    free(known);
    return RESOLVE_FAILED;
}

/* The catalog's own unit for a core PMU knows which events sysfs lists. */
static const struct unit *as_known(const struct catalog *catalog, const struct unit *unit)
{
    vec_each(core, &catalog->machine_cores)
        if (!unit->foreign && text_equal((*core)->name, unit->name))
            return *core;
    return unit;
}

static enum resolution resolve_head(struct event_request *request, const char *head,
                                    struct body *body)
{
    const struct catalog *catalog = request->catalog;
    struct unit unit = {.name = head, .foreign = request->in_formula && catalog->model.foreign};
    enum resolution result = RESOLVE_FAILED;

    /* Of another CPU's formula, only the terms need that CPU; msr/tsc/ is this machine's. */
    if (machine_find_pmu(catalog->machine, head) && !text_starts_with(head, "cpu"))
        unit.foreign = false;
    if (text_equal(head, "cpu_core") && catalog_has_one_core_type(catalog))
        unit.name = machine_core_pmu(catalog->machine, 0)->name;
    unit_match(&unit, catalog->machine, &catalog->model);
    if (unit.instances.count > 0 || is_well_known(catalog, head))
        result = resolve_on_unit(request, as_known(catalog, &unit), body);
    else if (read_body(request, body, NULL))
        result = request_add_named(request, head, &body->terms);
    if (result == RESOLVE_UNKNOWN && !body->event && !body->core_type && !request->in_formula)
        result = refuse_pmu(request, head);
    unit_free(&unit);
    return result;
}

/* The terms that set no bits. */
static void apply_body(const struct event_request *request, const struct body *body,
                       struct event *event)
{
    event->per_core = body->per_core;
    if (!body->core_type || event->core_type)
        return;
    /* Such an event counts on every CPU. A metric then takes only those of its core events. */
    if (request->in_formula)
        event->core_type = mem_strdup(body->core_type);
    else if (event->state == STATE_AVAILABLE)
        event_refuse(event, STATE_UNSUPPORTED,
                     "outside a formula, cpu= serves only core events; choose CPUs with -C");
}

enum resolution request_resolve_terms(struct event_request *request, const char *spec)
{
    const char *open = strchr(spec, '/');
    const char *close = strrchr(spec, '/');
    const char *name = request->name;
    const char *core_type = request->core_type;
    size_t first = request->events->count;
    struct body body = {0};

    if (open == close || open == spec) {
        error_usage(request->err, "write a PMU's event as PMU/TERMS/, with both slashes");
        return RESOLVE_FAILED;
    }
    if (!modifiers_parse(&request->modifiers, close + 1, request->err))
        return RESOLVE_FAILED;

    char *head = mem_strndup(spec, (size_t)(open - spec));

    split_pieces(open + 1, (size_t)(close - open - 1), &body.pieces);

    enum resolution result = resolve_head(request, head, &body);

    for (size_t i = first; i < request->events->count; i++)
        apply_body(request, &body, &request->events->items[i]);
    if (body.event && text_starts_with(head, "cpu"))
        text_copy(request->unknown, sizeof request->unknown, body.event);
    if (result == RESOLVE_UNKNOWN && body.core_type && is_core_type(request->catalog, head) &&
        !text_equal(head, body.core_type)) {
        error_usage(request->err, "%s cannot count on the CPUs of %s; leave out cpu=", head,
                    body.core_type);
        result = RESOLVE_FAILED;
    }
    request->name = name;
    request->core_type = core_type;
    strlist_free(&body.pieces);
    free(head);
    return result;
}
