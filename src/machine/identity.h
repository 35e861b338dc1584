/* Which CPU a machine has, and why its counters may be missing. Only src/machine uses it. */
#ifndef PMTOP_MACHINE_IDENTITY_H
#define PMTOP_MACHINE_IDENTITY_H

#include "machine/machine.h"

#define CPUINFO_FILE "/proc/cpuinfo"
#define MIDR_FILE "regs/identification/midr_el1"
#define DMI_VENDOR_FILE "/sys/class/dmi/id/sys_vendor"
#define DEVICE_TREE_FILE "/sys/firmware/devicetree/base/compatible"
#define HYPERVISOR_FILE "/sys/hypervisor/type"

/* The lines of /proc/cpuinfo that are read, ending in NULL. */
extern const char *const identity_cpuinfo_labels[];

/* Sets `arch`, `cpu_id`, `cpu_name`, `under_hypervisor`, and `x86` or `s390`. Needs the topology.
 */
void identity_read(struct machine *machine);

/* Sets a core PMU's `cpu_id` and its numbers of counters. */
void identity_complete_pmu(const struct machine *machine, struct pmu *pmu);

/* For a machine without a core PMU: the cause and the fix, for the caller to free. */
char *identity_no_pmu_reason(const struct machine *machine);

#endif
