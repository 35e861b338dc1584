/* An event or a metric as the catalog lists it. */
#ifndef PMTOP_CATALOG_ENTRY_H
#define PMTOP_CATALOG_ENTRY_H

#include "base/containers/vec.h"
#include "base/state.h"
#include "catalog/definition.h"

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

/* Where an event's definition came from. */
struct provenance {
    const struct entry *entry; /* NULL for what the catalog does not list, such as a raw code */
    enum source source;
    char pmu[64];
};

struct provenance_list {
    VEC_OF(struct provenance);
};

enum catalog_depth {
    /* The kernel's events and the built-in tables, in a millisecond or two. Tracepoints resolve
     * by name but are not listed. */
    CATALOG_QUICK,
    CATALOG_FULL,
};

#endif
