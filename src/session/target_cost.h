/* Whether tasks can be shown by CPU unasked. */
#ifndef PMTOP_SESSION_TARGET_COST_H
#define PMTOP_SESSION_TARGET_COST_H

#include "count/target.h"
#include "machine/machine.h"

/* Splitting by CPU takes a descriptor for each thread, CPU and event. */
bool target_is_cheap_by_cpu(const struct target *target, const struct machine *machine);

#endif
