/* libpfm4's events. Only this file calls that library, and never for the quick catalog. */
#ifndef PMTOP_CATALOG_LOAD_HOST_LIBPFM_H
#define PMTOP_CATALOG_LOAD_HOST_LIBPFM_H

#include "catalog/contents.h"
#include "event/modifiers.h"

/* Adds every event and unit mask of the PMUs that it detects; nothing for a described machine.
 * Fails when the library cannot be loaded. */
bool libpfm_load(struct catalog *catalog, struct error *err);

/* The library's reading of one event string. */
struct libpfm_event {
    const char *description; /* the library's own; may be NULL */
    char name[160];          /* "L2_RQSTS.MISS" */
    char terms[112];
    char pmu[64]; /* empty for the core PMUs */
    struct modifiers modifiers;
    bool foreign; /* not known to be for the machine's CPU */
};

/* Encodes "[PMU::]EVENT[:UMASK...][:MODIFIER[=VALUE]...]". Fails where it has the event, but not
 * as written. */
enum resolution libpfm_encode(const struct machine *machine, const char *spec,
                              struct libpfm_event *event, struct error *err);

#endif
