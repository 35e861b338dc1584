/* The kernel's tracepoints, named "subsystem:event". */
#ifndef PMTOP_CATALOG_SOURCES_TRACEPOINTS_H
#define PMTOP_CATALOG_SOURCES_TRACEPOINTS_H

#include "catalog/internal.h"

void tracepoints_load(struct catalog *catalog);

/* Adds those of tracefs; where that is out of reach, the well-known ones. */
void tracepoints_list(const struct catalog *catalog, struct strlist *names);

/* Whether the name has the form of a tracepoint's, or with `wildcards` of a pattern for them. */
bool tracepoint_is_name(const char *name, bool wildcards);

/* False when tracefs lacks it or is out of reach. */
bool tracepoint_id(const struct machine *machine, const char *name, uint64_t *id);

/* A definition without a topic, whose strings are `name` and the catalog's. */
struct definition tracepoint_define(const struct catalog *catalog, const char *name);

#endif
