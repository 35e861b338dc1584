/* What an event's encoding says about how it must be treated. */
#ifndef PMTOP_COUNT_EVENT_CLASS_H
#define PMTOP_COUNT_EVENT_CLASS_H

#include "event/codes.h"
#include "event/event.h"
#include "machine/machine.h"

/* Whether it needs no counter register, and so can join any number of its kind in a group. */
bool event_is_software(const struct event *event);

/* Intel's slots event, and the metric events that must be members of its group. */
bool event_is_slots(const struct machine *machine, const struct event *event);
bool event_is_topdown(const struct machine *machine, const struct event *event);
bool event_is_slots_or_topdown(const struct machine *machine, const struct event *event);

bool event_is_cycles(const struct machine *machine, const struct event *event);

/* What can count without a general counter, as bits. Each has one fixed counter at most. */
enum fixed_counter {
    FIXED_NONE = 0,
    FIXED_INSTRUCTIONS = 1,
    FIXED_CYCLES = 2,
    FIXED_REF_CYCLES = 4,
};

unsigned fixed_counters_of_pmu(const struct machine *machine, const struct pmu *pmu);
enum fixed_counter fixed_counter_of_event(const struct machine *machine, const struct event *event);

/* Whether the NMI watchdog may have a cycles event pinned on this PMU. */
bool pmu_has_watchdog(const struct machine *machine, const struct pmu *pmu);

#endif
