/* One catalog of events and metrics from every source. Once loaded it does not change, and may be
 * handed to another thread. */
#ifndef PMTOP_CATALOG_CATALOG_H
#define PMTOP_CATALOG_CATALOG_H

#include "base/state.h"
#include "catalog/definition.h"
#include "catalog/load/tables.h"
#include "event/event.h"
#include "machine/machine.h"

/* The top level of the catalog's tree, in the order shown. */
enum section {
    SECTION_CPU,
    SECTION_UNCORE,
    SECTION_METRICS,
    SECTION_GENERIC,
    SECTION_SOFTWARE,
    SECTION_TRACEPOINTS,
};

/* On a hybrid CPU there is one for each core type. */
struct entry {
    struct definition
        definition;        /* the one in use, with every source's aliases and the best text */
    const char *pmu;       /* to show: "cpu", "cpu_atom", "software", "uncore_imc" */
    const char *core_type; /* on a hybrid CPU; else NULL */
    enum section section;
    bool shadowed; /* a vendor's metric whose name a built-in one holds; only formulas reach it */
    enum state state;
    const char *reason; /* cause and fix; NULL when available */
};

struct entry_list {
    VEC_OF(const struct entry *);
};

enum catalog_depth {
    /* The kernel's events and the built-in tables, in a millisecond or two. Tracepoints resolve
     * by name but are not listed. */
    CATALOG_QUICK,
    CATALOG_FULL,
};

struct catalog_options {
    const char *model;    /* --model, or NULL */
    struct strlist paths; /* --catalog; read at either depth */
};

struct catalog;

/* The machine must outlive the catalog. */
struct catalog *catalog_load(const struct machine *machine, const struct catalog_options *options,
                             enum catalog_depth depth, struct strlist *warnings, struct error *err);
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

/* The metrics that are left out there. */
const struct entry_list *catalog_shadowed(const struct catalog *catalog);

/* Adds the entries, one for each core type, that have this name or alias: in exactly this case if
 * there are any, else in any case. Returns the catalog's spelling that matched, or NULL. */
const char *catalog_find(const struct catalog *catalog, const char *name, struct entry_list *found);

/* Adds every metric of this name in any case, shadowed ones too. */
void catalog_find_metrics(const struct catalog *catalog, const char *name,
                          struct entry_list *found);

/* Sets a usage error that offers the nearest real names; `what` is "event" or "metric". */
bool catalog_unknown_name(const struct catalog *catalog, const char *what, const char *name,
                          struct error *err);

#endif
