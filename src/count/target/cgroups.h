/* One cgroup, with an aggregation id for each CPU; or several, with one for each cgroup. */
#ifndef PMTOP_COUNT_TARGET_CGROUPS_H
#define PMTOP_COUNT_TARGET_CGROUPS_H

#include "count/target/live.h"

extern const struct target_ops cgroups_target;

#endif
