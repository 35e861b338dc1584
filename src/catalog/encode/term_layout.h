/* Where a PMU wants each term's bits: as sysfs says, or as is usual for an absent one. */
#ifndef PMTOP_CATALOG_ENCODE_TERM_LAYOUT_H
#define PMTOP_CATALOG_ENCODE_TERM_LAYOUT_H

#include "machine/machine.h"

/* A zeroed one has no fields. */
struct term_layout {
    const struct pmu_format *items;
    size_t count;
};

/* For a PMU of that name on the CPU with perf's id `cpu_id`, which may be NULL. */
struct term_layout term_layout_usual(enum arch arch, const char *cpu_id, const char *pmu,
                                     bool is_core);

/* NULL when it has none of that name. */
const struct pmu_format *term_layout_find(struct term_layout layout, const char *name);

#endif
