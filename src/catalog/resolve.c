#include "catalog/resolve.h"

#include "base/text.h"
#include "catalog/encode/breakpoint.h"
#include "catalog/encode/request.h"
#include "catalog/encode/request_terms.h"

/* Where the reading of a list stands. */
struct nesting {
    bool in_slashes, in_quotes, in_braces;
};

static bool follow(struct nesting *nesting, char character, struct error *err)
{
    if (character == '\'' && nesting->in_slashes)
        nesting->in_quotes = !nesting->in_quotes;
    if (character == '/' && !nesting->in_quotes)
        nesting->in_slashes = !nesting->in_slashes;
    if (nesting->in_slashes || (character != '{' && character != '}'))
        return true;
    if (nesting->in_braces == (character == '{'))
        return error_usage(err, nesting->in_braces ? "a group cannot hold another group"
                                                   : "a } has no { before it");
    nesting->in_braces = character == '{';
    return true;
}

static bool split(const char *list, struct strlist *specs, struct error *err)
{
    struct nesting nesting = {0};
    const char *start = list;
    bool in_breakpoint = false;
    size_t first = specs->count;

    for (const char *at = list; at == list || at[-1]; at++) {
        if (at == list || at[-1] == ',' || at[-1] == '{')
            in_breakpoint = breakpoint_is_spec(at);
        /* The slash before a breakpoint's length has no partner. */
        if (!(in_breakpoint && *at == '/') && !follow(&nesting, *at, err))
            return false;
        if (*at == '\0' || (*at == ',' && !nesting.in_slashes && !nesting.in_braces)) {
            char *spec = mem_strndup(start, (size_t)(at - start));

            strlist_split(specs, spec, "");
            free(spec);
            start = at + 1;
        }
    }
    if (nesting.in_slashes)
        return error_usage(err, "a closing / is missing, as in cpu/event=0x3c/");
    if (nesting.in_braces)
        return error_usage(err, "a closing } is missing");
    return specs->count > first || error_usage(err, "no event is named");
}

bool resolve_split(const char *list, struct strlist *specs, struct error *err)
{
    return split(list, specs, err) || error_prefix(err, "'%.120s'", list);
}

/* libpfm4's EVENT:UMASK is the catalog's EVENT.UMASK, and its perf:: events are the kernel's. */
static enum resolution resolve_libpfm_name(struct event_request *request, const char *name)
{
    if (text_starts_with(name, "perf::"))
        return request_add_named(request, name + strlen("perf::"), NULL);
    if (!strchr(name, ':'))
        return RESOLVE_UNKNOWN;

    char *dotted = mem_strdup(name);

    *strchr(dotted, ':') = '.';

    enum resolution result = request_add_named(request, dotted, NULL);

    free(dotted);
    return result;
}

/* `name` has no modifiers; `suffix` holds them as written. */
static enum resolution resolve_name(struct event_request *request, const char *name,
                                    const char *suffix)
{
    struct terms raw;
    enum resolution result = request_add_named(request, name, NULL);

    raw.count = 0;
    if (result == RESOLVE_UNKNOWN && request_parse_raw(name, &raw))
        result = request_add_raw(request, &raw);
    if (result == RESOLVE_UNKNOWN)
        result = request_resolve_tracepoints(request, name, suffix);
    if (result == RESOLVE_UNKNOWN)
        result = resolve_libpfm_name(request, name);
    if (result == RESOLVE_UNKNOWN)
        result = request_resolve_pattern(request, name, suffix);
    return result;
}

/* What follows an event's name can only have been meant as modifiers. */
static enum resolution refuse_suffix(struct event_request *request, const char *spec)
{
    const char *colon = strrchr(spec, ':');
    struct entry_list found = {0};
    struct terms raw = {0};

    if (!colon)
        return RESOLVE_UNKNOWN;

    char *name = mem_strndup(spec, (size_t)(colon - spec));
    bool known =
        catalog_find_events(request->catalog, name, &found) || request_parse_raw(name, &raw);

    free(name);
    vec_free(&found);
    return known && !modifiers_parse(&request->modifiers, colon + 1, request->err)
               ? RESOLVE_FAILED
               : RESOLVE_UNKNOWN;
}

static enum resolution resolve_modified(struct event_request *request, const char *spec,
                                        const char *name)
{
    const char *suffix = spec + strlen(name);

    /* After a unit mask, "e" is libpfm4's edge detection. */
    if (strchr(name, ':') && strstr(suffix, ":e") &&
        request_resolve_libpfm(request, spec) == RESOLVE_DONE)
        return RESOLVE_DONE;
    if (!modifiers_parse(&request->modifiers, suffix, request->err))
        return RESOLVE_FAILED;

    enum resolution result = resolve_name(request, name, suffix);

    if (result == RESOLVE_UNKNOWN)
        result = request_resolve_libpfm(request, name);
    if (result == RESOLVE_UNKNOWN)
        result = refuse_suffix(request, name);
    if (result == RESOLVE_UNKNOWN)
        result = request_assume_tracepoint(request, name);
    return result;
}

static enum resolution resolve_plain(struct event_request *request, const char *spec)
{
    char *name = mem_strndup(spec, modifiers_offset(spec));
    enum resolution result = RESOLVE_UNKNOWN;

    /* A unit mask or a tracepoint may be spelt with the modifiers' letters. */
    if (spec[strlen(name)] && !names_find(request->catalog, name)) {
        result = resolve_name(request, spec, "");
        if (result == RESOLVE_UNKNOWN && !strchr(name, ':'))
            result = request_resolve_libpfm(request, spec);
    }
    if (result == RESOLVE_UNKNOWN)
        result = resolve_modified(request, spec, name);
    text_copy(request->unknown, sizeof request->unknown, name);
    free(name);
    return result;
}

static enum resolution resolve_one(struct event_request *request, const char *spec)
{
    text_copy(request->unknown, sizeof request->unknown, spec);
    if (breakpoint_is_spec(spec))
        return breakpoint_resolve(request, spec);
    return strchr(spec, '/') ? request_resolve_terms(request, spec) : resolve_plain(request, spec);
}

static bool refuse_unknown(const struct event_request *request)
{
    const struct name_link *link = names_find(request->catalog, request->unknown);

    if (link && link->record->entry.definition.kind == KIND_METRIC)
        return error_usage(request->err,
                           "'%s' is a metric: it takes no modifiers and cannot be in a group",
                           request->unknown);
    if (link && !text_equal(request->name, request->unknown))
        return error_usage(
            request->err,
            "'%.120s': that PMU has no event '%s'; `pmtop describe %s` shows whose it is",
            request->name, request->unknown, request->unknown);
    return catalog_unknown_name(request->catalog, "event", request->unknown, request->err);
}

/* `pattern` holds all but what belongs to one spec. */
static bool resolve_event(const struct event_request *pattern, const char *spec)
{
    struct event_request request = *pattern;

    request.name = spec;

    const enum resolution result = resolve_one(&request, spec);

    if (result == RESOLVE_UNKNOWN)
        return refuse_unknown(&request);
    return result == RESOLVE_DONE || error_prefix(request.err, "'%.120s'", spec);
}

static unsigned unused_group(const struct event_list *events)
{
    unsigned highest = 0;

    vec_each(event, events)
        if (event->group > highest)
            highest = event->group;
    return highest + 1;
}

/* Each member takes the group's modifiers besides its own. */
static bool resolve_members(const struct event_request *pattern, const struct strlist *members,
                            const char *modifiers)
{
    struct event_list *events = pattern->events;
    unsigned group = unused_group(events);
    size_t first = events->count;
    bool done = true;

    for (size_t i = 0; done && i < members->count; i++) {
        const char *member = members->items[i];
        const char *joint = *modifiers && !text_ends_with(member, "/") ? ":" : "";
        char *spec = mem_printf("%s%s%s", member, joint, modifiers);

        done = resolve_event(pattern, spec);
        free(spec);
    }
    for (size_t i = first; i < events->count; i++)
        events->items[i].group = group;
    return done;
}

static bool resolve_group(const struct event_request *pattern, const char *spec)
{
    struct error *err = pattern->err;
    const char *open = strchr(spec, '{'); /* perf lets a group have a name before it */
    const char *close = strrchr(spec, '}');
    struct modifiers checked = {0};
    AUTO_FREE(strlist) members = {0};

    if (!close || close < open || (close[1] && close[1] != ':'))
        return error_usage(err, "'%.120s': write a group as {a,b} or {a,b}:u", spec);

    const char *modifiers = close + 1 + (close[1] == ':');
    char *inside = mem_strndup(open + 1, (size_t)(close - open - 1));
    bool done = (modifiers_parse(&checked, modifiers, err) && split(inside, &members, err)) ||
                error_prefix(err, "'%.120s'", spec);

    done = done && resolve_members(pattern, &members, modifiers);
    free(inside);
    return done;
}

bool resolve_events_traced(const struct catalog *catalog, const char *spec,
                           struct event_list *events, struct provenance_list *provenances,
                           struct error *err)
{
    const struct event_request pattern = {
        .catalog = catalog,
        .events = events,
        .provenances = provenances,
        .err = err,
    };
    size_t first = events->count;
    bool is_group = spec[strcspn(spec, "{/")] == '{';

    if (strlen(spec) > SPEC_LIMIT)
        return error_usage(err, "'%.40s...' is longer than the limit of %d bytes", spec,
                           SPEC_LIMIT);
    if (is_group ? resolve_group(&pattern, spec) : resolve_event(&pattern, spec))
        return true;
    while (events->count > first)
        event_free(&events->items[--events->count]);
    return false;
}

bool resolve_events(const struct catalog *catalog, const char *spec, struct event_list *events,
                    struct error *err)
{
    return resolve_events_traced(catalog, spec, events, NULL, err);
}

bool resolve_identifier(const struct catalog *catalog, const char *identifier,
                        const char *core_type, struct event *event, struct error *err)
{
    AUTO_FREE(event_list) events = {0};
    char *spec = mem_strdup(identifier);
    struct event_request request = {
        .catalog = catalog,
        .name = identifier,
        .in_formula = true,
        .events = &events,
        .err = err,
    };

    /* A name with an @ of its own stays whole. */
    if (!names_find(catalog, spec))
        for (char *at = strchr(spec, '@'); at; at = strchr(at, '@'))
            *at = '/';
    /* A formula that names a core type means that one. */
    if (!strchr(spec, '/') || !text_starts_with(spec, "cpu_"))
        request.core_type = core_type;

    enum resolution result = resolve_one(&request, spec);

    if (result == RESOLVE_DONE) {
        *event = events.items[0];
        vec_remove(&events, 0);
    } else if (result == RESOLVE_UNKNOWN) {
        error_usage(err, "unknown event '%.120s'", identifier);
    }
    free(spec);
    return result == RESOLVE_DONE;
}

void resolve_entry(const struct catalog *catalog, const struct entry *entry, struct event *event)
{
    const struct parsed_event parsed = {.unit = record_of(entry)->unit, .record = record_of(entry)};

    encode_event(catalog, &parsed, event);
    event->name = mem_strdup(entry->definition.name);
}
