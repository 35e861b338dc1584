/* The kernel's own accounts of each CPU's time, from /proc/stat. They need no PMU and no rights. */
#ifndef PMTOP_MACHINE_CPU_TIMES_H
#define PMTOP_MACHINE_CPU_TIMES_H

#include <stdbool.h>
#include <stdint.h>

#define CPU_TIMES_FILE "/proc/stat"

/* The file counts in USER_HZ, which is 100 on every architecture but Alpha. */
enum {
    CPU_TIMES_STEP_NS = 10 * 1000 * 1000
};

/* Since the boot, in steps. */
struct cpu_times {
    int cpu;
    uint64_t user, system; /* without niced tasks, which perf leaves out */
    uint64_t busy;         /* user, nice, system and interrupts; the first two include guests */
    uint64_t idle;         /* with iowait, which by itself can run backwards */
    uint64_t steal;        /* the hypervisor ran something else */
};

/* Takes the next CPU's line from the file's text, and moves `*text` past it. False when there is
 * none. An offline CPU has no line. */
bool cpu_times_next(const char **text, struct cpu_times *times);

#endif
