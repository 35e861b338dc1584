/* The events that PMUs publish in sysfs. Outside the core their names are "msr/tsc/". */
#ifndef PMTOP_CATALOG_LOAD_HOST_SYSFS_H
#define PMTOP_CATALOG_LOAD_HOST_SYSFS_H

#include "catalog/contents.h"

void sysfs_events_load(struct catalog *catalog);

/* Whether this instance publishes the entry of that name. */
bool sysfs_has_event(const struct machine *machine, const struct pmu *pmu, const char *name);

/* Whether `code` is one of Arm's common events that this core PMU does not implement. */
bool sysfs_lacks_arm_event(const struct unit *unit, uint64_t code);

#endif
