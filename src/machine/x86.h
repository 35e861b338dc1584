/* What CPUID says about an x86 CPU's counters. */
#ifndef PMTOP_MACHINE_X86_H
#define PMTOP_MACHINE_X86_H

#include "machine/pmu.h"
#include "machine/reader.h"

enum {
    X86_ARCH_EVENT_COUNT = 13
};

enum x86_arch_status {
    X86_ARCH_AVAILABLE,
    X86_ARCH_DISABLED,      /* its bit in EBX is set */
    X86_ARCH_BEYOND_VECTOR, /* its bit lies past the vector's length */
};

struct x86_arch_event {
    const char *name;
    uint8_t event, umask;
};

/* By bit of leaf 0xA's EBX. */
extern const struct x86_arch_event x86_arch_events[X86_ARCH_EVENT_COUNT];

enum x86_vendor {
    X86_INTEL,
    X86_AMD,
    X86_OTHER_VENDOR
};

struct x86_cpu {
    enum x86_vendor vendor;
    unsigned family, model, stepping;
    unsigned version; /* of leaf 0xA; 0 on AMD and where the PMU is hidden */
    unsigned general_counters, general_width, fixed_counters, fixed_width, vector_length;
    enum x86_arch_status arch_events[X86_ARCH_EVENT_COUNT];
    uint64_t tsc_hz;   /* 0 when not known */
    bool leaf_is_zero; /* an Intel CPU that has leaf 0xA and reports no PMU in it */
    bool under_hypervisor;
    char vendor_id[13], hypervisor_id[13], brand[49]; /* "" when not known */
};

/* Every leaf that these functions read. */
extern const uint32_t x86_leaves[];
extern const size_t x86_leaf_count;

void x86_read(struct x86_cpu *cpu, const struct reader *reader);

/* Sets the numbers of counters that the kernel uses on that core PMU. */
void x86_count_counters(const struct x86_cpu *cpu, const struct reader *reader, struct pmu *pmu);

#endif
