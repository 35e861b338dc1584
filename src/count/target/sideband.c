#include "count/target/sideband.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "base/files/file.h"
#include "perf/attr.h"
#include "perf/ring.h"

enum {
    LARGEST_RING = 128 * KIB,
    SMALLEST_RING = 32 * KIB,
    ALL_RINGS = 4 * MIB,
    LARGEST_RECORD = 4 * KIB + 128, /* a mapping's, with the longest path */
    MOST_EVENTS = 16384,
    MOST_SWEEPS = 8,
};

struct cpu_ring {
    int cpu;
    _Atomic int fd; /* of the event that holds the mapping; -1 until there is one */
    struct ring ring;
};

struct sideband {
    const struct kernel *kernel;
    struct descriptors *descriptors;
    int epoll_fd;
    size_t ring_size;
    bool is_cpu_wide;
    atomic_bool is_blind, has_lost;
    VEC(struct cpu_ring) rings;
    VEC(int) fds;
    uint64_t scratch[RECORD_WORDS];
};

static int open_event(const struct sideband *sideband, pid_t tid, int cpu)
{
    union perf_attr attr;
    encoding_to_attr(&encoding_dummy, &attr);
    attr_record_tasks(&attr, (uint32_t)sideband->ring_size / 4);
    attr_use_monotonic_clock(&attr);
    attr.fields.inherit = tid > 0;
    attr.fields.mmap = 1;
    return sideband->kernel->open(&attr, tid, cpu, -1, 0);
}

static int map_ring(const struct sideband *sideband, struct cpu_ring *ring, int fd)
{
    const size_t size = sideband->ring_size;
    const int result = ring_map(&ring->ring, sideband->kernel, fd, size, size);
    if (result < 0)
        return result;
    ring->fd = fd;
    struct epoll_event filling = {.events = EPOLLIN | EPOLLET};
    epoll_ctl(sideband->epoll_fd, EPOLL_CTL_ADD, fd, &filling);
    return 0;
}

/* Returns 0 or a negated errno. */
static int add_event(struct sideband *sideband, struct cpu_ring *ring, pid_t tid)
{
    const int fd = open_event(sideband, tid, ring->cpu);
    if (fd < 0)
        return fd;
    vec_push(&sideband->fds, fd);
    sideband->descriptors->spare++;
    if (ring->fd < 0)
        return map_ring(sideband, ring, fd);
    return sideband->kernel->ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)ring->fd);
}

static bool add_events(struct sideband *sideband, pid_t tid)
{
    vec_each(ring, &sideband->rings) {
        const int error = -add_event(sideband, ring, tid);
        /* The task has gone, or the CPU is offline. */
        if (error != 0 && error != ESRCH && error != ENODEV)
            return false;
    }
    return true;
}

struct sideband *sideband_open(const struct machine *machine, size_t threads,
                               struct descriptors *descriptors, int epoll_fd)
{
    const bool is_cpu_wide = machine->permission.cpu_wide;
    const size_t cpus = cpuset_count(&machine->topology.present);
    const size_t events = is_cpu_wide ? cpus : cpus * threads;
    if (events > MOST_EVENTS || events > descriptors->limit / 4)
        return NULL;
    struct sideband *sideband = mem_alloc(sizeof *sideband);
    sideband->kernel = machine->kernel;
    sideband->descriptors = descriptors;
    sideband->epoll_fd = epoll_fd;
    sideband->ring_size = ring_share(ALL_RINGS, cpus, SMALLEST_RING, LARGEST_RING);
    sideband->is_cpu_wide = is_cpu_wide;
    cpuset_each(cpu, &machine->topology.present) {
        struct cpu_ring *ring = vec_add(&sideband->rings);
        ring->cpu = cpu;
        ring->fd = -1;
    }
    if (is_cpu_wide && !add_events(sideband, -1)) {
        sideband_close(sideband);
        return NULL;
    }
    return sideband;
}

void sideband_close(struct sideband *sideband)
{
    if (!sideband)
        return;
    vec_each(ring, &sideband->rings)
        ring_unmap(&ring->ring);
    vec_each(fd, &sideband->fds)
        sideband->kernel->close(*fd);
    sideband->descriptors->spare -= sideband->fds.count;
    vec_free(&sideband->rings);
    vec_free(&sideband->fds);
    free(sideband);
}

void sideband_follow(struct sideband *sideband, pid_t tid)
{
    if (!sideband->is_cpu_wide && !sideband->is_blind && !add_events(sideband, tid))
        sideband->is_blind = true;
}

/* Returns whether it held anything. */
static bool read_ring(struct sideband *sideband, struct ring *ring, struct tasks *tasks)
{
    const uint64_t head = ring_head(ring);
    if (head == ring->position)
        return false;
    for (const struct perf_event_header *record;
         (record = ring_record(ring, ring->position, head, sideband->scratch));) {
        tasks_note(tasks, record);
        ring->position += record->size;
    }
    if (ring_release(ring, LARGEST_RECORD)) {
        sideband->has_lost = true;
        tasks->finds_detached = false;
    }
    return true;
}

/* A task's records lie in the rings of the CPUs that it ran on. Only after a sweep that finds
 * nothing new is it certain that none has been passed over in favour of a later one. */
void sideband_read(struct sideband *sideband, struct tasks *tasks)
{
    tasks->finds_detached = !sideband->is_blind;
    tasks->sees_detached = sideband->is_cpu_wide;
    bool found = true;
    for (int sweep = 0; found && sweep < MOST_SWEEPS; sweep++) {
        found = false;
        vec_each(ring, &sideband->rings)
            found = (ring->fd >= 0 && read_ring(sideband, &ring->ring, tasks)) || found;
    }
    tasks_apply_notes(tasks);
    if (tasks->finds_detached)
        return;
    vec_each(task, &tasks->known)
        task->in_exec = false;
}

void sideband_mark_blind(struct sideband *sideband)
{
    sideband->is_blind = true;
}

bool sideband_is_blind(const struct sideband *sideband)
{
    return sideband->is_blind;
}

bool sideband_is_complete(const struct sideband *sideband)
{
    return sideband && !sideband->is_blind && !sideband->has_lost;
}
