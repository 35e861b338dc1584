#include "count/ring.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"

enum {
    LARGEST_RING = 2 * MIB,
    SMALLEST_RING = 64 * KIB,
    ALL_RINGS = 32 * MIB,
    PROBE_DELAY_NS = 100000,
};

static size_t ring_size(const struct engine *engine)
{
    size_t size = LARGEST_RING;
    while (size > SMALLEST_RING && size * cpuset_count(&engine->scope.cpus) > ALL_RINGS)
        size /= 2;
    return size;
}

static void fill_sampler(const struct engine *engine, uint64_t config, uint64_t period,
                         const struct opening *opening, union perf_attr *attr)
{
    const struct encoding encoding = {.type = PERF_TYPE_SOFTWARE, .config = config};
    open_fill_attr(engine, &encoding, opening, attr);
    attr->fields.sample_period = period;
    attr->fields.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ;
    if (!engine->no_cgroup_samples)
        attr->fields.sample_type |= PERF_SAMPLE_CGROUP;
    attr->fields.sample_id_all = 1;
}

int ring_open_sampler(struct engine *engine, const struct opening *opening)
{
    union perf_attr attr;
    fill_sampler(engine, PERF_COUNT_SW_CONTEXT_SWITCHES, 1, opening, &attr);
    struct perf_event_attr *fields = &attr.fields;
    fields->comm = fields->comm_exec = fields->task = fields->context_switch = 1;
    fields->watermark = 1;
    fields->wakeup_watermark = SMALLEST_RING / 2;
    int fd = open_attr(engine, &attr, opening);
    if (fd == -EINVAL && !engine->no_cgroup_samples) {
        fields->sample_type &= ~(uint64_t)PERF_SAMPLE_CGROUP; /* it came with Linux 5.7 */
        fd = open_attr(engine, &attr, opening);
        engine->no_cgroup_samples = fd >= 0;
    }
    return fd;
}

static int open_probe(struct engine *engine, const struct instance *instance)
{
    const struct opening opening = {.site = instance->site, .group_fd = -1, .sampled = true};
    union perf_attr attr;
    fill_sampler(engine, PERF_COUNT_SW_CPU_CLOCK, PROBE_DELAY_NS, &opening, &attr);
    const int fd = open_attr(engine, &attr, &opening);
    if (fd >= 0)
        engine->kernel->ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)instance->leader_fd);
    return fd;
}

void ring_open(struct engine *engine, struct instance *instance)
{
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *memory = NULL;
    size_t size = ring_size(engine);
    /* The limit on locked memory may allow only a smaller one. */
    while (engine->kernel->map(instance->leader_fd, page_size + size, &memory) < 0) {
        size /= 2;
        if (size < SMALLEST_RING || size < page_size)
            return;
    }
    struct ring *ring = mem_alloc(sizeof *ring);
    ring->page = memory;
    ring->data = (const unsigned char *)memory + page_size;
    ring->data_size = size;
    ring->probe_fd = open_probe(engine, instance);
    instance->ring = ring;
    struct epoll_event filling = {.events = EPOLLIN | EPOLLET};
    epoll_ctl(engine->activity_fd, EPOLL_CTL_ADD, instance->leader_fd, &filling);
}

void ring_start(const struct engine *engine, const struct instance *instance)
{
    if (instance->ring && instance->ring->probe_fd >= 0)
        engine->kernel->ioctl(instance->ring->probe_fd, PERF_EVENT_IOC_REFRESH, 1);
}

void ring_close(struct engine *engine, struct instance *instance)
{
    struct ring *ring = instance->ring;
    if (!ring)
        return;
    epoll_ctl(engine->activity_fd, EPOLL_CTL_DEL, instance->leader_fd, NULL);
    if (ring->probe_fd >= 0)
        open_close(engine, ring->probe_fd);
    engine->kernel->unmap(ring->page, (size_t)sysconf(_SC_PAGESIZE) + ring->data_size);
    free(ring);
    instance->ring = NULL;
}

uint64_t ring_head(const struct ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

const struct perf_event_header *ring_record(const struct ring *ring, uint64_t position,
                                            uint64_t end, uint64_t scratch[static RECORD_WORDS])
{
    if (position >= end)
        return NULL;
    const size_t offset = (size_t)(position & (ring->data_size - 1));
    const struct perf_event_header *header = (const void *)(ring->data + offset);
    const size_t size = header->size;
    if (size < sizeof *header || size % sizeof scratch[0] != 0 || size > end - position)
        return NULL;
    const size_t before_wrap = ring->data_size - offset;
    if (size <= before_wrap)
        return header;
    memcpy(scratch, header, before_wrap);
    memcpy((unsigned char *)scratch + before_wrap, ring->data, size - before_wrap);
    return (const void *)scratch;
}

void ring_release(struct ring *ring)
{
    __atomic_store_n(&ring->page->data_tail, ring->consumed, __ATOMIC_RELEASE);
}
