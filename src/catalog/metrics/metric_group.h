/* How a catalog's metrics relate to each other. */
#ifndef PMTOP_CATALOG_METRICS_METRIC_GROUP_H
#define PMTOP_CATALOG_METRICS_METRIC_GROUP_H

#include "catalog/catalog.h"

/* Adds every metric, the shadowed ones too. */
void metric_collect_all(const struct catalog *catalog, struct entry_list *metrics);

/* Adds the group's members. For one that is shadowed, the holder of its name stands in. */
void metric_collect_group(const struct catalog *catalog, const char *group,
                          struct entry_list *members);

struct metric_group {
    char *name; /* NULL for the metrics that are in no group */
    struct entry_list members;
};

struct metric_groups {
    VEC_OF(struct metric_group);
};

/* Sorts these metrics into every group that they are members of. The groups come in alphabetical
 * order, the nameless one last. */
void metric_groups_collect(const struct catalog *catalog, const struct entry *const *metrics,
                           size_t count, struct metric_groups *groups);
void metric_groups_free(struct metric_groups *groups);

/* The entry whose formula is counted for this one. Older Intel catalogs have NAME_SMT for when SMT
 * is on. */
const struct entry *metric_in_use(const struct catalog *catalog, const struct entry *entry);

/* What that is with SMT on. */
const struct entry *metric_with_smt(const struct catalog *catalog, const struct entry *entry);

#endif
