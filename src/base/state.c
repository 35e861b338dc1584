#include "base/state.h"

#include "base/text.h"

static const struct {
    const char *name, *label;
} states[] = {
    [STATE_ABSENT] = {"absent", ""},
    [STATE_EXACT] = {"exact", "exact"},
    [STATE_ESTIMATED] = {"estimated", "estimated"},
    [STATE_PARTIAL] = {"partial", "partial"},
    [STATE_SUSPECT] = {"suspect", "suspect"},
    [STATE_OFFLINE] = {"offline", "offline"},
    [STATE_UNDEFINED] = {"undefined", "undefined"},
    [STATE_NOT_COUNTED] = {"not-counted", "not counted"},
    [STATE_AVAILABLE] = {"available", "available"},
    [STATE_UNSUPPORTED] = {"unsupported", "unsupported"},
    [STATE_MISSING_EVENT] = {"missing-event", "missing event"},
    [STATE_NEEDS_PARAMETER] = {"needs-parameter", "needs parameter"},
    [STATE_NO_PERMISSION] = {"no-permission", "no permission"},
    [STATE_SAMPLING_ONLY] = {"sampling-only", "sampling only"},
    [STATE_NOT_AUTHORIZED] = {"not-authorized", "not authorized"},
    [STATE_DISABLED_BY_CPUID] = {"disabled-by-cpuid", "disabled by CPUID"},
    [STATE_NO_PMU] = {"no-pmu", "no PMU"},
    [STATE_OTHER_CPU] = {"other-cpu", "other CPU"},
};

static const char *const modes[] = {
    [MODE_ALL] = "all",
    [MODE_USER] = "user",
    [MODE_KERNEL] = "kernel",
};

enum state state_of_sum(enum state a, enum state b)
{
    if (state_adds_nothing(b, a) || state_adds_nothing(a, b))
        return state_adds_nothing(b, a) ? a : b;
    if (state_has_value(a) == state_has_value(b))
        return state_weakest(a, b);
    return state_weakest(state_has_value(a) ? a : b, STATE_PARTIAL);
}

const char *state_name(enum state state)
{
    return states[state].name;
}

bool state_from_name(const char *name, enum state *state)
{
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (text_equal(name, states[i].name)) {
            *state = (enum state)i;
            return true;
        }
    }
    return false;
}

const char *state_label(enum state state)
{
    return states[state].label;
}

const char *mode_name(enum mode mode)
{
    return modes[mode];
}

bool mode_from_name(const char *name, enum mode *mode)
{
    const size_t index = text_index(name, modes, COUNT_OF(modes));
    if (index < COUNT_OF(modes))
        *mode = (enum mode)index;
    return index < COUNT_OF(modes);
}
