/* Where the facts about a machine come from, be it live or described: files, and CPUID. */
#ifndef PMTOP_MACHINE_SOURCES_H
#define PMTOP_MACHINE_SOURCES_H

#include <stdint.h>

#define CPU_FOLDER "/sys/devices/system/cpu"
#define NODE_FOLDER "/sys/devices/system/node"
#define PMU_FOLDER "/sys/bus/event_source/devices"
#define CPUINFO_FILE "/proc/cpuinfo"
#define MIDR_FILE "regs/identification/midr_el1"
#define DMI_VENDOR_FILE "/sys/class/dmi/id/sys_vendor"
#define DEVICE_TREE_FILE "/sys/firmware/devicetree/base/compatible"
#define HYPERVISOR_FILE "/sys/hypervisor/type"

struct cpuid {
    uint32_t eax, ebx, ecx, edx;
};

enum {
    DESCRIPTION_VERSION = 1
};

#endif
