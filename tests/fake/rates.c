/* How fast events count when no rule says. docs/development/testing.md lists these. */
#include <math.h>

#include "fake/model.h"

static const double generic_rates[PERF_COUNT_HW_MAX] = {
    [PERF_COUNT_HW_CPU_CYCLES] = 2e9,
    [PERF_COUNT_HW_INSTRUCTIONS] = 3e9,
    [PERF_COUNT_HW_CACHE_REFERENCES] = 4e7,
    [PERF_COUNT_HW_CACHE_MISSES] = 4e6,
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 5e8,
    [PERF_COUNT_HW_BRANCH_MISSES] = 1e7,
    [PERF_COUNT_HW_BUS_CYCLES] = 1e8,
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = 2e8,
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = 6e8,
    [PERF_COUNT_HW_REF_CPU_CYCLES] = 2e9,
};

static const double software_rates[PERF_COUNT_SW_MAX] = {
    [PERF_COUNT_SW_CPU_CLOCK] = 1e9,      [PERF_COUNT_SW_TASK_CLOCK] = 1e9,
    [PERF_COUNT_SW_PAGE_FAULTS] = 5000,   [PERF_COUNT_SW_CONTEXT_SWITCHES] = 2000,
    [PERF_COUNT_SW_CPU_MIGRATIONS] = 50,  [PERF_COUNT_SW_PAGE_FAULTS_MIN] = 4990,
    [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = 10,
};

static const struct {
    enum arch arch;
    uint64_t config;
    double rate;
} model_rates[] = {
    {ARCH_X86, 0x3c, 2e9},     {ARCH_X86, 0x76, 2e9},   {ARCH_X86, 0xc0, 3e9},
    {ARCH_X86, 0x4f2e, 4e7},   {ARCH_X86, 0x412e, 4e6}, {ARCH_X86, 0xc4, 5e8},
    {ARCH_X86, 0xc5, 1e7},     {ARCH_X86, 0x300, 2e9},  {ARCH_X86, SLOTS_CONFIG, 1e10},
    {ARCH_X86, 0x8000, 4e9},   {ARCH_X86, 0x8100, 1e9}, {ARCH_X86, 0x8200, 2e9},
    {ARCH_X86, 0x8300, 3e9},   {ARCH_X86, 0x8400, 5e8}, {ARCH_X86, 0x8500, 8e8},
    {ARCH_X86, 0x8600, 1.2e9}, {ARCH_X86, 0x8700, 2e9}, {ARCH_ARM64, 0x11, 2e9},
    {ARCH_ARM64, 0x08, 3e9},   {ARCH_S390, 0, 2e9},     {ARCH_S390, 1, 3e9},
};

double rates_default(const struct fake_event *event)
{
    const uint32_t type = event->attr.type;
    if (type == PERF_TYPE_SOFTWARE)
        return event->attr.sample_period ? 0 : software_rates[event->config];
    if (type == PERF_TYPE_TRACEPOINT)
        return 1000;
    if (type == PERF_TYPE_HARDWARE && event->config < PERF_COUNT_HW_MAX)
        return generic_rates[event->config];
    if (type == PERF_TYPE_HW_CACHE)
        return event->config >> 16 == PERF_COUNT_HW_CACHE_RESULT_MISS ? 5e6 : 1e8;
    for (size_t i = 0; i < COUNT_OF(model_rates) && event->pmu->class == PMU_CORE; i++) {
        if (model_rates[i].arch == model.machine->arch && model_rates[i].config == event->config)
            return model_rates[i].rate;
    }
    return 1e6;
}

/* From 0 to 1, and always the same for one seed. */
static double scatter(uint64_t seed)
{
    seed = (seed + 1) * UINT64_C(0x9E3779B97F4A7C15);
    seed = (seed ^ (seed >> 31)) * UINT64_C(0xBF58476D1CE4E5B9);
    return (double)(seed >> 40) / (double)(1 << 24);
}

double rates_steady_load(int cpu, int seed)
{
    if (cpu == fake.hot_cpu)
        return 2;
    if (!fake.varied)
        return 1;
    return 0.05 + 0.75 * scatter((uint64_t)seed) * scatter((uint64_t)seed / 4 + CPU_LIMIT);
}

double rates_load(const struct fake_event *event, int cpu)
{
    if (event->attr.type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK)
        return 1;
    const uint64_t seed = event->pid > 0 ? (uint64_t)event->pid : (uint64_t)cpu;
    double load = rates_steady_load(cpu, (int)seed);
    if (fake.waves) {
        const double phase = (double)model.now_ns / 1e9 * (1 + 2 * scatter(seed)) + (double)seed;
        load *= 0.75 + 0.2 * sin(phase) + 0.05 * sin(3 * phase + (double)(event->config % 251));
    }
    return load;
}
