/* The top-down tree: an imported catalog's whole one, or else the built-in levels. */
#ifndef PMTOP_CATALOG_METRICS_TOPDOWN_H
#define PMTOP_CATALOG_METRICS_TOPDOWN_H

#include "catalog/catalog.h"

struct topdown_node {
    const struct entry *entry;
    char *title;    /* "Frontend bound" */
    unsigned depth; /* 0 on the first level */
    bool has_children;
};

/* Each node is followed by its descendants. */
struct topdown_tree {
    const char *core_type; /* on a hybrid CPU; else NULL */
    VEC(struct topdown_node) nodes;
};

struct topdown_forest {
    VEC_OF(struct topdown_tree);
};

/* A tree for each core type; none when no top-down metrics are known for this CPU. */
void topdown_build(const struct catalog *catalog, struct topdown_forest *forest);
void topdown_free(struct topdown_forest *forest);

/* The first event that the catalog names for finding the node's cause, and that this CPU has, as -e
 * takes it; for the caller to free. NULL if there is none. */
char *topdown_event_to_sample(const struct catalog *catalog, const struct topdown_node *node);

/* Fails with the usage error for `asked`, on a CPU that has no tree. */
bool topdown_refuse(const struct catalog *catalog, const char *asked, struct error *err);

#endif
