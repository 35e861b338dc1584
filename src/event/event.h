/* An event made ready for one machine: what to open, and how to read the result. */
#ifndef PMTOP_EVENT_EVENT_H
#define PMTOP_EVENT_EVENT_H

#include "base/containers/vec.h"
#include "base/state.h"
#include "machine/pmu.h"

/* In the encoding of an event whose PMU is absent and gets its number at boot. */
#define TYPE_UNKNOWN UINT32_MAX

/* One PMU instance. An uncore event has several, whose counts add up. */
struct event_part {
    const struct pmu *pmu; /* the machine's; NULL for software events, tracepoints, absent PMUs */
    struct encoding encoding;
};

struct event {
    char *name;        /* as the user wrote it; what a wildcard or a group stands for */
    char *canonical;   /* the catalog entry's main name, without modifiers; NULL for raw codes */
    char *core_type;   /* the core PMU's name where a hybrid CPU has an event for each; else NULL */
    char *description; /* may be NULL */
    char *perf;        /* a spelling that `perf stat -e` takes; may be NULL */
    enum pmu_class class;
    char *filter;                 /* the kernel's filter, for a tracepoint; or NULL */
    VEC(struct event_part) parts; /* at least one when available */
    enum mode mode;               /* as asked for */
    double scale;                 /* from a count to `unit` */
    char *unit;                   /* NULL for a plain count */
    bool is_clock;                /* cpu-clock, task-clock: enters formulas unscaled, in ns */
    bool is_level;                /* sysfs `.snapshot`: take no difference */
    bool per_package;
    bool per_core;    /* perf's percore term: the rows of a core's CPUs are summed into one */
    unsigned units;   /* of an uncore event, once counted: how many, if a socket has several */
    bool kernel_only; /* can only read 0 in user mode */
    bool provisional; /* from the quick catalog, and the full one might define it otherwise */
    unsigned group;   /* events written in one pair of braces share a number above 0 */
    enum state state; /* STATE_AVAILABLE, or why not */
    char *reason;     /* cause and fix; NULL when available */
};

struct event_list {
    VEC_OF(struct event);
};

/* Replaces the state and the reason. */
void event_refuse(struct event *event, enum state state, const char *format, ...) PRINTF_LIKE(3, 4);

/* Has it count in that mode alone, whatever its modifiers say, if its PMU tells modes apart. */
void event_restrict_mode(struct event *event, enum mode mode);

/* Whether one counter can serve both. */
bool event_same_counter(const struct event *a, const struct event *b);

/* Whether it counts for a core, a cache or a socket, and is only read through one CPU of each. */
static inline bool event_is_uncore(const struct event *event)
{
    return event->class == PMU_UNCORE || event->per_package;
}

/* What perf calls tool events: times that pmtop reads by itself, as no PMU counts them. They are
 * software events of TYPE_UNKNOWN, with these numbers as their config. */
enum tool_event {
    TOOL_NONE,
    TOOL_DURATION_TIME,
    TOOL_USER_TIME,
    TOOL_SYSTEM_TIME,
};

/* For an event of this machine's; a recorded one has no encoding. */
enum tool_event event_tool(const struct event *event);

/* From a count to what a formula sees: as in perf, nanoseconds for the clocks, and seconds for
 * user_time and system_time. */
double event_formula_scale(const struct event *event);

/* Such as msr/cpu_thermal_margin/. Several CPUs have a mean of it, and no sum. */
bool event_is_temperature(const struct event *event);

void event_copy(struct event *copy, const struct event *event);
void event_free(struct event *event);
void event_list_free(struct event_list *list);

#endif
