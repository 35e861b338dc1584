/* What this user may count, found by trying, and how to be allowed more. */
#ifndef PMTOP_MACHINE_PERMISSION_H
#define PMTOP_MACHINE_PERMISSION_H

#include "machine/reader.h"
#include "perf/kernel.h"

#define PARANOID_FILE "/proc/sys/kernel/perf_event_paranoid"
#define TRACEFS_FOLDER "/sys/kernel/tracing"

enum tracefs_access {
    TRACEFS_READABLE,
    TRACEFS_FORBIDDEN,
    TRACEFS_UNMOUNTED
};

struct permission {
    bool cpu_wide;    /* whole CPUs, cgroups and uncore units */
    bool kernel_mode; /* one's own tasks, kernel mode included */
    bool own_tasks;   /* one's own tasks in user mode */
    bool paranoid_known;
    int paranoid;

    /* NULL when `cpu_wide`. The true cause (the paranoid level, a seccomp filter, a kernel
     * without perf) and the one shell command, or container flag, that unlocks the rest. */
    char *cause, *fix;

    enum tracefs_access tracefs;
    char *tracefs_path;   /* NULL when unmounted */
    char *tracefs_reason; /* cause and fix; NULL when readable */
};

/* With a NULL kernel nothing is tried, and the rights are those of a privileged user. */
void permission_probe(struct permission *permission, const struct reader *reader,
                      const struct kernel *kernel);
void permission_free(struct permission *permission);

#endif
