/* A PMU as catalogs and users name it, and the machine's instances that the name stands for. */
#ifndef PMTOP_CATALOG_ENCODE_UNIT_H
#define PMTOP_CATALOG_ENCODE_UNIT_H

#include "catalog/encode/term_layout.h"
#include "catalog/model.h"

struct unit {
    const char *name;
    const char *compat;    /* or NULL */
    const char *core_type; /* the name again, on a hybrid CPU; else NULL */
    enum pmu_class class;
    bool foreign;                      /* another CPU's, so it has no instances */
    VEC(const struct pmu *) instances; /* none when the machine lacks it */
    struct term_layout layout;         /* of the first instance, or else the usual one */

    /* On Arm: which of the common events, from 0 and from 0x4000, sysfs lists. */
    uint64_t listed[2];
};

/* Completes a unit whose name, compat and foreign are set. The name may lack "uncore_", and may
 * hold wildcards. */
void unit_match(struct unit *unit, const struct machine *machine, const struct model *model);
void unit_free(struct unit *unit);

/* The PMU's type where it has no instance; TYPE_UNKNOWN for one that gets its number at boot. */
uint32_t unit_usual_type(const struct unit *unit);

/* Whether `name` is `unit` or one of its instances, with "uncore_" optional on both. */
bool unit_name_covers(const char *unit, const char *name);

/* What the core PMU is called where the kernel shows none. */
const char *unit_usual_core_name(enum arch arch);

#endif
