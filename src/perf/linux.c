#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "perf/kernel.h"

static long or_errno(long result)
{
    return result < 0 ? -errno : result;
}

static int linux_open(const union perf_attr *attr, pid_t pid, int cpu, int group_fd,
                      unsigned long flags)
{
    /* The kernel writes its own size into a structure that it finds too big. */
    union perf_attr copy = *attr;
    return (int)or_errno(
        syscall(SYS_perf_event_open, &copy, pid, cpu, group_fd, flags | PERF_FLAG_FD_CLOEXEC));
}

static ssize_t linux_read(int fd, void *buffer, size_t size)
{
    return or_errno(read(fd, buffer, size));
}

static int linux_ioctl(int fd, unsigned long request, unsigned long argument)
{
    return (int)or_errno(ioctl(fd, request, argument));
}

static int linux_close(int fd)
{
    return (int)or_errno(close(fd));
}

static int linux_map(int fd, size_t size, void **ring)
{
    *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return *ring == MAP_FAILED ? -errno : 0;
}

static int linux_unmap(void *ring, size_t size)
{
    return (int)or_errno(munmap(ring, size));
}

const struct kernel kernel_linux = {
    .open = linux_open,
    .read = linux_read,
    .ioctl = linux_ioctl,
    .close = linux_close,
    .map = linux_map,
    .unmap = linux_unmap,
    .now_ns = clock_now_ns,
};
