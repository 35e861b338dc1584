#include "count/group/switch_ring.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "base/file.h"

enum {
    LARGEST_RING = 2 * MIB,
    SMALLEST_RING = 64 * KIB,
    STANDBY_RING = 128 * KIB,
    ALL_RINGS = 32 * MIB,
    PROBE_DELAY_NS = 100000,
};

/* Two for each CPU must fit: when the events change, the new rings are mapped while the old ones
 * still fill. */
static size_t choose_ring_size(const struct opener *opener)
{
    const size_t cpus = cpuset_count(&opener->scope->cpus);
    return ring_fit_size(opener->kernel, 2 * cpus, SMALLEST_RING,
                         ring_share(ALL_RINGS, cpus, SMALLEST_RING, LARGEST_RING));
}

static void fill_sampler(const struct opener *opener, uint64_t config, uint64_t period,
                         const struct opening *opening, union perf_attr *attr)
{
    const struct encoding encoding = {.type = PERF_TYPE_SOFTWARE, .config = config};
    open_fill_attr(opener, &encoding, opening, attr);
    attr->fields.sample_period = period;
    attr->fields.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ;
    if (!opener->no_cgroup_samples)
        attr->fields.sample_type |= PERF_SAMPLE_CGROUP;
    attr->fields.sample_id_all = 1;
}

int switches_open_leader(struct opener *opener, const struct opening *opening)
{
    union perf_attr attr;
    fill_sampler(opener, PERF_COUNT_SW_CONTEXT_SWITCHES, 1, opening, &attr);
    attr_record_tasks(&attr, SMALLEST_RING / 2);
    attr.fields.context_switch = 1;
    int fd = open_attr(opener, &attr, opening);
    if (fd == -EINVAL && !opener->no_cgroup_samples) {
        attr.fields.sample_type &= ~(uint64_t)PERF_SAMPLE_CGROUP; /* it came with Linux 5.7 */
        fd = open_attr(opener, &attr, opening);
        opener->no_cgroup_samples = fd >= 0;
    }
    return fd;
}

static int open_probe(struct opener *opener, const struct instance *instance)
{
    const struct opening opening = {.site = instance->site, .group_fd = -1, .sampled = true};
    union perf_attr attr;
    fill_sampler(opener, PERF_COUNT_SW_CPU_CLOCK, PROBE_DELAY_NS, &opening, &attr);
    const int fd = open_attr(opener, &attr, &opening);
    if (fd >= 0)
        opener->kernel->ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)instance->leader_fd);
    return fd;
}

void switches_open(struct opener *opener, struct instance *instance, bool is_small)
{
    if (opener->ring_size == 0 && !is_small)
        opener->ring_size = choose_ring_size(opener);
    struct ring ring;
    if (ring_map(&ring, opener->kernel, instance->leader_fd, SMALLEST_RING,
                 is_small ? STANDBY_RING : opener->ring_size) < 0)
        return;
    instance->stream = mem_alloc(sizeof *instance->stream);
    instance->stream->ring = ring;
    instance->stream->probe_fd = open_probe(opener, instance);
    struct epoll_event filling = {.events = EPOLLIN | EPOLLET};
    epoll_ctl(opener->activity_fd, EPOLL_CTL_ADD, instance->leader_fd, &filling);
}

void switches_start(const struct instance *instance)
{
    if (instance->stream && instance->stream->probe_fd >= 0)
        instance->stream->ring.kernel->ioctl(instance->stream->probe_fd, PERF_EVENT_IOC_REFRESH, 1);
}

void switches_close(struct opener *opener, struct instance *instance)
{
    struct switch_stream *stream = instance->stream;
    if (!stream)
        return;
    epoll_ctl(opener->activity_fd, EPOLL_CTL_DEL, instance->leader_fd, NULL);
    if (stream->probe_fd >= 0)
        open_close(opener, stream->probe_fd);
    ring_unmap(&stream->ring);
    free(stream);
    instance->stream = NULL;
}
