#include "count/traits.h"

#include "base/text.h"

enum {
    TOPDOWN_FIRST_METRIC = 0x8000,
    TOPDOWN_METRIC_BITS = 0x0700,
    INTEL_CYCLES = 0x3c,
    AMD_CYCLES = 0x76,
    ARM_CYCLES = 0x11,
};

bool traits_is_software(const struct event *event)
{
    const struct pmu *pmu = event->parts.count ? event->parts.items[0].pmu : NULL;
    return event->class == PMU_SOFTWARE || event->class == PMU_TRACEPOINT ||
           (event->class == PMU_OTHER && pmu && text_equal(pmu->name, "msr"));
}

bool traits_is_generic(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_HARDWARE || encoding->type == PERF_TYPE_HW_CACHE;
}

static const struct encoding *core_encoding(const struct event *event)
{
    return event->class == PMU_CORE && event->parts.count ? &event->parts.items[0].encoding : NULL;
}

static bool has_intel_code(const struct machine *machine, const struct event *event, uint64_t code,
                           uint64_t free_bits)
{
    const struct encoding *encoding = core_encoding(event);
    return machine->arch == ARCH_X86 && machine->x86.vendor == X86_INTEL && encoding &&
           !traits_is_generic(encoding) && (encoding->config & ~free_bits) == code;
}

bool traits_is_slots(const struct machine *machine, const struct event *event)
{
    return has_intel_code(machine, event, TOPDOWN_SLOTS_CONFIG, 0);
}

bool traits_is_topdown(const struct machine *machine, const struct event *event)
{
    return has_intel_code(machine, event, TOPDOWN_FIRST_METRIC, TOPDOWN_METRIC_BITS);
}

bool traits_is_cycles(const struct machine *machine, const struct event *event)
{
    const struct encoding *encoding = core_encoding(event);
    if (!encoding)
        return false;
    if (traits_is_generic(encoding))
        return encoding->type == PERF_TYPE_HARDWARE &&
               (uint32_t)encoding->config == PERF_COUNT_HW_CPU_CYCLES;
    if (machine->arch == ARCH_X86)
        return encoding->config == (machine->x86.vendor == X86_AMD ? AMD_CYCLES : INTEL_CYCLES);
    return machine->arch == ARCH_ARM64 && encoding->config == ARM_CYCLES;
}
