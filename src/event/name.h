/* The parts of an event's name, as perf prints it or a formula writes it. */
#ifndef PMTOP_EVENT_NAME_H
#define PMTOP_EVENT_NAME_H

#include "base/state.h"

enum {
    EVENT_NAME_SIZE = 512
};

struct event_name {
    char name[EVENT_NAME_SIZE]; /* without modifiers or a core PMU; with slashes, not at signs */
    char core_type[64];         /* "cpu_atom" in "cpu_atom/cycles/u"; else "" */
    char arm_pmu[64];           /* a core type only beside another, as on big.LITTLE; else "" */
    enum mode mode;
};

void event_name_parse(struct event_name *parts, const char *text);

#endif
