/* can_count user|kernel|cpus|hardware: exit 0 if the kernel counts that for this user, else 1.
 * Tests decide to skip by this, so that a fault in pmtop cannot turn them into skips. */
#include "workload.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>

int main(int argc, char **argv)
{
    const char *what = argc == 2 ? argv[1] : "";
    const bool hardware = strcmp(what, "hardware") == 0;
    const bool cpus = strcmp(what, "cpus") == 0;
    const bool kernel = cpus || strcmp(what, "kernel") == 0;
    if (!hardware && !kernel && strcmp(what, "user") != 0)
        errx(WORKLOAD_BROKEN, "usage: can_count user|kernel|cpus|hardware");

    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = hardware ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .config = hardware ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_SW_PAGE_FAULTS,
        .exclude_kernel = !kernel,
        .exclude_hv = !kernel,
    };
    const long fd =
        syscall(SYS_perf_event_open, &attr, cpus ? -1 : 0, cpus ? sched_getcpu() : -1, -1, 0);
    if (fd < 0)
        err(1, "perf_event_open");
    take_faults(1);
    uint64_t count = 0;
    return read((int)fd, &count, sizeof count) == sizeof count && count > 0 ? 0 : 1;
}
