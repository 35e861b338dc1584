/* What this computer, or a described one, is. Read once, then shared between threads. */
#ifndef PMTOP_MACHINE_MACHINE_H
#define PMTOP_MACHINE_MACHINE_H

#include "machine/permission.h"
#include "machine/pmu.h"
#include "machine/reader.h"
#include "machine/s390.h"
#include "machine/topology.h"
#include "machine/x86.h"

enum arch {
    ARCH_OTHER,
    ARCH_X86,
    ARCH_ARM64,
    ARCH_S390,
    ARCH_POWERPC,
    ARCH_RISCV,
    ARCH_ALPHA
};

struct machine {
    struct reader *reader;
    const struct kernel *kernel; /* NULL for a described machine, where nothing can be counted */
    const char *description;     /* a described machine's own words, or NULL */
    enum arch arch;
    char *cpu_id;   /* perf's: "GenuineIntel-6-5E-3"; "" when not known */
    char *cpu_name; /* as the CPU names itself, or else the architecture */
    bool under_hypervisor, nmi_watchdog;
    struct topology topology;
    VEC(struct pmu) pmus;  /* in natural order of their names */
    size_t core_pmu_count; /* 0: no hardware PMU; more than 1: a hybrid CPU */
    char *no_pmu_reason;   /* cause and fix; NULL when there is a core PMU */
    struct permission permission;
    struct x86_cpu x86;     /* with ARCH_X86 */
    struct s390_cpumf s390; /* with ARCH_S390 */
};

#define NMI_WATCHDOG_FILE "/proc/sys/kernel/nmi_watchdog"

/* Takes over the reader. */
struct machine *machine_open(struct reader *reader, const struct kernel *kernel);
void machine_close(struct machine *machine);

/* NULL when there is none. Core PMUs are numbered from 0. */
const struct pmu *machine_find_pmu(const struct machine *machine, const char *name);
const struct pmu *machine_core_pmu(const struct machine *machine, size_t index);
const struct pmu *machine_core_pmu_of_cpu(const struct machine *machine, int cpu);

/* The folder name that catalogs use: "x86", "arm64", "s390". */
const char *arch_name(enum arch arch);

/* The lines of /proc/cpuinfo that are read, ending in NULL. */
extern const char *const machine_cpuinfo_labels[];

#endif
