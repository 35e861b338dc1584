/* All that happens on some CPUs. */
#ifndef PMTOP_COUNT_TARGET_CPUS_H
#define PMTOP_COUNT_TARGET_CPUS_H

#include "count/target/live.h"

extern const struct target_ops cpus_target;

#endif
