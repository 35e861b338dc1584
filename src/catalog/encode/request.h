/* A request for the events that one name stands for, and each kind of name that can answer it. */
#ifndef PMTOP_CATALOG_ENCODE_REQUEST_H
#define PMTOP_CATALOG_ENCODE_REQUEST_H

#include "catalog/catalog.h"
#include "catalog/encode/encode.h"

struct event_request {
    const struct catalog *catalog;
    const char *name;      /* that the events get */
    const char *core_type; /* the only one wanted, or NULL */
    bool in_formula;
    struct modifiers modifiers;
    struct event_list *events;
    struct provenance_list *provenances; /* or NULL */
    struct error *err;

    /* Set with RESOLVE_UNKNOWN: the part of the spelling that names nothing. */
    char unknown[256];
};

/* Adds one event, with the request's name and modifiers, unless it is for a core type that is not
 * wanted. `record` is NULL for a raw code, and `terms` where the user wrote none. */
enum resolution request_add(struct event_request *request, const struct unit *unit,
                            const struct record *record, const struct terms *terms);

/* Adds the events of a catalog name, with `terms` unless NULL. */
enum resolution request_add_named(struct event_request *request, const char *name,
                                  const struct terms *terms);

/* Adds a raw code for each core PMU. */
enum resolution request_add_raw(struct event_request *request, const struct terms *terms);

/* Reads perf's "r1a8" as the term config=0x1a8. */
bool request_parse_raw(const char *text, struct terms *terms);

/* `name` is a tracepoint or a pattern of them; `suffix` is added to each match's name. */
enum resolution request_resolve_tracepoints(struct event_request *request, const char *name,
                                            const char *suffix);

/* Where tracefs is out of reach, what looks like a tracepoint and is nothing else may be one. */
enum resolution request_assume_tracepoint(struct event_request *request, const char *name);

/* As with tracepoints, for a pattern over the catalog's other events. */
enum resolution request_resolve_pattern(struct event_request *request, const char *pattern,
                                        const char *suffix);

enum resolution request_resolve_libpfm(struct event_request *request, const char *spec);

#endif
