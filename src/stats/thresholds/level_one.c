#include "stats/thresholds/level_one.h"

#include "base/text.h"

/* Only AMD has the last. */
static const char *const part_names[LEVEL_ONE_LIMIT] = {
    "frontend_bound", "bad_speculation", "backend_bound", "retiring", "smt_contention"};

const char level_one_reason[] =
    "top-down's first level does not add up to 100%, as when a hypervisor filters events; 'pmtop "
    "selftest' checks the counters";

/* LEVEL_ONE_LIMIT for a watch that is no part. */
static size_t part_of(const struct watch *watch)
{
    if (watch->kind != KIND_METRIC || watch->is_users || !watch->name)
        return LEVEL_ONE_LIMIT;
    const char *name = watch->name + (strncasecmp(watch->name, "tma_", 4) ? 0 : 4);
    size_t part = 0;
    while (part < LEVEL_ONE_LIMIT && !text_equal_any_case(name, part_names[part]))
        part++;
    return part;
}

struct level_one level_one_find(const struct watch *watch, struct watch *const watches[],
                                size_t count, const struct machine *machine)
{
    struct level_one level = {0};
    if (part_of(watch) == LEVEL_ONE_LIMIT)
        return level;
    for (size_t i = 0; i < count; i++) {
        const size_t part = part_of(watches[i]);
        if (part < LEVEL_ONE_LIMIT && text_equal(watches[i]->core_type, watch->core_type) &&
            watches[i]->state == STATE_AVAILABLE && (!level.parts[part] || watches[i] == watch))
            level.parts[part] = watches[i];
    }
    while (level.count < LEVEL_ONE_LIMIT && level.parts[level.count])
        level.count++;
    if (level.count < LEVEL_ONE_LIMIT - 1)
        return (struct level_one){0};
    /* A log's machine is not known, and may be AMD's. */
    const bool is_known = machine->core_pmu_count > 0;
    level.lacks_contention =
        level.count < LEVEL_ONE_LIMIT &&
        (!is_known || (machine->x86.vendor == X86_AMD && machine->topology.smt_active));
    return level;
}

/* Older catalogs give a bare fraction. */
double level_one_percent(const struct watch *watch, double number)
{
    return text_is_empty(watch->unit) && watch->scale == 1 ? 100 * number : number;
}

/* The vendors' formulas are approximate, and parts that took turns saw different work. The other
 * thread of a busy core can take about half of the slots. */
bool level_one_adds_up(const struct level_one *level, double percent, bool is_estimate)
{
    const double margin = is_estimate ? 40 : 20, most_contention = 50;
    return percent <= 100 + margin &&
           percent >= 100 - margin - (level->lacks_contention ? most_contention : 0);
}
