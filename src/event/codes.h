/* The few event codes that both the catalog and the counting must know by number. */
#ifndef PMTOP_EVENT_CODES_H
#define PMTOP_EVENT_CODES_H

#include "perf/kernel.h"

enum {
    TOPDOWN_SLOTS_CONFIG = 0x400,
    ARM_CYCLES_CONFIG = 0x11,
};

/* Whether the config is one of Intel's top-down metrics, which count only in a group with slots. */
bool codes_is_topdown_metric(uint64_t config);

/* Whether it is one of the kernel's generic hardware or cache events. */
bool codes_is_generic(const struct encoding *encoding);

/* What an Arm PMU counts for one of the kernel's generic events. Before Linux 6.6 Arm's driver
 * takes no PMU type in a generic event, so only this code can choose among clusters. */
struct arm_event {
    const char *alias; /* under the PMU's events/ in sysfs */
    uint16_t code;     /* 0 where the kernel's choice depends on its version */
};

/* `config` is without a PMU's type. NULL for an event that Arm lacks. */
const struct arm_event *codes_arm_event(uint32_t type, uint32_t config);

#endif
