/* What the workloads share. Each is one file, linked with nothing of pmtop. */
#ifndef PMTOP_TESTS_WORKLOAD_H
#define PMTOP_TESTS_WORKLOAD_H

#include <err.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    WORKLOAD_BROKEN = 2
};

static inline uint64_t count_argument(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] < '0' || argv[1][0] > '9')
        errx(WORKLOAD_BROKEN, "usage: %s COUNT", argv[0]);
    char *end = NULL;
    errno = 0;
    uint64_t count = strtoull(argv[1], &end, 10);
    if (errno || *end)
        errx(WORKLOAD_BROKEN, "not a count: %s", argv[1]);
    return count;
}

/* Takes exactly `count` page faults in user mode, in little memory. */
static inline void take_faults(uint64_t count)
{
    const size_t pages = 256;
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    const size_t size = pages * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(WORKLOAD_BROKEN, "mmap");
    /* This fails only on a kernel that has no huge pages. */
    (void)madvise(memory, size, MADV_NOHUGEPAGE);
    for (uint64_t done = 0; done < count; done++) {
        if (done % pages == 0 && madvise(memory, size, MADV_DONTNEED) != 0)
            err(WORKLOAD_BROKEN, "madvise");
        ((volatile char *)memory)[done % pages * page_size] = 1;
    }
    munmap(memory, size);
}

static inline uint64_t voluntary_switches(void)
{
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        err(WORKLOAD_BROKEN, "getrusage");
    return (uint64_t)usage.ru_nvcsw;
}

/* Gives up the CPU exactly `count` times; preemption adds to that. A sleep this short can be over
 * before it began, so the kernel's own tally decides. */
static inline void take_switches(uint64_t count)
{
    const struct timespec nap = {.tv_nsec = 20000};
    const uint64_t goal = voluntary_switches() + count;
    while (voluntary_switches() < goal)
        nanosleep(&nap, NULL);
}

#endif
