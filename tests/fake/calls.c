/* The system calls. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "fake/model.h"

enum {
    MLOCK_BYTES_PER_CPU = 516 * 1024 /* kernel.perf_event_mlock_kb */
};

struct fake_settings fake;
struct fake_model model = {.lock = PTHREAD_MUTEX_INITIALIZER};

void model_enter(void)
{
    pthread_mutex_lock(&model.lock);
    const uint64_t now_ns = model.own_clock ? model.now_ns : clock_now_ns() - model.origin_ns;
    while (model.hotplugs.count > 0 && model.hotplugs.items[0].at_ns <= now_ns) {
        const struct fake_hotplug hotplug = model.hotplugs.items[0];
        vec_remove(&model.hotplugs, 0);
        model.now_ns = hotplug.at_ns > model.now_ns ? hotplug.at_ns : model.now_ns;
        schedule_set_online(hotplug.cpu, hotplug.online);
    }
    model.now_ns = now_ns;
}

void model_leave(void)
{
    pthread_mutex_unlock(&model.lock);
}

/* Takes the lock. Returns the errno that this call is to fail with, or 0. */
static int begin_call(enum fake_call call)
{
    if (fake.before_call)
        fake.before_call(call);
    model_enter();
    const size_t number = ++model.census.calls[call];
    const size_t failures = fake.fail_count ? fake.fail_count : 1;
    const bool fails = call == fake.fail_call && fake.fail_at != 0 && number >= fake.fail_at &&
                       number - fake.fail_at < failures;
    return fails ? fake.fail_error : 0;
}

static int end_call(int error, int result)
{
    model_leave();
    return error ? -error : result;
}

static struct fake_event *event_at(int fd)
{
    const size_t at = (size_t)fd - FIRST_FAKE_FD;
    if (fd >= FIRST_FAKE_FD && at < model.by_fd.count && model.by_fd.items[at])
        return model.by_fd.items[at];
    model.census.bad_calls++;
    return NULL;
}

static void reschedule(struct fake_event *leader)
{
    vec_each(member, &leader->members)
        (*member)->unscheduled = false;
    schedule_place_pinned(leader);
}

/* cpu-clock and task-clock are PMUs of their own. */
static uint64_t software_pmu(const struct fake_event *event)
{
    const bool is_clock =
        event->attr.type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
    return is_clock ? UINT64_MAX - event->config : event->attr.type;
}

static int install(struct fake_event *event, struct fake_event *leader)
{
    schedule_prepare(event);
    event->id = ++model.last_id;
    event->enabled = !event->attr.disabled || (event->attr.enable_on_exec && event->pid > 0);
    event->updated_ns = model.now_ns;
    event->leader = leader ? leader : event;
    if (!leader)
        vec_push(schedule_context(event), event);
    vec_push(&event->leader->members, event);
    if (leader && leader->enabled && !leader->attr.enable_on_exec && !rules_group_pmu(leader) &&
        software_pmu(event) != software_pmu(leader))
        event->unscheduled = true;
    else
        reschedule(event->leader);
    model.census.open_events++;
    model.census.pinned_events += event->attr.pinned;
    if (model.free_fds.count == 0) {
        vec_push(&model.free_fds, model.by_fd.count);
        vec_push(&model.by_fd, NULL);
    }
    const size_t at = model.free_fds.items[--model.free_fds.count];
    model.by_fd.items[at] = event;
    return FIRST_FAKE_FD + (int)at;
}

static int fake_open(const union perf_attr *attr, pid_t pid, int cpu, int group_fd,
                     unsigned long flags)
{
    int error = begin_call(FAKE_OPEN);
    struct fake_event wanted = {
        .attr = attr->fields, .pid = flags & PERF_FLAG_PID_CGROUP ? -1 : pid, .cpu = cpu};
    struct fake_event *leader = group_fd < 0 ? NULL : event_at(group_fd);
    if (!error)
        error = group_fd >= 0 && !leader ? EBADF : rules_admit(&wanted, leader, flags);
    if (error)
        return end_call(error, 0);
    struct fake_event *event = mem_alloc(sizeof *event);
    *event = wanted;
    return end_call(0, install(event, leader));
}

static ssize_t fake_read(int fd, void *buffer, size_t size)
{
    const int error = begin_call(FAKE_READ);
    const struct fake_event *event = event_at(fd);
    if (error || !event || event->in_error)
        return end_call(event ? error : EBADF, 0);
    struct fake_event *leader = event->leader;
    if (tasks_copies_differ(leader) && (leader->attr.read_format & PERF_FORMAT_GROUP))
        return end_call(ECHILD, 0);
    records_play_tasks(leader);
    schedule_run(leader, model.now_ns);
    records_write_samples(leader);
    /* As a real clock does, this one moves between two reads, though too little to count in. */
    if (model.own_clock && leader->pid <= 0)
        schedule_nudge(leader);
    uint64_t words[2048];
    const size_t needed = records_fill_read(leader, words) * sizeof words[0];
    if (needed <= size)
        memcpy(buffer, words, needed);
    return end_call(needed <= size ? 0 : ENOSPC, (int)needed);
}

static int fake_ioctl(int fd, unsigned long request, unsigned long argument)
{
    const int error = begin_call(FAKE_IOCTL);
    struct fake_event *event = event_at(fd);
    if (error || !event)
        return end_call(event ? error : EBADF, 0);
    if (request == PERF_EVENT_IOC_ID) {
        memcpy((void *)argument, &event->id, sizeof event->id); /* NOLINT(*-int-to-ptr) */
    } else if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE) {
        schedule_prepare(event);
        event->enabled = request == PERF_EVENT_IOC_ENABLE;
        event->in_error = false;
        if (event == event->leader)
            reschedule(event);
    } else if (request == PERF_EVENT_IOC_SET_OUTPUT) {
        event->output = fake.writes_samples ? event_at((int)argument) : NULL;
    } else if (request != PERF_EVENT_IOC_REFRESH) {
        return end_call(ENOTTY, 0);
    }
    return end_call(0, 0);
}

static void remove_from(struct fake_events *events, const struct fake_event *event)
{
    size_t at = events->count - 1;
    while (events->items[at] != event)
        at--;
    vec_remove(events, at);
}

/* As in Linux, the descriptor goes whatever is returned. */
static int fake_close(int fd)
{
    const int error = begin_call(FAKE_CLOSE);
    struct fake_event *event = event_at(fd);
    if (!event)
        return end_call(EBADF, 0);
    schedule_prepare(event);
    if (event == event->leader) {
        schedule_dissolve(event);
        remove_from(schedule_context(event), event);
    } else {
        remove_from(&event->leader->members, event);
    }
    model.census.open_events--;
    model.census.pinned_events -= event->attr.pinned;
    model.by_fd.items[fd - FIRST_FAKE_FD] = NULL;
    vec_push(&model.free_fds, (size_t)fd - FIRST_FAKE_FD);
    vec_free(&event->members);
    vec_free(&event->heirs);
    free(event);
    return end_call(error, 0);
}

static int fake_map(int fd, size_t size, void **ring)
{
    const int error = begin_call(FAKE_MAP);
    struct fake_event *event = event_at(fd);
    if (error || !event)
        return end_call(event ? error : EBADF, 0);
    const size_t data_size = size - (size_t)sysconf(_SC_PAGESIZE);
    if ((data_size & (data_size - 1)) != 0 || (event->cpu < 0 && event->attr.inherit))
        return end_call(EINVAL, 0);
    if (fake.memlock != FAKE_ANY &&
        model.locked_bytes + size >
            MLOCK_BYTES_PER_CPU * cpuset_count(&model.online) + (size_t)fake.memlock)
        return end_call(EPERM, 0);
    model.locked_bytes += size;
    *ring = event->ring = mem_alloc(size);
    event->ring_size = data_size;
    model.census.mapped_rings++;
    return end_call(0, 0);
}

static int fake_unmap(void *ring, size_t size)
{
    model_enter();
    vec_each(event, &model.by_fd) {
        if (*event && (*event)->ring == ring)
            (*event)->ring = NULL;
    }
    model.census.mapped_rings--;
    model.locked_bytes -= size;
    free(ring);
    return end_call(0, 0);
}

static uint64_t fake_now_ns(void)
{
    model_enter();
    const uint64_t now_ns = model.now_ns;
    model_leave();
    return now_ns;
}

const struct kernel fake_kernel = {.open = fake_open,
                                   .read = fake_read,
                                   .ioctl = fake_ioctl,
                                   .close = fake_close,
                                   .map = fake_map,
                                   .unmap = fake_unmap,
                                   .now_ns = fake_now_ns};
