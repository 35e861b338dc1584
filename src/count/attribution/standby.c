#include "count/attribution/standby.h"

#include "base/clock.h"
#include "count/event_class.h"

/* Reading a context switch takes about a microsecond. */
enum {
    STANDBY_SWITCHES = 20000,
    STANDBY_SWITCHES_PER_MS = 2,
    STANDBY_CPUS = 64,
    STANDBY_EVENTS = 16,
};

static bool counts_hardware(const struct live_target *live)
{
    vec_each(counter, live->set->counters) {
        if ((*counter)->pmu_event_count > 0 && (*counter)->event.class == PMU_CORE)
            return true;
    }
    return false;
}

static bool is_cheap(const struct standby *standby, const struct live_target *live,
                     uint64_t switches_read)
{
    const size_t cpus = cpuset_count(&live->set->scope->cpus);
    size_t events = 0;
    vec_each(counter, live->set->counters)
        events += (*counter)->pmu_event_count > 0 && event_is_software(&(*counter)->event);
    if (events == 0 || events > STANDBY_EVENTS || cpus > STANDBY_CPUS ||
        cpus * STANDBY_EVENTS > live->set->opener->descriptors.limit / 4)
        return false;
    if (standby->start_ns == 0 || switches_read <= STANDBY_SWITCHES)
        return true;
    const uint64_t elapsed_ms = (clock_now_ns() - standby->start_ns) / NS_PER_MS;
    return standby->level == ATTRIBUTE_SOFTWARE &&
           switches_read <= STANDBY_SWITCHES + STANDBY_SWITCHES_PER_MS * elapsed_ms;
}

enum attribution_level standby_level_due(const struct standby *standby,
                                         const struct live_target *live, uint64_t switches_read)
{
    if (!live->sideband || live->no_attribution)
        return ATTRIBUTE_NOTHING;
    if (tasks_have_detached(&live->tasks))
        return standby->level == ATTRIBUTE_SOFTWARE && !counts_hardware(live) ? ATTRIBUTE_SOFTWARE
                                                                              : ATTRIBUTE_ALL;
    return !standby->is_off && is_cheap(standby, live, switches_read) ? ATTRIBUTE_SOFTWARE
                                                                      : ATTRIBUTE_NOTHING;
}
