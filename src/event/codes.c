#include "event/codes.h"

#include "base/mem.h"

bool codes_is_topdown_metric(uint64_t config)
{
    const uint64_t first_metric = 0x8000, metric_number = 0x700;
    return (config & ~metric_number) == first_metric;
}

bool codes_is_generic(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_HARDWARE || encoding->type == PERF_TYPE_HW_CACHE;
}

const struct arm_event *codes_arm_event(uint32_t type, uint32_t config)
{
    static const struct arm_event events[] = {
        [PERF_COUNT_HW_CPU_CYCLES] = {"cpu_cycles", ARM_CYCLES_CONFIG},
        [PERF_COUNT_HW_INSTRUCTIONS] = {"inst_retired", 0x08},
        [PERF_COUNT_HW_CACHE_REFERENCES] = {"l1d_cache", 0x04},
        [PERF_COUNT_HW_CACHE_MISSES] = {"l1d_cache_refill", 0x03},
        [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = {"br_retired", 0},
        [PERF_COUNT_HW_BRANCH_MISSES] = {"br_mis_pred", 0x10},
        [PERF_COUNT_HW_BUS_CYCLES] = {"bus_cycles", 0x1d},
        [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = {"stall_frontend", 0x23},
        [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = {"stall_backend", 0x24},
    };
    return type == PERF_TYPE_HARDWARE && config < COUNT_OF(events) ? &events[config] : NULL;
}
