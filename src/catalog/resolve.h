/* From the ways of spelling an event to what the kernel takes. */
#ifndef PMTOP_CATALOG_RESOLVE_H
#define PMTOP_CATALOG_RESOLVE_H

#include "catalog/catalog.h"

enum {
    SPEC_LIMIT = 16384 /* bytes in one event or group */
};

/* Splits the argument of -e at the commas outside slashes and braces. A usage error. */
bool resolve_split(const char *list, struct strlist *specs, struct error *err);

/* Adds what one spec stands for: an event for each core type, each match of a wildcard and each
 * member of a group. An event that exists but cannot count is added with its state and reason;
 * an unknown name or bad syntax is a usage error. Metrics are not sought here. */
bool resolve_events(const struct catalog *catalog, const char *spec, struct event_list *events,
                    struct error *err);

/* resolve_events() into two empty lists, the second with an item for each event. */
bool resolve_events_traced(const struct catalog *catalog, const char *spec,
                           struct event_list *events, struct provenance_list *provenances,
                           struct error *err);

/* As resolve_events(), for an identifier of a formula, with its escapes dropped: "cycles:u",
 * "cpu@UOPS_EXECUTED.CORE,cmask=1@", "UNC_ARB_DAT_OCCUPANCY.RD@cmask=1@". `core_type`, or NULL,
 * picks among a hybrid CPU's. False for an unknown name. Quick enough to call for every input of
 * every metric, so it offers no nearest names. */
bool resolve_identifier(const struct catalog *catalog, const char *identifier,
                        const char *core_type, struct event *event, struct error *err);

/* The event of a KIND_EVENT entry. */
void resolve_entry(const struct catalog *catalog, const struct entry *entry, struct event *event);

#endif
