#include "count/group/switch_ring.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "base/files/file.h"

enum {
    LARGEST_RING = 2 * MIB,
    SMALLEST_RING = 64 * KIB,
    STANDBY_RING = 128 * KIB,
    ALL_RINGS = 32 * MIB,
    ONE_SHOT_DELAY_NS = 100000,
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

int switch_ring_open_leader(struct opener *opener, const struct opening *opening)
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

static int open_one_shot(struct opener *opener, const struct open_group *open)
{
    const struct opening opening = {.where = open->where, .group_fd = -1, .sampled = true};
    union perf_attr attr;
    fill_sampler(opener, PERF_COUNT_SW_CPU_CLOCK, ONE_SHOT_DELAY_NS, &opening, &attr);
    const int fd = open_attr(opener, &attr, &opening);
    if (fd >= 0)
        opener->kernel->ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)open->leader_fd);
    return fd;
}

void switch_ring_open(struct opener *opener, struct open_group *open, bool is_small)
{
    if (opener->ring_size == 0 && !is_small)
        opener->ring_size = choose_ring_size(opener);
    struct ring ring;
    if (ring_map(&ring, opener->kernel, open->leader_fd, SMALLEST_RING,
                 is_small ? STANDBY_RING : opener->ring_size) < 0)
        return;
    open->switches = mem_alloc(sizeof *open->switches);
    open->switches->ring = ring;
    open->switches->one_shot_fd = open_one_shot(opener, open);
    struct epoll_event filling = {.events = EPOLLIN | EPOLLET};
    epoll_ctl(opener->activity_fd, EPOLL_CTL_ADD, open->leader_fd, &filling);
}

void switch_ring_sample(const struct open_group *open)
{
    if (open->switches && open->switches->one_shot_fd >= 0)
        open->switches->ring.kernel->ioctl(open->switches->one_shot_fd, PERF_EVENT_IOC_REFRESH, 1);
}

void switch_ring_close(struct opener *opener, struct open_group *open)
{
    struct switch_ring *switches = open->switches;
    if (!switches)
        return;
    epoll_ctl(opener->activity_fd, EPOLL_CTL_DEL, open->leader_fd, NULL);
    if (switches->one_shot_fd >= 0)
        open_close(opener, switches->one_shot_fd);
    ring_unmap(&switches->ring);
    free(switches);
    open->switches = NULL;
}
