#include "count/group/opener.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"
#include "event/codes.h"

enum {
    SPARE_DESCRIPTORS = 32,
    INTERRUPTION_LIMIT = 100,
};

static void raise_limit(struct descriptors *descriptors)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    if (limit.rlim_cur < limit.rlim_max && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    descriptors->limit = limit.rlim_cur < INT32_MAX ? (size_t)limit.rlim_cur : INT32_MAX;
    descriptors->spare = SPARE_DESCRIPTORS;
}

bool opener_init(struct opener *opener, const struct scope *scope, struct error *err)
{
    *opener = (struct opener){.scope = scope, .kernel = scope->machine->kernel, .online_fd = -1};
    raise_limit(&opener->descriptors);
    if (reader_is_live(scope->machine->reader))
        opener->online_fd = open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC);
    opener->activity_fd = epoll_create1(EPOLL_CLOEXEC);
    return opener->activity_fd >= 0 || error_set(err, "cannot start counting: %s", strerror(errno));
}

void opener_free(struct opener *opener)
{
    failures_free(&opener->failures);
    if (opener->activity_fd >= 0)
        close(opener->activity_fd);
    if (opener->online_fd >= 0)
        close(opener->online_fd);
}

void open_fill_attr(const struct opener *opener, const struct encoding *encoding,
                    const struct opening *opening, union perf_attr *attr)
{
    encoding_to_attr(encoding, attr);
    struct perf_event_attr *fields = &attr->fields;
    attr_read_as_group(attr);
    const bool on_task = opening->where.tid > 0;
    if (opening->group_fd < 0) {
        fields->disabled = !opening->is_probe;
        fields->pinned = opening->pinned;
        fields->enable_on_exec = on_task && opener->awaits_exec;
    }
    fields->inherit = on_task && !opener->scope->no_inherit;
    if (opening->sampled)
        attr_use_monotonic_clock(attr);
}

int open_attr(struct opener *opener, const union perf_attr *attr, const struct opening *opening)
{
    /* Under a tiny limit the spare ones would be all that there is. */
    struct descriptors *descriptors = &opener->descriptors;
    const size_t half = descriptors->limit / 2;
    if (descriptors->open + (descriptors->spare < half ? descriptors->spare : half) >=
        descriptors->limit)
        return -EMFILE;
    const struct scope_cgroup *cgroup =
        opening->is_probe ? NULL : scope_cgroup_at(opener->scope, opening->where.aggr);
    int fd = -EINTR;
    for (int attempt = 0; fd == -EINTR && attempt < INTERRUPTION_LIMIT; attempt++)
        fd =
            opener->kernel->open(attr, cgroup ? cgroup->fd : opening->where.tid, opening->where.cpu,
                                 opening->group_fd, cgroup ? PERF_FLAG_PID_CGROUP : 0);
    descriptors->open += fd >= 0;
    return fd;
}

int open_encoding(struct opener *opener, const struct encoding *encoding,
                  const struct opening *opening)
{
    union perf_attr attr;
    open_fill_attr(opener, encoding, opening, &attr);
    return open_attr(opener, &attr, opening);
}

int open_dummy(struct opener *opener, const struct opening *opening)
{
    return open_encoding(opener, &encoding_dummy, opening);
}

static bool translate_generic(const struct opener *opener, const struct pmu *pmu,
                              struct encoding *encoding)
{
    const struct arm_event *arm = codes_arm_event(encoding->type, (uint32_t)encoding->config);
    if (!arm)
        return false;
    const char *path = PATH_OF(PMU_FOLDER "/%s/events/%s", pmu->name, arm->alias);
    char *terms = reader_text(opener->scope->machine->reader, path);
    uint64_t code = 0;
    const bool found =
        terms && text_starts_with(terms, "event=") && number_parse(terms + strlen("event="), &code);
    if (found) {
        encoding->type = pmu->type;
        encoding->config = code;
    }
    free(terms);
    return found;
}

/* Before Linux 6.6 Arm's driver takes no PMU type in a generic event. On one CPU none is needed,
 * but on a task the event would count on whichever cluster the kernel picked. */
static bool drop_extended_type(const struct opener *opener, const struct pmu_event *member, int cpu,
                               struct encoding *encoding)
{
    if (!codes_is_generic(encoding) || encoding->config <= UINT32_MAX || !member->pmu)
        return false;
    if (cpu < 0 && opener->scope->machine->core_pmu_count > 1)
        return translate_generic(opener, member->pmu, encoding);
    encoding->config &= UINT32_MAX;
    return cpu < 0 || cpuset_has(&member->pmu->cpus, cpu);
}

/* Some core PMUs refuse to leave out guests or the hypervisor, and Apple's insist on it. */
static int open_any_guest_rule(struct opener *opener, struct encoding *encoding,
                               const struct opening *opening, bool may_vary)
{
    const int first = open_encoding(opener, encoding, opening);
    if (!may_vary || (first != -EINVAL && first != -EOPNOTSUPP))
        return first;
    for (unsigned change = 1; change <= (encoding->exclude_hv ? 3U : 1U); change++) {
        struct encoding other = *encoding;
        other.exclude_guest = encoding->exclude_guest != ((change & 1U) != 0);
        other.exclude_hv = encoding->exclude_hv && (change & 2U) == 0;
        const int fd = open_encoding(opener, &other, opening);
        if (fd >= 0) {
            *encoding = other;
            return fd;
        }
    }
    return first;
}

int open_faults(struct opener *opener, const struct opening *opening)
{
    const struct encoding faults = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_PAGE_FAULTS,
                                    .exclude_kernel = opener->scope->user_mode_only};
    return open_encoding(opener, &faults, opening);
}

int open_slots(struct opener *opener, const struct pmu_event *metric, const struct opening *opening)
{
    struct encoding slots = metric->encoding;
    slots.config = TOPDOWN_SLOTS_CONFIG;
    return open_any_guest_rule(opener, &slots, opening, !metric->proven);
}

static bool may_narrow(const struct pmu_event *member)
{
    const struct event *event = &member->counter->event;
    return event->mode == MODE_ALL && !event->kernel_only && !member->encoding.exclude_kernel &&
           event->parts.count == 1 && (event->class == PMU_CORE || event->class == PMU_SOFTWARE);
}

int open_pmu_event(struct opener *opener, struct pmu_event *member, const struct opening *opening)
{
    if (member->proven)
        return open_encoding(opener, &member->encoding, opening);
    const bool is_core = member->counter->event.class == PMU_CORE;
    struct encoding encoding = member->encoding;
    const int first = open_any_guest_rule(opener, &encoding, opening, is_core);
    int fd = first;
    if (fd == -EACCES && may_narrow(member)) {
        encoding.exclude_kernel = encoding.exclude_hv = true;
        fd = open_any_guest_rule(opener, &encoding, opening, is_core);
    }
    if ((fd == -ENOENT || fd == -EINVAL) &&
        drop_extended_type(opener, member, opening->where.cpu, &encoding))
        fd = open_any_guest_rule(opener, &encoding, opening, is_core);
    if (fd < 0)
        return first;
    member->encoding = encoding;
    member->proven = true;
    return fd;
}

bool open_finds_cpu_offline(struct opener *opener, int cpu)
{
    const struct opening opening = {
        .where = {.tid = -1, .cpu = cpu}, .group_fd = -1, .is_probe = true};
    const int fd = open_dummy(opener, &opening);
    if (fd >= 0)
        open_close(opener, fd);
    return fd == -ENODEV;
}

void open_close(struct opener *opener, int fd)
{
    opener->kernel->close(fd);
    opener->descriptors.open--;
}
