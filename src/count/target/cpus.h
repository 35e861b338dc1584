/* The targets whose groups are opened on CPUs: all that happens there, or one cgroup. */
#ifndef PMTOP_COUNT_TARGET_CPUS_H
#define PMTOP_COUNT_TARGET_CPUS_H

#include "count/target/live.h"

extern const struct target_ops cpus_target, cgroup_target;

#endif
