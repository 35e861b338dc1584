/* The counters and the panels of s390's measurement facilities. */
#ifndef PMTOP_SESSION_FACTS_S390_H
#define PMTOP_SESSION_FACTS_S390_H

#include "catalog/catalog.h"
#include "session/facts/panel.h"

struct s390_counter {
    uint64_t number;
    const struct entry *entry;
};

struct s390_counters {
    VEC_OF(struct s390_counter);
};

/* Adds the catalog's events of one PMU, such as "cpum_cf": one for each number, in rising order. */
void facts_s390_counters(const struct catalog *catalog, const char *pmu, struct s390_counters *out);

/* How many counters each set has on the catalog's machine or model. */
void facts_s390_set_sizes(const struct catalog *catalog, size_t sizes[static S390_SET_COUNT]);

/* Adds the panels of the counter sets and of sampling, as far as those facilities exist. */
void facts_collect_s390(const struct catalog *catalog, struct facts *facts);

#endif
