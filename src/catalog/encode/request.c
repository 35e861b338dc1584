#include "catalog/encode/request.h"

#include <fnmatch.h>

#include "base/number.h"
#include "base/text.h"
#include "catalog/load/host/kernel.h"
#include "catalog/load/host/libpfm.h"
#include "catalog/load/host/tracepoints.h"

static void trace(const struct parsed_event *parsed, struct provenance *provenance)
{
    /* A record that was made up for one request has no unit of the catalog's. */
    provenance->entry = parsed->record->unit ? &parsed->record->entry : NULL;
    provenance->source = parsed->record->entry.definition.source;
    text_copy(provenance->pmu, sizeof provenance->pmu, parsed->unit->name);
}

enum resolution request_add(struct event_request *request, const struct unit *unit,
                            const struct record *record, const struct terms *terms)
{
    static const struct record raw = {.entry.definition.source = SOURCE_USER, .origin = ORIGIN_RAW};
    const struct parsed_event parsed = {unit, record ? record : &raw, terms, request->modifiers};

    if (request->core_type && unit->core_type && !text_equal(request->core_type, unit->core_type))
        return RESOLVE_UNKNOWN;
    if (!encode_check_terms(&parsed, request->err))
        return RESOLVE_FAILED;

    struct event *event = vec_add(request->events);

    encode_event(request->catalog, &parsed, event);
    event->name = mem_strdup(request->name);
    if (request->provenances)
        trace(&parsed, vec_add(request->provenances));
    return RESOLVE_DONE;
}

/* request_add() under another name, which it frees. */
static enum resolution add_as(struct event_request request, char *name, const struct record *record,
                              const struct terms *terms)
{
    request.name = name;

    const enum resolution result = request_add(&request, record->unit, record, terms);

    free(name);
    return result;
}

/* Several attempts are done when one is, and failed when one has. */
static enum resolution combine(enum resolution so_far, enum resolution next)
{
    return so_far == RESOLVE_FAILED || next == RESOLVE_UNKNOWN ? so_far : next;
}

enum resolution request_add_named(struct event_request *request, const char *name,
                                  const struct terms *terms)
{
    const struct catalog *catalog = request->catalog;
    struct entry_list found = {0};
    const char *spelling = catalog_find_events(catalog, name, &found);
    enum resolution result = RESOLVE_UNKNOWN;
    size_t first = request->events->count;

    vec_each(entry, &found) {
        /* A name that several units have gives a row for each, and those must differ. */
        char *label = found.count > 1 && !(*entry)->core_type && !request->in_formula
                          ? mem_printf("%s/%s/", (*entry)->pmu, request->name)
                          : mem_strdup(request->name);

        result = combine(result, add_as(*request, label, record_of(*entry), terms));
    }
    /* An imported name might match in exactly this case. */
    for (size_t i = first; i < request->events->count; i++)
        request->events->items[i].provisional |=
            catalog->any_imported && !text_equal(spelling, name);
    vec_free(&found);
    return result;
}

bool request_parse_raw(const char *text, struct terms *terms)
{
    struct term term = {.name = "config"};

    if (text[0] != 'r' || terms->count == TERM_LIMIT || strpbrk(text, " \t") ||
        !number_parse_hex(text + 1, &term.value))
        return false;
    terms->items[terms->count++] = term;
    return true;
}

enum resolution request_add_raw(struct event_request *request, const struct terms *terms)
{
    const struct catalog *catalog = request->catalog;
    /* A code in another CPU's formula is that CPU's. */
    bool of_tables = request->in_formula && catalog->model.foreign;
    enum resolution result = RESOLVE_UNKNOWN;

    vec_each(unit, of_tables ? &catalog->table_cores : &catalog->machine_cores)
        result = combine(result, request_add(request, *unit, NULL, terms));
    return result;
}

static enum resolution add_tracepoint(struct event_request *request, const char *name)
{
    static const struct unit unit = {.name = "tracepoint", .class = PMU_TRACEPOINT};
    AUTO_FREE(strlist) uprobes = {0};

    tracepoints_list_uprobes(request->catalog->machine, &uprobes);

    const struct record record = {
        .entry.definition = tracepoint_define(request->catalog, name),
        .origin = ORIGIN_TRACEFS,
        .kernel_only = tracepoint_is_kernel_only(name, &uprobes),
    };

    return request_add(request, &unit, &record, NULL);
}

static enum resolution add_matching_tracepoints(struct event_request *request, const char *pattern,
                                                const char *suffix)
{
    struct event_request match = *request;
    AUTO_FREE(strlist) names = {0};
    enum resolution result = RESOLVE_UNKNOWN;

    tracepoints_list(request->catalog, &names);
    strlist_sort(&names);
    vec_each(name, &names) {
        if (fnmatch(pattern, *name, FNM_CASEFOLD) == 0) {
            char *label = mem_printf("%s%s", *name, suffix);

            match.name = label;
            result = combine(result, add_tracepoint(&match, *name));
            free(label);
        }
    }
    return result;
}

enum resolution request_resolve_tracepoints(struct event_request *request, const char *name,
                                            const char *suffix)
{
    const struct catalog *catalog = request->catalog;
    bool readable = catalog->machine->permission.tracefs == TRACEFS_READABLE;
    uint64_t id;

    if (!tracepoint_is_name(name, !request->in_formula))
        return RESOLVE_UNKNOWN;
    if (strpbrk(name, "*?[")) {
        enum resolution result = add_matching_tracepoints(request, name, suffix);

        if (result != RESOLVE_UNKNOWN || readable)
            return result;
    }
    if (readable ? tracepoint_id(catalog->machine, name, &id)
                 : kernel_description(catalog, name) != NULL)
        return add_tracepoint(request, name);
    return RESOLVE_UNKNOWN;
}

enum resolution request_assume_tracepoint(struct event_request *request, const char *name)
{
    const struct catalog *catalog = request->catalog;

    /* Subsystems are in lower case, unlike the vendors' events that libpfm4 writes with colons. */
    if (catalog->depth == CATALOG_QUICK || !tracepoint_is_name(name, !request->in_formula) ||
        catalog->machine->permission.tracefs == TRACEFS_READABLE ||
        strcspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") < strcspn(name, ":"))
        return RESOLVE_UNKNOWN;
    return add_tracepoint(request, name);
}

enum resolution request_resolve_pattern(struct event_request *request, const char *pattern,
                                        const char *suffix)
{
    enum resolution result = RESOLVE_UNKNOWN;

    if (request->catalog->depth == CATALOG_QUICK || request->in_formula || !strpbrk(pattern, "*?["))
        return result;
    vec_each(entry, &request->catalog->entries) {
        const struct definition *definition = &(*entry)->definition;
        const struct record *record = record_of(*entry);

        if (definition->kind == KIND_EVENT && !definition->deprecated &&
            record->origin != ORIGIN_TRACEFS &&
            fnmatch(pattern, definition->name, FNM_CASEFOLD) == 0)
            result = combine(result, add_as(*request, mem_printf("%s%s", definition->name, suffix),
                                            record, NULL));
    }
    return result;
}

static enum resolution add_libpfm_event(struct event_request *request,
                                        const struct libpfm_event *event)
{
    const struct catalog *catalog = request->catalog;
    const struct record record = {
        .entry.definition = {.source = SOURCE_LIBPFM4,
                             .name = event->name,
                             .description = event->description,
                             .event.terms = event->terms[0] ? event->terms : NULL},
        .origin = ORIGIN_LIBPFM,
    };
    struct unit unit = {
        .name = event->pmu[0] ? event->pmu : catalog->machine_cores.items[0]->name,
        .foreign = event->foreign,
    };
    /* Another CPU's code is shown whole, as its fields may lie elsewhere. */
    const struct model unknown = {.arch = ARCH_OTHER, .foreign = true};

    if (event->foreign && !event->pmu[0])
        unit.name = "cpu";
    unit_match(&unit, catalog->machine, event->foreign ? &unknown : &catalog->model);
    if (event->foreign)
        unit.layout = (struct term_layout){0};
    request->modifiers.user |= event->modifiers.user;
    request->modifiers.kernel |= event->modifiers.kernel;

    enum resolution result = request_add(request, &unit, &record, NULL);

    unit_free(&unit);
    return result;
}

/* Of what the library encodes, only the code and a choice of user or kernel mode are taken. */
static bool check_libpfm_modifiers(const char *spec, const struct libpfm_event *event,
                                   struct error *err)
{
    static const char *const dropped[] = {"mg", "mh", "g", "h"};
    const bool has_mode = event->modifiers.user || event->modifiers.kernel;
    AUTO_FREE(strlist) pieces = {0};
    bool ok = true;

    strlist_split(&pieces, spec, ":");
    for (size_t i = 1; ok && i < pieces.count; i++) {
        char *value = pieces.items[i];
        char *name = strsep(&value, "=");

        /* Without a value, a word in capitals is a unit mask. */
        if (value)
            text_lower(name);
        ok = has_mode || !text_equal(value, "0") ||
             (!text_equal(name, "u") && !text_equal(name, "k"));
        for (size_t k = 0; k < COUNT_OF(dropped); k++)
            ok = ok && !text_equal(name, dropped[k]);
        if (!ok)
            error_usage(
                err,
                "pmtop cannot honour libpfm4's modifier '%s' here; leave it out, or end the "
                "event with one of perf's, such as :u, :k, :G or :H",
                name);
    }
    return ok;
}

enum resolution request_resolve_libpfm(struct event_request *request, const char *spec)
{
    struct libpfm_event event;

    if (request->catalog->depth == CATALOG_QUICK || !strchr(spec, ':'))
        return RESOLVE_UNKNOWN;

    const enum resolution result =
        libpfm_encode(request->catalog->machine, spec, &event, request->err);

    if (result != RESOLVE_DONE)
        return result;
    return check_libpfm_modifiers(spec, &event, request->err) ? add_libpfm_event(request, &event)
                                                              : RESOLVE_FAILED;
}
