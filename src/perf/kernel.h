/* The seam to the kernel: the perf system calls, and the encoded event that they take. */
#ifndef PMTOP_PERF_KERNEL_H
#define PMTOP_PERF_KERNEL_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct encoding {
    uint32_t type;
    uint64_t config, config1, config2, config3;
    uint32_t bp_type; /* of a breakpoint, whose address and length are config1 and config2 */
    bool exclude_user, exclude_kernel, exclude_hv, exclude_guest, exclude_host, exclude_idle;
};

/* An event that counts nothing, and that any user may open on a task of theirs. */
extern const struct encoding encoding_dummy;

bool encoding_equal(const struct encoding *a, const struct encoding *b);

/* perf_event_attr, with the room that newer kernels give it whatever the headers here say. */
union perf_attr {
    struct perf_event_attr fields;
    uint64_t words[32];
};

/* Zeroes `attr`, then sets its size and what the encoding holds. */
void encoding_to_attr(const struct encoding *encoding, union perf_attr *attr);

/* Each call returns a negated errno on failure, and may be made from any thread. */
struct kernel {
    /* Always close-on-exec. */
    int (*open)(const union perf_attr *attr, pid_t pid, int cpu, int group_fd, unsigned long flags);
    ssize_t (*read)(int fd, void *buffer, size_t size);
    int (*ioctl)(int fd, unsigned long request, unsigned long argument);
    int (*close)(int fd);
    int (*map)(int fd, size_t size, void **ring);
    int (*unmap)(void *ring, size_t size);
    uint64_t (*now_ns)(void); /* the clock that enabled and running times follow */
};

extern const struct kernel kernel_linux;

/* Opens the event, switched off, and closes it again. Returns 0, or the errno of the refusal. */
int kernel_try_open(const struct kernel *kernel, const struct encoding *encoding, pid_t pid,
                    int cpu, unsigned long flags);

#endif
