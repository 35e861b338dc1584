/* Where a PMU wants each term's bits: as sysfs says, or as is usual for an absent one. */
#ifndef PMTOP_CATALOG_ENCODE_TERM_LAYOUT_H
#define PMTOP_CATALOG_ENCODE_TERM_LAYOUT_H

#include "machine/machine.h"

struct field {
    const char *name;
    unsigned word;
    uint64_t mask;
};

/* A zeroed one has no fields. */
struct term_layout {
    const struct pmu_formats *formats;
    const struct field *usual; /* without `formats`; ends with a NULL name */
};

/* For a PMU of that name on the CPU with perf's id `cpu_id`, which may be NULL. */
struct term_layout term_layout_usual(enum arch arch, const char *cpu_id, const char *pmu,
                                     bool is_core);

/* Step from 0 until it returns false. */
bool term_layout_at(const struct term_layout *layout, size_t index, struct field *field);
bool term_layout_find(const struct term_layout *layout, const char *name, struct field *field);

#endif
