#include "profile/sampler.h"

#include <errno.h>
#include <sys/resource.h>
#include <time.h>

#include "base/clock.h"
#include "base/files/file.h"
#include "base/number.h"
#include "base/text.h"
#include "perf/attr.h"
#include "profile/sample.h"

enum {
    CLOCK_HZ = 999, /* on one CPU; not round, so that it falls into step with no timer */
    SLOWEST_HZ = 47,
    MACHINE_HZ = 8000, /* over all CPUs */
    COMMAND_THREADS = 32,
    EVENTS_HZ = 2000,              /* for the events that are sampled by their number */
    EVERY_EVENT_HZ = 4000,         /* up to this rate, each of them is sampled */
    SHORTEST_PERIOD = 31,          /* many loops repeat after 3, 5 or 7 events */
    SHORTEST_CLOCK_PERIOD = 10000, /* the kernel takes a shorter one, and uses this */
    RATE_TRIAL_MS = 50,            /* for how long a rate is measured */
    RINGS_TOTAL = 64 * MIB,
    SMALLEST_RING = 64 * KIB,
    LARGEST_RING = 4 * MIB,
    STACK_COPY = 16 * KIB,
    FORMAT_LOST = 1U << 4, /* PERF_FORMAT_LOST, of Linux 6.0 */
    PRECISE_MOST = 3,
};

static const struct encoding switches = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_CONTEXT_SWITCHES};

struct opener {
    struct sampler *sampler;
    const struct machine *machine;
    const struct profile_request *request;
    const struct sites *sites; /* the sampler's */
    struct cpuset cpus;
    uint64_t frequency; /* 0 for a fixed period */
    size_t ring_size;
    bool has_build_ids;
};

static void fill_counting(const struct opener *opener, const struct encoding *encoding,
                          union perf_attr *attr)
{
    encoding_to_attr(encoding, attr);
    struct perf_event_attr *fields = &attr->fields;
    fields->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
    fields->inherit = opener->sites->has_tasks && !opener->sites->only_named_threads;
    fields->disabled = 1;
    fields->enable_on_exec = opener->request->awaits_exec;
    attr_use_monotonic_clock(attr);
    if (!opener->machine->permission.kernel_mode)
        fields->exclude_kernel = fields->exclude_hv = 1;
}

struct counter_value {
    uint64_t count, running_ns, lost;
};

/* A pinned event that has lost its counter reads as an end of file. */
static bool read_counter(const struct kernel *kernel, int fd, struct counter_value *value)
{
    *value = (struct counter_value){0};
    return fd >= 0 && kernel->read(fd, value, sizeof(*value)) > 0;
}

static double measure_rate(const struct opener *opener, const struct encoding *encoding)
{
    const struct kernel *kernel = opener->sampler->kernel;
    union perf_attr attr;
    fill_counting(opener, encoding, &attr);
    attr.fields.disabled = 0;
    VEC(int) fds = {0};
    const uint64_t start_ns = clock_now_ns();
    cpuset_each(cpu, &opener->cpus) {
        for (size_t site = 0; site < sites_per_cpu(opener->sites); site++)
            vec_push(&fds, sites_open(opener->sites, &attr, site, cpu));
    }
    nanosleep(&(struct timespec){.tv_nsec = RATE_TRIAL_MS * NS_PER_MS}, NULL);
    uint64_t count = 0;
    vec_each(fd, &fds) {
        struct counter_value value;
        count += read_counter(kernel, *fd, &value) ? value.count : 0;
    }
    const double seconds = (double)(clock_now_ns() - start_ns) / NS_PER_SECOND;
    vec_each(fd, &fds) {
        if (*fd >= 0)
            kernel->close(*fd);
    }
    vec_free(&fds);
    return (double)count / seconds;
}

/* A round period falls into step with loops. */
static uint64_t prime_from(uint64_t number)
{
    for (uint64_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0) {
            number++;
            divisor = 1;
        }
    }
    return number;
}

/* The kernel lowers its limit by itself when interrupts take long, and throttles close to it. */
static uint64_t allowed_frequency(const struct machine *machine, uint64_t wanted)
{
    char *text = reader_text(machine->reader, "/proc/sys/kernel/perf_event_max_sample_rate");
    uint64_t limit = 0;
    if (text && number_parse(text, &limit) && wanted > limit / 2)
        wanted = limit > 1 ? limit / 2 : 1;
    free(text);
    return wanted;
}

static bool counts_faults(const struct encoding *encoding)
{
    return encoding->type == PERF_TYPE_SOFTWARE &&
           (encoding->config == PERF_COUNT_SW_PAGE_FAULTS ||
            encoding->config == PERF_COUNT_SW_PAGE_FAULTS_MIN);
}

/* A COMMAND has one thread at first, and may come to fill every CPU. */
static uint64_t choose_frequency(const struct opener *opener)
{
    const size_t threads =
        opener->request->awaits_exec ? COMMAND_THREADS : opener->sites->threads.count;
    size_t busy = cpuset_count(&opener->cpus);
    if (opener->sites->has_tasks && busy > threads)
        busy = threads;
    const uint64_t share = busy ? MACHINE_HZ / busy : CLOCK_HZ;
    return allowed_frequency(
        opener->machine,
        share >= CLOCK_HZ ? CLOCK_HZ : prime_from(share > SLOWEST_HZ ? share : SLOWEST_HZ));
}

static uint64_t choose_period(const struct opener *opener)
{
    const struct profile_request *request = opener->request;
    const struct encoding *encoding = &request->events->parts.items[0].encoding;
    if (request->awaits_exec)
        return counts_faults(encoding) ? SHORTEST_PERIOD : 1;
    const double rate = request->rate > 0 ? request->rate : measure_rate(opener, encoding);
    const uint64_t period = (uint64_t)(rate / EVENTS_HZ);
    return rate > EVERY_EVENT_HZ ? prime_from(period > SHORTEST_PERIOD ? period : SHORTEST_PERIOD)
                                 : 1;
}

/* The clock and the hardware are sampled at a frequency. Faults, switches and tracepoints come in
 * bursts, after which a frequency would give one sample the weight of many that are unlike it. */
static void choose_pace(struct opener *opener)
{
    struct sampler *sampler = opener->sampler;
    const struct profile_request *request = opener->request;
    sampler->period = request->period ? request->period : 1;
    if (!request->event_count)
        return;
    /* These count nanoseconds. With the flag each hit is one sample, of its own weight. */
    const char *name = request->events->canonical;
    const bool counts_amounts = name && text_starts_with(name, "sched:sched_stat_");
    if (!request->period && (sampler->is_clock || sampler->is_hardware))
        opener->frequency = choose_frequency(opener);
    else if (!request->period && !counts_amounts)
        sampler->period = choose_period(opener);
    if (opener->frequency && sampler->is_clock)
        sampler->period = NS_PER_SECOND / opener->frequency;
    /* A PMU may take another period than it was given, as AMD's IBS rounds it down. */
    if (opener->frequency || counts_amounts || request->events->class == PMU_CORE ||
        request->events->state == STATE_SAMPLING_ONLY)
        sampler->fields |= PERF_SAMPLE_PERIOD;
}

/* The rings belong to events on our own thread, which outlives any of the target's. */
static bool open_ring(struct sampler *sampler, int cpu, size_t size, struct error *err)
{
    union perf_attr attr;
    encoding_to_attr(&encoding_dummy, &attr);
    attr_use_monotonic_clock(&attr);
    attr.fields.watermark = 1;
    attr.fields.wakeup_watermark = (uint32_t)(size / 4);
    const int fd = sampler->kernel->open(&attr, 0, cpu, -1, 0);
    if (fd < 0)
        return error_set(err, "cannot prepare to sample on CPU %d: %s", cpu, strerror(-fd));
    struct sampled_cpu *added = vec_add(&sampler->cpus);
    *added = (struct sampled_cpu){.cpu = cpu, .fd = fd};
    const int result = ring_map(&added->ring, sampler->kernel, fd, SMALLEST_RING, size);
    return result >= 0 ||
           error_set(err,
                     "cannot map a buffer for the samples of CPU %d (%s); raise ulimit -l, "
                     "or kernel.perf_event_mlock_kb",
                     cpu, strerror(-result));
}

/* A process may start or load a library on any CPU, and then come to one that is sampled. So every
 * CPU has a ring. */
static bool open_rings(struct opener *opener, struct error *err)
{
    struct sampler *sampler = opener->sampler;
    cpuset_each(cpu, &opener->machine->topology.online) {
        if (!cpuset_has(&opener->cpus, cpu) && !open_ring(sampler, cpu, SMALLEST_RING, err))
            return false;
    }
    const size_t count = cpuset_count(&opener->cpus);
    const size_t wanted =
        ring_share(RINGS_TOTAL, count, SMALLEST_RING,
                   sampler->is_clock && opener->sites->has_tasks ? LARGEST_RING / 2 : LARGEST_RING);
    opener->ring_size = ring_fit_size(sampler->kernel, count, SMALLEST_RING, wanted);
    cpuset_each(cpu, &opener->cpus) {
        if (!open_ring(sampler, cpu, opener->ring_size, err))
            return false;
    }
    return true;
}

/* An old kernel refuses what it does not know. */
static void probe_kernel(struct opener *opener)
{
    struct sampler *sampler = opener->sampler;
    union perf_attr attr;
    encoding_to_attr(&encoding_dummy, &attr);
    attr.fields.read_format = FORMAT_LOST;
    int fd = sampler->kernel->open(&attr, 0, -1, -1, 0);
    sampler->reads_lost = fd >= 0 && sampler->kernel->close(fd) == 0;
    attr.fields.read_format = 0;
    attr.fields.build_id = 1;
    fd = sampler->kernel->open(&attr, 0, -1, -1, 0);
    opener->has_build_ids = fd >= 0 && sampler->kernel->close(fd) == 0;
}

static void fill_sampling(const struct opener *opener, const struct encoding *encoding,
                          union perf_attr *attr)
{
    const struct sampler *sampler = opener->sampler;
    fill_counting(opener, encoding, attr);
    struct perf_event_attr *fields = &attr->fields;
    fields->read_format |= sampler->reads_lost ? FORMAT_LOST : 0;
    fields->sample_type = sampler->fields;
    fields->freq = opener->frequency > 0;
    fields->sample_period = opener->frequency ? opener->frequency : sampler->period;
    fields->pinned = sampler->is_hardware;
    fields->exclude_callchain_kernel = fields->exclude_kernel;
    fields->sample_id_all = fields->mmap = fields->mmap2 = 1;
    fields->comm = fields->comm_exec = fields->task = 1;
    fields->build_id = opener->has_build_ids;
    fields->context_switch = !opener->request->event_count;
    if (sampler->fields & PERF_SAMPLE_REGS_USER) {
        fields->exclude_callchain_user = 1;
        fields->sample_regs_user = UNWIND_REGISTER_MASK;
        fields->sample_stack_user = opener->ring_size >= MIB ? STACK_COPY : STACK_COPY / 2;
    }
}

/* Changes `attr` to what the PMU takes, the most precise first. AMD's IBS takes no rule on guests,
 * Apple's PMU insists on one, and before Linux 6.6 Arm's takes no PMU type in a generic event. */
static int open_hardware(const struct sites *sites, union perf_attr *attr, size_t site, int cpu)
{
    const bool is_generic =
        attr->fields.type == PERF_TYPE_HARDWARE || attr->fields.type == PERF_TYPE_HW_CACHE;
    int fd = 0;
    for (unsigned level = PRECISE_MOST + 1; level-- > 0;) {
        for (unsigned variant = 0; variant < (is_generic ? 4U : 2U); variant++) {
            union perf_attr trial = *attr;
            trial.fields.precise_ip = level & 3;
            trial.fields.exclude_guest ^= (variant & 1) != 0;
            if (variant & 2)
                trial.fields.config &= UINT32_MAX;
            const int result = sites_open(sites, &trial, site, cpu);
            if (result >= 0) {
                *attr = trial;
                return result;
            }
            fd = variant ? fd : result;
        }
    }
    return fd;
}

bool sampler_can_interrupt(const struct machine *machine, const struct event *event)
{
    const struct sites own_thread = {machine->kernel, {&(pid_t){0}, 1, 1}, .has_tasks = true};
    union perf_attr attr;
    encoding_to_attr(&event->parts.items[0].encoding, &attr);
    attr.fields.disabled = attr.fields.exclude_kernel = attr.fields.exclude_hv = 1;
    attr.fields.freq = 1;
    attr.fields.sample_freq = SLOWEST_HZ;
    const int fd = open_hardware(&own_thread, &attr, 0, -1);
    if (fd >= 0)
        machine->kernel->close(fd);
    return fd >= 0;
}

/* NULL on a CPU that was not chosen, or whose core type lacks the event. */
static const struct encoding *encoding_on(const struct opener *opener, int cpu)
{
    const struct profile_request *request = opener->request;
    if (!cpuset_has(&opener->cpus, cpu))
        return NULL;
    for (size_t i = 0; i < request->event_count; i++) {
        const struct event_part *part = request->events[i].parts.items;
        if (!part->pmu || cpuset_has(&part->pmu->cpus, cpu))
            return &part->encoding;
    }
    return request->event_count ? NULL : &switches;
}

static bool explain(const struct opener *opener, int failure, struct error *err)
{
    const struct event *event = opener->request->event_count ? opener->request->events : NULL;
    const char *name = event ? event->name : "waiting";
    const struct permission *permission = &opener->machine->permission;
    const struct pmu *pmu = event ? event->parts.items[0].pmu : NULL;
    if (failure == EINVAL && pmu && text_starts_with(pmu->name, "ibs_") &&
        (event->mode != MODE_ALL || !permission->kernel_mode))
        return error_set(err,
                         "%s cannot leave out the kernel or user mode; sample it with sudo and "
                         "without :u or :k, or sample cycles",
                         name);
    switch (failure) {
    case EACCES:
    case EPERM:
        if (opener->sites->has_tasks || !permission->cause)
            return error_set(err,
                             "you may not sample %s here: the process belongs to another user or "
                             "is protected from tracing, or the event needs root; use sudo",
                             name);
        return error_set(err, "you may not sample %s on whole CPUs (%s); to allow it: %s", name,
                         permission->cause, permission->fix);
    case EMFILE:
    case ENFILE:
        return error_set(err,
                         "sampling %s takes a file for each of %zu threads on each of %zu CPUs; "
                         "raise ulimit -n, or sample with -a or -G",
                         name, sites_per_cpu(opener->sites), opener->sampler->cpus.count);
    case EOPNOTSUPP:
    case EINVAL:
    case ENOENT:
        return error_set(err,
                         "%s cannot be sampled: its PMU does not interrupt on this event (%s); "
                         "cpu-clock works everywhere",
                         name, strerror(failure));
    default:
        return error_set(err, "cannot sample %s: %s", name, strerror(failure));
    }
}

/* The same event as the PMU took it, for counting only. */
static int open_check(const struct opener *opener, const struct encoding *encoding,
                      const union perf_attr *sampling, size_t site, int cpu)
{
    union perf_attr attr;
    fill_counting(opener, encoding, &attr);
    attr.fields.config = sampling->fields.config;
    attr.fields.exclude_guest = sampling->fields.exclude_guest;
    return sites_open(opener->sites, &attr, site, cpu);
}

static bool open_cpu(struct opener *opener, const struct sampled_cpu *cpu, struct error *err)
{
    struct sampler *sampler = opener->sampler;
    const struct encoding *encoding = encoding_on(opener, cpu->cpu);
    const bool is_hardware = encoding && sampler->is_hardware;
    union perf_attr attr;
    fill_sampling(opener, encoding ? encoding : &encoding_dummy, &attr);
    bool proven = !is_hardware;
    for (size_t site = 0; site < sites_per_cpu(opener->sites); site++) {
        const int fd = proven ? sites_open(opener->sites, &attr, site, cpu->cpu)
                              : open_hardware(opener->sites, &attr, site, cpu->cpu);
        if (fd == -ESRCH || (fd == -EACCES && opener->request->target->kind == TARGET_USER))
            continue;
        if (fd < 0)
            return explain(opener, -fd, err);
        proven = true;
        const bool can_count = is_hardware && opener->request->events->state == STATE_AVAILABLE;
        const int check_fd = can_count ? open_check(opener, encoding, &attr, site, cpu->cpu) : -1;
        vec_push(&sampler->opened, (struct sampled_site){fd, check_fd, !encoding});
        const int result =
            sampler->kernel->ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, (unsigned long)cpu->fd);
        if (result < 0)
            return explain(opener, -result, err);
    }
    return true;
}

static void control(const struct sampler *sampler, unsigned long request)
{
    vec_each(site, &sampler->opened) {
        sampler->kernel->ioctl(site->fd, request, 0);
        if (site->check_fd >= 0)
            sampler->kernel->ioctl(site->check_fd, request, 0);
    }
}

static bool open_all(struct opener *opener, struct error *err)
{
    struct sampler *sampler = opener->sampler;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    choose_pace(opener);
    if (!open_rings(opener, err))
        return false;
    probe_kernel(opener);
    vec_each(cpu, &sampler->cpus) {
        if (!open_cpu(opener, cpu, err))
            return false;
    }
    if (!sampler->opened.count)
        return error_set(err, "there is nothing to sample: %s",
                         opener->request->target->kind == TARGET_USER
                             ? "you run no other process; name a COMMAND"
                             : "the target has ended");
    if (!opener->request->awaits_exec)
        control(sampler, PERF_EVENT_IOC_ENABLE);
    return true;
}

bool sampler_open(struct sampler *sampler, const struct machine *machine,
                  const struct profile_request *request, struct error *err)
{
    const bool has_event = request->event_count > 0;
    const struct event *event = request->events;
    *sampler = (struct sampler){
        .kernel = machine->kernel,
        .sites = {.kernel = machine->kernel},
        .fields = SAMPLE_FIELDS |
                  (UNWIND_REGISTER_MASK ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0),
        .is_clock = has_event && event->is_clock,
        .is_hardware = has_event && event->class != PMU_SOFTWARE && event->class != PMU_TRACEPOINT,
        .lacks_kernel = !machine->permission.kernel_mode,
    };
    if (has_event && event->is_clock && request->period && request->period < SHORTEST_CLOCK_PERIOD)
        return error_usage(err, "the period of %s is in nanoseconds; give --period %d or more",
                           event->name, SHORTEST_CLOCK_PERIOD);
    struct opener opener = {sampler, machine, request, &sampler->sites,
                            .cpus = machine->topology.online};
    if (cpuset_count(&request->target->cpus))
        cpuset_intersect(&opener.cpus, &request->target->cpus);
    if (!has_event && !cpuset_equal(&opener.cpus, &machine->topology.online))
        return error_usage(err, "a thread that waits is on no CPU, so waiting cannot be measured "
                                "on some CPUs only; leave out -C");
    return sites_find(&sampler->sites, request->target, err) && open_all(&opener, err);
}

/* Throttling stops an event's count, and not its time. The event beside it may have had to take
 * turns, so it is scaled to that time. */
struct sampler_counts sampler_read(const struct sampler *sampler)
{
    struct sampler_counts counts = {0};
    vec_each(site, &sampler->opened) {
        if (site->only_listens)
            continue;
        struct counter_value own, check;
        const bool has_counter = read_counter(sampler->kernel, site->fd, &own);
        counts.displaced |= !has_counter;
        counts.sampled += own.count;
        counts.busy_sites += own.count > 0;
        counts.lost += own.lost;
        if (read_counter(sampler->kernel, site->check_fd, &check) && check.running_ns)
            counts.whole += has_counter ? (uint64_t)((double)check.count * (double)own.running_ns /
                                                     (double)check.running_ns)
                                        : check.count;
        else
            counts.whole += sampler->is_clock ? own.running_ns : own.count;
    }
    return counts;
}

void sampler_stop(const struct sampler *sampler)
{
    control(sampler, PERF_EVENT_IOC_DISABLE);
}

void sampler_close(struct sampler *sampler)
{
    vec_each(site, &sampler->opened) {
        sampler->kernel->close(site->fd);
        if (site->check_fd >= 0)
            sampler->kernel->close(site->check_fd);
    }
    vec_each(cpu, &sampler->cpus) {
        ring_unmap(&cpu->ring);
        sampler->kernel->close(cpu->fd);
    }
    vec_free(&sampler->opened);
    vec_free(&sampler->cpus);
    sites_free(&sampler->sites);
}
