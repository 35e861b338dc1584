#include "perf/ring.h"

#include <unistd.h>

#include "base/containers/vec.h"

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static bool can_halve(size_t size, size_t smallest)
{
    return size > smallest && size > page_size();
}

/* A mapping keeps its event open, so this needs one descriptor. */
static bool can_map(const struct kernel *kernel, size_t count, size_t size)
{
    union perf_attr attr;
    encoding_to_attr(&encoding_dummy, &attr);
    VEC(struct ring) mapped = {0};
    int result = 0;
    while (mapped.count < count && result == 0) {
        const int fd = kernel->open(&attr, 0, -1, -1, 0);
        if (fd < 0)
            break;
        result = ring_map(vec_add(&mapped), kernel, fd, size, size);
        kernel->close(fd);
    }
    vec_each(ring, &mapped)
        ring_unmap(ring);
    vec_free(&mapped);
    return result == 0;
}

size_t ring_fit_size(const struct kernel *kernel, size_t count, size_t smallest, size_t largest)
{
    size_t size = largest;
    while (can_halve(size, smallest) && !can_map(kernel, count, size))
        size /= 2;
    return size;
}

int ring_map(struct ring *ring, const struct kernel *kernel, int fd, size_t smallest,
             size_t largest)
{
    *ring = (struct ring){0};
    void *memory = NULL;
    size_t size = largest > page_size() ? largest : page_size();
    for (int result; (result = kernel->map(fd, page_size() + size, &memory)) < 0; size /= 2) {
        if (!can_halve(size, smallest))
            return result;
    }
    *ring = (struct ring){.kernel = kernel,
                          .page = memory,
                          .data = (const unsigned char *)memory + page_size(),
                          .size = size};
    return 0;
}

void ring_unmap(struct ring *ring)
{
    if (ring->page)
        ring->kernel->unmap(ring->page, page_size() + ring->size);
    *ring = (struct ring){0};
}

size_t ring_share(size_t total, size_t count, size_t smallest, size_t largest)
{
    size_t size = largest;
    while (can_halve(size, smallest) && size * count > total)
        size /= 2;
    return size;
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
    const size_t offset = (size_t)(position & (ring->size - 1));
    const struct perf_event_header *header = (const void *)(ring->data + offset);
    const size_t size = header->size;
    if (size < sizeof *header || size % sizeof scratch[0] != 0 || size > end - position)
        return NULL;
    const size_t before_wrap = ring->size - offset;
    if (size <= before_wrap)
        return header;
    memcpy(scratch, header, before_wrap);
    memcpy((unsigned char *)scratch + before_wrap, ring->data, size - before_wrap);
    return (const void *)scratch;
}

bool ring_release(struct ring *ring, size_t largest_record)
{
    const uint64_t before = ring->released;
    ring->released = ring->position;
    __atomic_store_n(&ring->page->data_tail, ring->position, __ATOMIC_RELEASE);
    return ring_head(ring) - before + largest_record > ring->size;
}
