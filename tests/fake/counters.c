/* The counters of each PMU, which of them an event may use, and how the drivers hand them out.
 * The facts are those of Linux 6.12: arch/x86/events and drivers/perf/arm_pmuv3.c. */
#include "base/text.h"
#include "fake/model.h"

#define FIXED(number) (UINT64_C(1) << (32 + (number)))
#define METRIC(number) (UINT64_C(1) << (48 + (number)))
#define ALL_GENERAL UINT64_C(0xffffffff)

enum {
    ARM_COUNTERS = 6,
    ARM_CYCLES = 0x11,
    AMD_FLOPS = 0x003,
};

enum intel_core {
    CORE_PLAIN,
    CORE_SKYLAKE,
    CORE_ICE_LAKE,
    CORE_GOLDEN_COVE,
    CORE_LION_COVE,
    CORE_GRACEMONT,
    CORE_SKYMONT,
};

/* The first row that matches holds. Codes above 0xff are an event with its umask. */
static const struct {
    enum intel_core core;
    uint16_t first, last;
    uint64_t counters;
} limits[] = {
    {CORE_SKYLAKE, 0x01c0, 0x01c0, 0x2},     {CORE_SKYLAKE, 0xd0, 0xd2, 0xf},
    {CORE_SKYLAKE, 0xcd, 0xcd, 0xf},         {CORE_SKYLAKE, 0xc6, 0xc6, 0xf},
    {CORE_ICE_LAKE, 0x03, 0x0a, 0xf},        {CORE_ICE_LAKE, 0x1f, 0x28, 0xf},
    {CORE_ICE_LAKE, 0x32, 0x32, 0xf},        {CORE_ICE_LAKE, 0x48, 0x56, 0xf},
    {CORE_ICE_LAKE, 0x60, 0x8b, 0xf},        {CORE_ICE_LAKE, 0x04a3, 0x04a3, 0xff},
    {CORE_ICE_LAKE, 0x10a3, 0x10a3, 0xff},   {CORE_ICE_LAKE, 0x14a3, 0x14a3, 0xff},
    {CORE_ICE_LAKE, 0xa3, 0xa3, 0xf},        {CORE_ICE_LAKE, 0xa8, 0xb0, 0xf},
    {CORE_ICE_LAKE, 0xb7, 0xbd, 0xf},        {CORE_ICE_LAKE, 0xd0, 0xe6, 0xf},
    {CORE_ICE_LAKE, 0xef, 0xf4, 0xf},        {CORE_GOLDEN_COVE, 0x2e, 0x2e, 0xff},
    {CORE_GOLDEN_COVE, 0x3c, 0x3c, 0xff},    {CORE_GOLDEN_COVE, 0x01, 0x8f, 0xf},
    {CORE_GOLDEN_COVE, 0x01a3, 0x01a3, 0xf}, {CORE_GOLDEN_COVE, 0x02a3, 0x02a3, 0xf},
    {CORE_GOLDEN_COVE, 0x08a3, 0x08a3, 0xf}, {CORE_GOLDEN_COVE, 0x04a4, 0x04a4, 0x1},
    {CORE_GOLDEN_COVE, 0x08a4, 0x08a4, 0x1}, {CORE_GOLDEN_COVE, 0x02cd, 0x02cd, 0x1},
    {CORE_GOLDEN_COVE, 0xce, 0xce, 0x1},     {CORE_GOLDEN_COVE, 0xd0, 0xdf, 0xf},
    {CORE_LION_COVE, 0x20, 0x20, 0xf},       {CORE_LION_COVE, 0x012a, 0x012b, 0xf},
    {CORE_LION_COVE, 0x0148, 0x0148, 0x4},   {CORE_LION_COVE, 0x0175, 0x0175, 0x4},
    {CORE_LION_COVE, 0x08a3, 0x08a3, 0x4},   {CORE_LION_COVE, 0x0ca3, 0x0ca3, 0x4},
    {CORE_LION_COVE, 0x04a4, 0x04a4, 0x1},   {CORE_LION_COVE, 0x08a4, 0x08a4, 0x1},
    {CORE_LION_COVE, 0x10a4, 0x10a4, 0x8},   {CORE_LION_COVE, 0x01b1, 0x01b1, 0x8},
    {CORE_LION_COVE, 0x01cd, 0x01cd, 0x3fc}, {CORE_LION_COVE, 0x02cd, 0x02cd, 0x3},
    {CORE_LION_COVE, 0x87d0, 0x87d0, 0x3ff}, {CORE_LION_COVE, 0xd0, 0xdf, 0xf},
};

static struct cpuid leaf(uint32_t number)
{
    struct cpuid registers;
    reader_cpuid(model.machine->reader, number, 0, &registers);
    return registers;
}

static bool is_x86(enum x86_vendor vendor)
{
    return model.machine->arch == ARCH_X86 && model.machine->x86.vendor == vendor;
}

static enum intel_core core_of(const struct pmu *pmu)
{
    const bool is_atom = text_equal(pmu->name, "cpu_atom");
    switch (model.machine->x86.family == 6 ? model.machine->x86.model : 0) {
    case 0x4e:
    case 0x5e:
    case 0x55:
    case 0x8e:
    case 0x9e:
    case 0xa5:
    case 0xa6:
        return CORE_SKYLAKE;
    case 0x6a:
    case 0x6c:
    case 0x7d:
    case 0x7e:
    case 0x8c:
    case 0x8d:
    case 0xa7:
        return CORE_ICE_LAKE;
    case 0x8f:
    case 0xcf:
    case 0xad:
    case 0xae:
    case 0x97:
    case 0x9a:
    case 0xb7:
    case 0xba:
    case 0xbf:
    case 0xaa:
    case 0xac:
        return is_atom ? CORE_GRACEMONT : CORE_GOLDEN_COVE;
    case 0xbd:
    case 0xc6:
        return is_atom ? CORE_SKYMONT : CORE_LION_COVE;
    default:
        return CORE_PLAIN;
    }
}

static uint64_t lowest(unsigned count)
{
    return (UINT64_C(1) << count) - 1;
}

/* On a hybrid CPU leaf 0xA has what the types share. */
static uint64_t intel_counters(const struct pmu *pmu)
{
    const struct cpuid perfmon = leaf(0xa);
    const unsigned version = perfmon.eax & 0xff;
    unsigned general = perfmon.eax >> 8 & 0xff;
    uint64_t fixed = version >= 5 ? perfmon.ecx : lowest(perfmon.edx & 0x1f);
    if (version >= 2 && version < 5 && !model.machine->under_hypervisor)
        fixed |= 0x7;
    if (core_of(pmu) == CORE_LION_COVE)
        return lowest(10) | UINT64_C(0xf) << 32;
    if (core_of(pmu) == CORE_SKYMONT)
        return lowest(8) | UINT64_C(0x77) << 32;
    if (text_equal(pmu->name, "cpu_core") && general + 2 <= 8 && fixed <= 0x7) {
        general += 2;
        fixed = fixed << 1 | 1;
    }
    return lowest(general) | fixed << 32;
}

static uint64_t amd_counters(void)
{
    const struct cpuid perfmon = leaf(0x80000022);
    if (perfmon.eax & 1)
        return lowest(perfmon.ebx & 0xf);
    return lowest(leaf(0x80000001).ecx >> 23 & 1 ? 6 : 4);
}

static uint64_t counters_of(const struct pmu *pmu)
{
    if (pmu->class != PMU_CORE)
        return lowest(fake.unit_counters);
    uint64_t counters = is_x86(X86_INTEL) ? intel_counters(pmu)
                        : is_x86(X86_AMD) ? amd_counters()
                                          : 0;
    if ((counters & ALL_GENERAL) == 0)
        counters |= lowest(ARM_COUNTERS);
    if (model.machine->arch == ARCH_ARM64)
        counters |= FIXED(0);
    return fake.counters ? (counters & ~ALL_GENERAL) | lowest(fake.counters) : counters;
}

static uint64_t intel_code(const struct fake_event *event, enum intel_core core)
{
    static const uint16_t generic[PERF_COUNT_HW_MAX] = {
        [PERF_COUNT_HW_CPU_CYCLES] = 0x003c,          [PERF_COUNT_HW_INSTRUCTIONS] = 0x00c0,
        [PERF_COUNT_HW_CACHE_REFERENCES] = 0x4f2e,    [PERF_COUNT_HW_CACHE_MISSES] = 0x412e,
        [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0x00c4, [PERF_COUNT_HW_BRANCH_MISSES] = 0x00c5,
        [PERF_COUNT_HW_BUS_CYCLES] = 0x013c,          [PERF_COUNT_HW_REF_CPU_CYCLES] = 0x0300};
    if (event->attr.type == PERF_TYPE_HW_CACHE)
        return 0x81d0; /* like nearly all of them, it is kept to the lower counters */
    if (event->attr.type != PERF_TYPE_HARDWARE)
        return event->config;
    if (event->config == PERF_COUNT_HW_REF_CPU_CYCLES && core >= CORE_GOLDEN_COVE)
        return 0x013c;
    return event->config < PERF_COUNT_HW_MAX && generic[event->config] ? generic[event->config]
                                                                       : 0xff;
}

/* An event code of 0 is made up for a fixed counter, and no general one can count it. */
static uint64_t intel_choice(const struct fake_event *event, uint64_t present)
{
    const enum intel_core core = core_of(event->pmu);
    const uint64_t code = intel_code(event, core);
    if (code == 0x00c0 || code == 0x003c)
        return FIXED(code == 0x003c) | ALL_GENERAL;
    if (code == 0x013c && core >= CORE_GOLDEN_COVE)
        return FIXED(2) | ALL_GENERAL;
    if (core == CORE_SKYMONT && (code == 0x0073 || code == 0x019c || code == 0x02c2))
        return FIXED(4 + (code >> 8)) | ALL_GENERAL;
    if (code == 0x0100 || code == 0x0300 || code == SLOTS_CONFIG)
        return FIXED((code >> 8) - 1);
    if ((code & ~UINT64_C(0x700)) == 0x8000)
        return present & FIXED(3) ? METRIC(code >> 8 & 7) : 0;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const uint64_t key = code & (limits[i].first > 0xff ? 0xffff : 0xff);
        if (limits[i].core == core && key >= limits[i].first && key <= limits[i].last)
            return limits[i].counters;
    }
    return ALL_GENERAL;
}

bool counters_are_needed(const struct pmu *pmu)
{
    return pmu && !text_equal(pmu->name, "msr") &&
           !(pmu->class == PMU_CORE && model.machine->arch == ARCH_S390);
}

struct fake_claim counters_claim(const struct fake_event *event)
{
    const uint64_t present = counters_of(event->pmu);
    struct fake_claim claim = {ALL_GENERAL, event->rule.width ? event->rule.width : 1};
    const bool is_generic = event->attr.type == PERF_TYPE_HARDWARE;
    const bool is_raw = !is_generic && event->attr.type != PERF_TYPE_HW_CACHE;
    if (event->pmu->class == PMU_CORE) {
        if (is_x86(X86_INTEL))
            claim.choice = intel_choice(event, present);
        else if (is_x86(X86_AMD) && model.machine->x86.family >= 0x17 && is_raw &&
                 (event->config & UINT64_C(0xf000000ff)) == AMD_FLOPS)
            claim.width = 2;
        else if (model.machine->arch == ARCH_ARM64 &&
                 (is_raw ? (event->config & 0xffff) == ARM_CYCLES
                         : is_generic && event->config == PERF_COUNT_HW_CPU_CYCLES))
            claim.choice |= FIXED(0);
    }
    if (claim.width == 2)
        claim.choice &= UINT64_C(0x55555555); /* a pair begins at an even counter */
    claim.choice &= present | UINT64_C(0xff) << 48;
    return claim;
}

void counters_hold(const struct pmu *pmu, struct fake_claims *claims)
{
    claims->count = 0;
    if (pmu->class != PMU_CORE)
        return;
    const struct fake_event cycles = {.attr.type = PERF_TYPE_HARDWARE, .pmu = pmu};
    if (fake.watchdog)
        counters_add(claims, counters_claim(&cycles));
    for (unsigned i = 0; i < fake.held; i++)
        counters_add(claims, (struct fake_claim){counters_of(pmu) & ALL_GENERAL, 1});
}

void counters_add(struct fake_claims *claims, struct fake_claim claim)
{
    if (claims->count < CLAIM_LIMIT)
        claims->items[claims->count++] = claim;
}

/* A fixed counter is preferred, and then the lowest that is free. */
static bool take(struct fake_claim claim, uint64_t *used)
{
    const uint64_t free_ones = claim.choice & ~*used;
    for (uint64_t left = free_ones & ~ALL_GENERAL ? free_ones & ~ALL_GENERAL : free_ones; left;
         left &= left - 1) {
        const uint64_t wanted = lowest(claim.width) << __builtin_ctzll(left);
        if ((wanted & *used) == 0) {
            *used |= wanted;
            return true;
        }
    }
    return false;
}

/* Those with the least choice go first, and nothing is tried twice. */
bool counters_fit(const struct fake_claims *claims)
{
    uint64_t weights = 0;
    for (size_t i = 0; i < claims->count; i++)
        weights |= UINT64_C(1) << __builtin_popcountll(claims->items[i].choice);
    uint64_t used = 0;
    for (; weights; weights &= weights - 1) {
        for (size_t i = 0; i < claims->count; i++) {
            if (__builtin_popcountll(claims->items[i].choice) == __builtin_ctzll(weights) &&
                !take(claims->items[i], &used))
                return false;
        }
    }
    return true;
}
