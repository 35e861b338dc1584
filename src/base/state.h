/* What is known about a number, and why an event cannot count. */
#ifndef PMTOP_BASE_STATE_H
#define PMTOP_BASE_STATE_H

#include <stdbool.h>

enum state {
    /* No reading exists: the event has no meaning on that CPU or PMU, or was not watched then. */
    STATE_ABSENT,

    /* These come with a value, from the strongest to the weakest. */
    STATE_EXACT,
    STATE_ESTIMATED,
    STATE_PARTIAL,
    STATE_SUSPECT,

    /* These do not. */
    STATE_OFFLINE,
    STATE_UNDEFINED,
    STATE_NOT_COUNTED,

    /* Of catalog entries; all but the first also stand in for readings. */
    STATE_AVAILABLE,
    STATE_UNSUPPORTED,
    STATE_MISSING_EVENT,
    STATE_NEEDS_PARAMETER,
    STATE_NO_PERMISSION,
    STATE_SAMPLING_ONLY,
    STATE_NOT_AUTHORIZED,
    STATE_DISABLED_BY_CPUID,
    STATE_NO_PMU,
    STATE_OTHER_CPU,
};

static inline bool state_has_value(enum state state)
{
    return state >= STATE_EXACT && state <= STATE_SUSPECT;
}

/* The one to report where both hold. */
static inline enum state state_weakest(enum state a, enum state b)
{
    return a > b ? a : b;
}

/* Whether a piece of a sum leaves it as it is. Nothing happens on a CPU while it is offline. */
static inline bool state_adds_nothing(enum state piece, enum state sum)
{
    return piece == STATE_ABSENT || (piece == STATE_OFFLINE && sum != STATE_ABSENT);
}

/* Of the sum of two pieces. One without a value makes it partial, unless it adds nothing. */
enum state state_of_sum(enum state a, enum state b);

/* For programs: "no-pmu". */
const char *state_name(enum state state);
bool state_from_name(const char *name, enum state *state);

/* For people: "no PMU", "not authorized", "disabled by CPUID". */
const char *state_label(enum state state);

/* The privilege levels that were counted. */
enum mode {
    MODE_ALL,
    MODE_USER,
    MODE_KERNEL
};

const char *mode_name(enum mode mode);
bool mode_from_name(const char *name, enum mode *mode);

#endif
