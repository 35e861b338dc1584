/* One catalog of events and metrics from every source. Once loaded it does not change, and may be
 * handed to another thread. */
#ifndef PMTOP_CATALOG_CATALOG_H
#define PMTOP_CATALOG_CATALOG_H

#include "catalog/entry.h"
#include "catalog/model.h"
#include "event/event.h"
#include "machine/machine.h"

struct catalog;

void catalog_free(struct catalog *catalog);

const struct machine *catalog_machine(const struct catalog *catalog);
const struct model *catalog_model(const struct catalog *catalog);
bool catalog_is_quick(const struct catalog *catalog);

/* A line for each source in use. */
const struct strlist *catalog_sources(const struct catalog *catalog);

/* How to get more events for this CPU; NULL when a fuller catalog would not help. */
const char *catalog_hint(const struct catalog *catalog);

/* By section, topic and name; shadowed entries are left out. */
const struct entry_list *catalog_entries(const struct catalog *catalog);

/* Where an entry of that list stands in it. */
size_t catalog_position(const struct entry *entry);

/* The metrics that are left out there. */
const struct entry_list *catalog_shadowed(const struct catalog *catalog);

/* Adds the entries, one for each core type, that have this name or alias: in exactly this case if
 * there are any, else in any case. Returns the catalog's spelling that matched, or NULL. */
const char *catalog_find(const struct catalog *catalog, const char *name, struct entry_list *found);

/* catalog_find() for events alone. */
const char *catalog_find_events(const struct catalog *catalog, const char *name,
                                struct entry_list *found);

/* Adds every metric of this name in any case, shadowed ones too. */
void catalog_find_metrics(const struct catalog *catalog, const char *name,
                          struct entry_list *found);

/* Sets a usage error that offers the nearest real names; `what` is "event" or "metric". */
bool catalog_unknown_name(const struct catalog *catalog, const char *what, const char *name,
                          struct error *err);

#endif
