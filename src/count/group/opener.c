#include "count/group/opener.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"
#include "count/event_class.h"

enum {
    SPARE_DESCRIPTORS = 32,
    INTERRUPTION_LIMIT = 100,
};

void open_raise_limit(struct descriptors *descriptors)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    if (limit.rlim_cur < limit.rlim_max && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    descriptors->limit = limit.rlim_cur < INT32_MAX ? (size_t)limit.rlim_cur : INT32_MAX;
    descriptors->spare = SPARE_DESCRIPTORS;
}

void open_fill_attr(const struct engine *engine, const struct encoding *encoding,
                    const struct opening *opening, union perf_attr *attr)
{
    encoding_to_attr(encoding, attr);
    struct perf_event_attr *fields = &attr->fields;
    fields->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                          PERF_FORMAT_TOTAL_TIME_RUNNING;
    const bool on_task = opening->site.tid > 0;
    if (opening->group_fd < 0) {
        fields->disabled = !opening->trial;
        fields->pinned = opening->pinned;
        fields->enable_on_exec = on_task && engine->awaits_exec;
    }
    fields->inherit = on_task;
    if (opening->sampled) {
        fields->use_clockid = 1;
        fields->clockid = CLOCK_MONOTONIC;
    }
}

int open_attr(struct engine *engine, const union perf_attr *attr, const struct opening *opening)
{
    /* Under a tiny limit the spare ones would be all that there is. */
    struct descriptors *descriptors = &engine->descriptors;
    const size_t half = descriptors->limit / 2;
    if (descriptors->open + (descriptors->spare < half ? descriptors->spare : half) >=
        descriptors->limit)
        return -EMFILE;
    const bool in_cgroup = engine->scope.kind == TARGET_CGROUP && !opening->trial;
    int fd = -EINTR;
    for (int attempt = 0; fd == -EINTR && attempt < INTERRUPTION_LIMIT; attempt++)
        fd = engine->kernel->open(attr, in_cgroup ? engine->scope.cgroup_fd : opening->site.tid,
                                  opening->site.cpu, opening->group_fd,
                                  in_cgroup ? PERF_FLAG_PID_CGROUP : 0);
    descriptors->open += fd >= 0;
    return fd;
}

int open_encoding(struct engine *engine, const struct encoding *encoding,
                  const struct opening *opening)
{
    union perf_attr attr;
    open_fill_attr(engine, encoding, opening, &attr);
    return open_attr(engine, &attr, opening);
}

int open_dummy(struct engine *engine, const struct opening *opening)
{
    return open_encoding(engine, &encoding_dummy, opening);
}

static bool translate_generic(const struct engine *engine, const struct pmu *pmu,
                              struct encoding *encoding)
{
    const struct arm_event *arm = codes_arm_event(encoding->type, (uint32_t)encoding->config);
    if (!arm)
        return false;
    char *path = mem_printf(PMU_FOLDER "/%s/events/%s", pmu->name, arm->alias);
    char *terms = reader_text(engine->machine->reader, path);
    uint64_t code = 0;
    const bool found =
        terms && text_starts_with(terms, "event=") && number_parse(terms + strlen("event="), &code);
    if (found) {
        encoding->type = pmu->type;
        encoding->config = code;
    }
    free(terms);
    free(path);
    return found;
}

/* Before Linux 6.6 Arm's driver takes no PMU type in a generic event. On one CPU none is needed,
 * but on a task the event would count on whichever cluster the kernel picked. */
static bool drop_extended_type(const struct engine *engine, const struct part *part, int cpu,
                               struct encoding *encoding)
{
    if (!codes_is_generic(encoding) || encoding->config <= UINT32_MAX || !part->pmu)
        return false;
    if (cpu < 0 && engine->machine->core_pmu_count > 1)
        return translate_generic(engine, part->pmu, encoding);
    encoding->config &= UINT32_MAX;
    return cpu < 0 || cpuset_has(&part->pmu->cpus, cpu);
}

/* Some core PMUs refuse to leave out guests or the hypervisor, and Apple's insist on it. */
static int open_any_guest_rule(struct engine *engine, struct encoding *encoding,
                               const struct opening *opening, bool may_vary)
{
    const int first = open_encoding(engine, encoding, opening);
    if (!may_vary || (first != -EINVAL && first != -EOPNOTSUPP))
        return first;
    for (unsigned change = 1; change <= (encoding->exclude_hv ? 3U : 1U); change++) {
        struct encoding other = *encoding;
        other.exclude_guest = encoding->exclude_guest != ((change & 1U) != 0);
        other.exclude_hv = encoding->exclude_hv && (change & 2U) == 0;
        const int fd = open_encoding(engine, &other, opening);
        if (fd >= 0) {
            *encoding = other;
            return fd;
        }
    }
    return first;
}

int open_faults(struct engine *engine, const struct opening *opening)
{
    const struct encoding faults = {.type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_PAGE_FAULTS,
                                    .exclude_kernel = engine->scope.user_mode_only};
    return open_encoding(engine, &faults, opening);
}

int open_slots(struct engine *engine, const struct part *metric, const struct opening *opening)
{
    struct encoding slots = metric->encoding;
    slots.config = TOPDOWN_SLOTS_CONFIG;
    return open_any_guest_rule(engine, &slots, opening, !metric->proven);
}

static bool may_narrow(const struct part *part)
{
    const struct event *event = &part->counter->event;
    return event->mode == MODE_ALL && !event->kernel_only && !part->encoding.exclude_kernel &&
           event->parts.count == 1 && (event->class == PMU_CORE || event->class == PMU_SOFTWARE);
}

int open_part(struct engine *engine, struct part *part, const struct opening *opening)
{
    if (part->proven)
        return open_encoding(engine, &part->encoding, opening);
    const bool is_core = part->counter->event.class == PMU_CORE;
    struct encoding encoding = part->encoding;
    const int first = open_any_guest_rule(engine, &encoding, opening, is_core);
    int fd = first;
    if (fd == -EACCES && may_narrow(part)) {
        encoding.exclude_kernel = encoding.exclude_hv = true;
        fd = open_any_guest_rule(engine, &encoding, opening, is_core);
    }
    if ((fd == -ENOENT || fd == -EINVAL) &&
        drop_extended_type(engine, part, opening->site.cpu, &encoding))
        fd = open_any_guest_rule(engine, &encoding, opening, is_core);
    if (fd < 0)
        return first;
    part->encoding = encoding;
    part->proven = true;
    return fd;
}

bool open_finds_cpu_offline(struct engine *engine, int cpu)
{
    const struct opening opening = {.site = {.tid = -1, .cpu = cpu}, .group_fd = -1, .trial = true};
    const int fd = open_dummy(engine, &opening);
    if (fd >= 0)
        open_close(engine, fd);
    return fd == -ENODEV;
}

void open_close(struct engine *engine, int fd)
{
    engine->kernel->close(fd);
    engine->descriptors.open--;
}
