#include "count/ring.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"

enum {
    LARGEST_RING = 2 * MIB,
    SMALLEST_RING = 64 * KIB,
    STANDBY_RING = 128 * KIB,
    ALL_RINGS = 32 * MIB,
    PROBE_DELAY_NS = 100000,
};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool can_halve(size_t size)
{
    return size > SMALLEST_RING && size > page_size();
}

/* A mapping keeps its event open, so this needs one descriptor. */
static bool can_map(struct engine *engine, size_t count, size_t size)
{
    const struct opening opening = {.site = {.cpu = -1}, .group_fd = -1, .trial = true};
    VEC(void *) mapped = {0};
    int result = 0;
    while (mapped.count < count && result == 0) {
        const int fd = open_dummy(engine, &opening);
        if (fd < 0)
            break;
        void *memory = NULL;
        result = engine->kernel->map(fd, page_size() + size, &memory);
        open_close(engine, fd);
        if (result == 0)
            vec_push(&mapped, memory);
    }
    vec_each(memory, &mapped)
        engine->kernel->unmap(*memory, page_size() + size);
    vec_free(&mapped);
    return result == 0;
}

/* Without CAP_IPC_LOCK all rings come out of one budget of locked memory, part of which the user's
 * other programs may have taken, so the kernel is asked. It must hold two for each CPU: when the
 * events change, the new rings are mapped while the old ones still fill. */
static size_t choose_ring_size(struct engine *engine)
{
    const size_t cpus = cpuset_count(&engine->scope.cpus);
    size_t size = LARGEST_RING;
    while (can_halve(size) && (size * cpus > ALL_RINGS || !can_map(engine, 2 * cpus, size)))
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

void ring_open(struct engine *engine, struct instance *instance, bool is_small)
{
    if (engine->ring_size == 0 && !is_small)
        engine->ring_size = choose_ring_size(engine);
    void *memory = NULL;
    size_t size = is_small ? STANDBY_RING : engine->ring_size;
    /* Another program may have locked more memory since. */
    while (engine->kernel->map(instance->leader_fd, page_size() + size, &memory) < 0) {
        if (!can_halve(size))
            return;
        size /= 2;
    }
    struct ring *ring = mem_alloc(sizeof *ring);
    ring->page = memory;
    ring->data = (const unsigned char *)memory + page_size();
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
    engine->kernel->unmap(ring->page, page_size() + ring->data_size);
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
