#include "profile/analysis.h"

#include "base/clock.h"

/* The rows for what was counted and has no sample. They are the profile's first stacks. */
enum gap {
    GAP_THROTTLED,
    GAP_LOST,
    GAP_KERNEL,
    GAP_UNSAMPLED,
};

static const struct {
    const char *name, *remark;
} gaps[] = {
    [GAP_THROTTLED] = {"[throttled]", "The kernel paused sampling, as it took too long; "
                                      "kernel.perf_event_max_sample_rate is its limit."},
    [GAP_LOST] = {"[lost]", "Samples that came faster than they could be read. Give a longer "
                            "--period; in the monitor, z chooses it again."},
    [GAP_KERNEL] = {"[kernel]",
                    "Time in the kernel, which you may not sample; sudo shows its functions."},
    [GAP_UNSAMPLED] = {"[unsampled]",
                       "Counted, in any function, but without a sample: mostly what follows each "
                       "thread's last one. For short threads, give a shorter --period, or use -a."},
};

void analysis_init(struct analysis *analysis, const struct sampler *sampler,
                   const struct profile_request *request, uint64_t start_ns)
{
    const struct event *event = request->event_count ? request->events : NULL;
    memset(analysis, 0, sizeof(*analysis));
    analysis->sampler = sampler;
    analysis->start_ns = start_ns;
    analysis->excludes_a_mode = event && event->mode != MODE_ALL;

    struct profile *profile = &analysis->profile;
    profile->event = arena_strdup(&profile->texts, event ? event->name : "off-CPU");
    profile->unit = arena_strdup(&profile->texts, event ? event->unit : "msec");
    profile->scale = event ? event->scale : 1.0 / NS_PER_MS;
    profile->off_cpu = !event;
    profile->is_time = !event || event->is_clock;
    profile->in_kernel = !event || event->kernel_only || event->class == PMU_TRACEPOINT;
    if (event && sampler->lacks_kernel && !event->is_clock && event->mode == MODE_ALL)
        strlist_add(&profile->notes,
                    "Only user mode is counted and sampled; sudo adds the kernel.");

    for (size_t i = 0; event && i < COUNT_OF(gaps); i++)
        profile_stack(profile, PROFILE_NONE, profile_gap(profile, gaps[i].name, gaps[i].remark));

    stacks_init(&analysis->stacks, profile);
    analysis->stacks.hides_idle = sampler->is_clock && proc_sees_all_tasks();
    analysis->waits =
        (struct waits){.stacks = &analysis->stacks, .lacks_stacks = sampler->lacks_kernel};
    for (size_t i = 0; !request->awaits_exec && i < sampler->sites.threads.count; i++) {
        const pid_t tid = sampler->sites.threads.items[i], pid = proc_process_of(tid);
        /* By its first sample the process may have ended, and /proc would tell nothing. */
        if (request->target->kind != TARGET_USER)
            maps_space(&analysis->stacks.maps, pid, tid);
        if (!event && proc_is_asleep(tid))
            waits_add_sleeper(&analysis->waits, pid, tid, start_ns);
    }
}

void analysis_free(struct analysis *analysis)
{
    waits_free(&analysis->waits);
    stacks_free(&analysis->stacks);
    profile_free(&analysis->profile);
}

static bool *awaits_first(struct analysis *analysis, pid_t tid)
{
    return &analysis->awaits_first[(uint32_t)tid % NEW_THREAD_SLOTS];
}

static void take_sample(struct analysis *analysis, const struct perf_event_header *record)
{
    struct sample sample;
    if (!sample_decode(record, analysis->sampler->fields, &sample))
        return;
    if (analysis->profile.off_cpu) {
        waits_sample(&analysis->waits, &sample);
        return;
    }
    const uint64_t weight = sample.period ? sample.period : analysis->sampler->period;
    const struct placed_sample placed = stacks_place(&analysis->stacks, &sample);
    bool *is_first = awaits_first(analysis, sample.tid);
    stacks_charge(
        &analysis->stacks, &placed,
        &(struct amount){1, weight, (double)weight * (double)weight, *is_first ? weight : 0});
    *is_first = false;
    analysis->inexact_samples += !sample.is_exact;
}

static void take_task(struct analysis *analysis, const struct task_record *task)
{
    struct maps *maps = &analysis->stacks.maps;
    if (task->type == PERF_RECORD_FORK) {
        analysis->new_threads++;
        *awaits_first(analysis, task->tid) = analysis->sampler->sites.has_tasks;
        maps_fork(maps, task->pid, task->parent_pid);
    } else if (task->type == PERF_RECORD_EXIT) {
        *awaits_first(analysis, task->tid) = false;
        if (task->pid == task->tid)
            maps_exit(maps, task->pid);
    } else if (task->is_exec) {
        maps_exec(maps, task->pid, task->comm);
    } else if (task->type == PERF_RECORD_COMM && task->pid == task->tid) {
        maps_rename(maps, task->pid, task->comm);
    }
    if (!analysis->profile.off_cpu)
        return;
    /* A thread that execs takes over the number of its process's first, which has exited. */
    if (task->type == PERF_RECORD_FORK || task->is_exec)
        waits_fork(&analysis->waits, task->tid);
    else if (task->type == PERF_RECORD_EXIT)
        waits_exit(&analysis->waits, task->tid);
}

void analysis_take(struct analysis *analysis, const struct perf_event_header *record)
{
    struct task_record task;
    struct mmap_record mmap;
    struct record_trailer origin;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(analysis, record);
        break;
    case PERF_RECORD_MMAP2:
        if (sample_decode_mmap(record, &mmap) && mmap.pid > 0)
            maps_add(&analysis->stacks.maps, mmap.pid, mmap.range, mmap.path, &mmap.file_id);
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        if (sample_decode_origin(record, &origin))
            waits_switch(&analysis->waits, &origin, record->misc);
        break;
    case PERF_RECORD_LOST: /* the header, an id, and their number */
        if (record->size >= 3 * sizeof(uint64_t))
            analysis->lost_records += ((const uint64_t *)(const void *)record)[2];
        maps_doubt(&analysis->stacks.maps);
        waits_doubt(&analysis->waits);
        break;
    case PERF_RECORD_THROTTLE:
        analysis->was_throttled = true;
        break;
    default:
        if (record_task(record, &task) && task.pid > 0)
            take_task(analysis, &task);
    }
}

/* Takes up to `wanted` off what is left to explain. */
static uint64_t take_from(uint64_t *left, double wanted)
{
    const uint64_t taken = wanted < (double)*left ? (uint64_t)(wanted > 0 ? wanted : 0) : *left;
    *left -= taken;
    return taken;
}

static uint64_t excess(uint64_t more, uint64_t less)
{
    return more > less ? more - less : 0;
}

/* The most that the unfinished periods can hold. Each thread has one on each CPU where it ran. */
static double most_unfinished(const struct analysis *analysis, const struct sampler_counts *counts,
                              double period)
{
    const struct sampler *sampler = analysis->sampler;
    const size_t cpus =
        counts->busy_sites < sampler->cpus.count ? counts->busy_sites : sampler->cpus.count;
    const uint64_t inherited = sampler->sites.threads.count ? analysis->new_threads * cpus : 0;
    return period * (double)(counts->busy_sites + inherited);
}

static void fill_gaps(const struct analysis *analysis, const struct sampler_counts *counts,
                      struct profile *profile)
{
    const struct sampler *sampler = analysis->sampler;
    const struct amount sampled = profile_total(profile);
    const double period = sampled.samples ? (double)sampled.weight / (double)sampled.samples
                                          : (double)sampler->period;
    struct stack *rows = profile->stacks.items;
    uint64_t left = excess(counts->sampled, sampled.weight);
    rows[GAP_LOST].self.weight = take_from(&left, (double)profile->lost_samples * period);

    /* The clock counts both modes, whichever it samples. What no unfinished period can hold is the
     * other mode's. It is known as well as the samples are, and so has their error. */
    if (sampler->is_clock && (sampler->lacks_kernel || analysis->excludes_a_mode)) {
        const uint64_t other =
            take_from(&left, (double)left - most_unfinished(analysis, counts, period));
        if (!analysis->excludes_a_mode)
            rows[GAP_KERNEL].self =
                (struct amount){.weight = other, .squares = (double)other * period};
    }
    rows[GAP_UNSAMPLED].self.weight = left;
    if (analysis->was_throttled || counts->displaced)
        rows[analysis->was_throttled ? GAP_THROTTLED : GAP_UNSAMPLED].self.weight +=
            excess(counts->whole, counts->sampled);
}

void analysis_report(struct analysis *analysis, const struct sampler_counts *counts,
                     uint64_t time_ns, struct profile *profile)
{
    const struct sampler *sampler = analysis->sampler;
    /* The record of a loss is written only when there is room again. */
    if (counts->lost > analysis->lost_records)
        waits_doubt(&analysis->waits);
    waits_flush(&analysis->waits, time_ns);
    maps_sweep(&analysis->stacks.maps, true);
    profile_copy(profile, &analysis->profile);
    profile->duration_ns = time_ns - analysis->start_ns;
    profile->lost_samples = sampler->reads_lost ? counts->lost : analysis->lost_records;
    if (!profile->off_cpu)
        fill_gaps(analysis, counts, profile);
    else if (profile->lost_samples)
        strlist_add(&profile->notes,
                    "Records were lost, so some waits are missing. Sample fewer processes.");
    if (counts->displaced)
        strlist_add(&profile->notes,
                    "On some CPUs other programs hold every counter, and nothing is sampled.");
    if (sampler->is_hardware && analysis->inexact_samples > profile_total(profile).samples / 2)
        strlist_add(&profile->notes, "These samples are not precise: each may lie some "
                                     "instructions after the one that caused it.");
}
