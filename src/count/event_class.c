#include "count/event_class.h"

#include "base/text.h"

enum {
    INTEL_CYCLES = 0x3c,
    INTEL_INSTRUCTIONS = 0xc0,
    INTEL_REF_CYCLES = 0x300,
    AMD_CYCLES = 0x76,
};

bool event_is_software(const struct event *event)
{
    const struct pmu *pmu = event->parts.count ? event->parts.items[0].pmu : NULL;
    return event->class == PMU_SOFTWARE || event->class == PMU_TRACEPOINT ||
           (event->class == PMU_OTHER && pmu && text_equal(pmu->name, "msr"));
}

static const struct encoding *core_encoding(const struct event *event)
{
    return event->class == PMU_CORE && event->parts.count ? &event->parts.items[0].encoding : NULL;
}

/* 0 for a generic event, and on any other vendor's CPU. */
static uint64_t intel_code(const struct machine *machine, const struct event *event)
{
    const struct encoding *encoding = core_encoding(event);
    const bool has_code = machine->arch == ARCH_X86 && machine->x86.vendor == X86_INTEL &&
                          encoding && !codes_is_generic(encoding);
    return has_code ? encoding->config : 0;
}

bool event_is_slots(const struct machine *machine, const struct event *event)
{
    return intel_code(machine, event) == TOPDOWN_SLOTS_CONFIG;
}

bool event_is_topdown(const struct machine *machine, const struct event *event)
{
    return codes_is_topdown_metric(intel_code(machine, event));
}

bool event_is_slots_or_topdown(const struct machine *machine, const struct event *event)
{
    return event_is_slots(machine, event) || event_is_topdown(machine, event);
}

static bool is_generic_event(const struct event *event, enum perf_hw_id id)
{
    const struct encoding *encoding = core_encoding(event);
    return encoding && encoding->type == PERF_TYPE_HARDWARE && (uint32_t)encoding->config == id;
}

bool event_is_cycles(const struct machine *machine, const struct event *event)
{
    const struct encoding *encoding = core_encoding(event);
    if (!encoding)
        return false;
    if (codes_is_generic(encoding))
        return is_generic_event(event, PERF_COUNT_HW_CPU_CYCLES);
    if (machine->arch == ARCH_X86)
        return encoding->config == (machine->x86.vendor == X86_AMD ? AMD_CYCLES : INTEL_CYCLES);
    return machine->arch == ARCH_ARM64 && encoding->config == ARM_CYCLES_CONFIG;
}

/* Intel's come in the order of the bits, and Arm has one for cycles. */
unsigned fixed_counters_of_pmu(const struct machine *machine, const struct pmu *pmu)
{
    if (machine->arch == ARCH_X86)
        return (1U << (pmu->fixed_counters < 3 ? pmu->fixed_counters : 3)) - 1;
    return pmu->fixed_counters > 0 ? FIXED_CYCLES : FIXED_NONE;
}

enum fixed_counter fixed_counter_of_event(const struct machine *machine, const struct event *event)
{
    if (event_is_cycles(machine, event))
        return FIXED_CYCLES;
    if (is_generic_event(event, PERF_COUNT_HW_INSTRUCTIONS) ||
        intel_code(machine, event) == INTEL_INSTRUCTIONS)
        return FIXED_INSTRUCTIONS;
    if (is_generic_event(event, PERF_COUNT_HW_REF_CPU_CYCLES) ||
        intel_code(machine, event) == INTEL_REF_CYCLES)
        return FIXED_REF_CYCLES;
    return FIXED_NONE;
}

bool pmu_has_watchdog(const struct machine *machine, const struct pmu *pmu)
{
    return machine->nmi_watchdog && pmu && pmu->class == PMU_CORE && machine->arch != ARCH_S390;
}
