/* The events that come from the kernel's accounts of CPU time, and not from a perf counter. */
#ifndef PMTOP_EVENT_CPU_ACCOUNT_H
#define PMTOP_EVENT_CPU_ACCOUNT_H

enum cpu_account_kind {
    CPU_ACCOUNT_BUSY,
    CPU_ACCOUNT_STEAL,
    CPU_ACCOUNT_TOTAL,
    CPU_ACCOUNT_COUNT,
    CPU_ACCOUNT_NONE = CPU_ACCOUNT_COUNT
};

/* By an event's canonical name, which may be NULL. A recording keeps that name, and no code. */
enum cpu_account_kind cpu_account_named(const char *canonical);

#endif
