/* Which of the kernel's generic hardware and cache events a core PMU's driver maps to a code. */
#ifndef PMTOP_MACHINE_GENERIC_H
#define PMTOP_MACHINE_GENERIC_H

#include "machine/machine.h"

/* Sysfs has no list of the cache events, so a description keeps those that a PMU lacks in this
 * file of pmtop's own: their configs in hex, separated by blanks. It takes the PMU's name. */
#define GENERIC_LACKING_FILE "/pmtop/lacking-cache-events/%s"

enum generic_answer {
    GENERIC_UNTRIED,
    GENERIC_MAPPED,
    GENERIC_LACKING,
    GENERIC_HIDDEN, /* mapped, but to a register that the hypervisor hides */
};

/* Opens the event once. For a machine with a kernel, on which the user may count. */
enum generic_answer generic_try(const struct machine *machine, const struct encoding *encoding);

/* The text of GENERIC_LACKING_FILE, for the caller to free. NULL where it cannot be found out. */
char *generic_list_lacking(const struct machine *machine, const struct pmu *pmu);

/* Whether the machine's files rule the event out. `config` is without the PMU's type. */
bool generic_files_show_lacking(const struct machine *machine, const struct pmu *pmu, uint32_t type,
                                uint32_t config);

#endif
