#include "count/target/audit.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files/file.h"

/* The accounts always hold more than perf counts: faults that the kernel takes ahead of time, as
 * for MAP_POPULATE, or in kernel mode, and the time of an exit and of waking up. Either can come to
 * a large share, but they do not do so together. */
enum {
    LEAST_FAULTS = 200,
    LEAST_CPU_MS = 2,
    LEAST_USER_MS = 40, /* the accounts give it in steps of 10 ms */
    MISSING_ONE_IN = 3,
    MOST_ANCESTORS = 64,
    FADING_MS = 100,
};

struct audit {
    const struct machine *machine;
    const struct family *family;
    struct usage usage;
    struct usage_report report;
    struct usage_amount surplus; /* what was counted before the accounts showed it */
    uint64_t faded_ns;
    struct proc_births births;
    struct pids processes, reapers;
    struct pids doubtful, newly_doubtful;
    bool knows_processes, sees_detached, sees_starters;
    bool no_descendants;
    bool had_births, had_doubtful;
    char *detached_reason;
};

static const char *const unaccounted =
    "the kernel's own accounts show CPU time and page faults of the target that no counter saw, as "
    "when a process runs a setuid program; sudo pmtop --per-process counts every descendant";
static const char *const born_meanwhile = "threads were started faster than the counters could be "
                                          "attached, and some may have none; start "
                                          "pmtop again, with sudo if you can";
static const char *const started_by_others =
    "a process of yours that another user's process starts, such as a login or a cron job, is "
    "counted only once pmtop has found it, and one may have been missed; sudo pmtop counts all";
static const char *const untraceable =
    "a process of yours that is protected from tracing, such as ssh-agent, has run, and the kernel "
    "does not let you count it; sudo pmtop counts all";

static void find_reapers(struct audit *audit)
{
    vec_each(watched, &audit->family->watched) {
        pid_t ancestor = proc_parent_of(watched->pid);
        for (int i = 0; ancestor > 0 && i < MOST_ANCESTORS; i++) {
            vec_push(&audit->reapers, ancestor);
            ancestor = proc_parent_of(ancestor);
        }
    }
    vec_push(&audit->reapers, 1);
}

struct audit *audit_create(const struct machine *machine, const struct family *family,
                           bool is_own_child)
{
    if (machine->kernel != &kernel_linux)
        return NULL;
    struct audit *audit = mem_alloc(sizeof *audit);
    audit->machine = machine;
    audit->family = family;
    audit->usage.with_own_children = is_own_child;
    audit->sees_starters = !family && proc_sees_all_tasks() && file_exists("/proc/1/stat");
    proc_births_open(&audit->births);
    for (size_t i = 0; family && i < family->strangers.count; i++)
        usage_add(&audit->usage, family->strangers.items[i], USAGE_FOREIGN);
    return audit;
}

void audit_destroy(struct audit *audit)
{
    if (!audit)
        return;
    usage_free(&audit->usage);
    proc_births_close(&audit->births);
    vec_free(&audit->processes);
    vec_free(&audit->reapers);
    vec_free(&audit->doubtful);
    vec_free(&audit->newly_doubtful);
    free(audit->detached_reason);
    free(audit);
}

void audit_leave_out_descendants(struct audit *audit)
{
    audit->no_descendants = true;
}

void audit_doubt(struct audit *audit, const struct pids *threads)
{
    vec_each(tid, threads)
        vec_push(&audit->newly_doubtful, *tid);
}

void audit_take_tasks(struct audit *audit, struct tasks *tasks, bool is_complete)
{
    audit->knows_processes = is_complete;
    audit->sees_detached = tasks->sees_detached && is_complete;
    audit->processes.count = 0;
    /* Those that have exited too: until one is waited for, its use is in no other's account. */
    vec_each(task, &tasks->known)
        vec_push(&audit->processes, task->pid);
    vec_each(tid, &audit->newly_doubtful)
        vec_push(&audit->doubtful, *tid);
    audit->newly_doubtful.count = 0;
    if (audit->no_descendants)
        vec_keep(pid, &tasks->detached, family_watches(audit->family, *pid));
    vec_each(pid, &tasks->detached)
        usage_add(&audit->usage, *pid, USAGE_UNCOUNTED);
    if (tasks->detached.count > 0 && !audit->detached_reason)
        audit->detached_reason = mem_printf(
            "the kernel takes the counters off a process that runs a setuid, setgid or unreadable "
            "program, here %s; %s counts such a process too",
            tasks->detached_comm,
            audit->machine->permission.cpu_wide ? "--per-process" : "sudo pmtop");
    tasks->detached.count = 0;
}

void audit_read(struct audit *audit)
{
    const bool by_owner = !audit->family;
    audit->had_births = proc_births_happened(&audit->births);
    if (audit->had_births && by_owner)
        proc_processes(&audit->processes);
    else if (audit->had_births && !audit->knows_processes)
        family_processes(audit->family, &audit->processes);
    vec_each(pid, &audit->processes)
        usage_add(&audit->usage, *pid, by_owner ? USAGE_BY_OWNER : USAGE_COUNTED);
    audit->report = usage_read(&audit->usage);
    if (!by_owner && audit->report.uncounted_ran && audit->had_births && !audit->sees_detached) {
        if (audit->reapers.count == 0)
            find_reapers(audit);
        usage_add_uncounted_offspring(&audit->usage, &audit->reapers);
    }
    audit->had_doubtful = audit->doubtful.count > 0;
    vec_keep(tid, &audit->doubtful, kill(*tid, 0) == 0 || errno != ESRCH);
}

static bool is_far_behind(int64_t counted, int64_t accounted, int64_t least)
{
    return accounted - counted > least && accounted - counted > accounted / MISSING_ONE_IN;
}

/* The accounts are read before the counters, and lag a running task by a kernel tick. What is
 * ahead for other reasons, such as stolen time, must fade, or it would hide a later gap. It halves
 * with each interval, but no faster than the accounts can catch up: --control may end many
 * intervals within one kernel tick. */
static double share_to_keep(struct audit *audit)
{
    const uint64_t now_ns = clock_now_ns();
    const double steps = (double)(now_ns - audit->faded_ns) / (double)(FADING_MS * NS_PER_MS);
    audit->faded_ns = now_ns;
    return steps < 1 ? 1 - steps / 2 : 0.5;
}

static int64_t carry_on(int64_t surplus, int64_t counted, int64_t accounted, double kept)
{
    const int64_t left = surplus + counted - accounted;
    const int64_t fresh = counted > accounted ? counted - accounted : 0;
    return left <= 0 ? 0 : fresh + (int64_t)((double)(left - fresh) * kept);
}

/* Where reading the counters is slow, the accounts can be behind by a whole interval's faults,
 * interval after interval. No faults are stolen, so that much never has to fade. */
static int64_t carry_faults_on(int64_t surplus, int64_t counted, int64_t accounted, double kept)
{
    const int64_t left = surplus + counted - accounted;
    const int64_t late = left < counted ? left : counted;
    const int64_t faded = carry_on(surplus, counted, accounted, kept);
    return late > faded ? late : faded;
}

static bool accounts_show_more(struct audit *audit, const struct usage_amount *counted)
{
    const struct usage_amount *accounted = &audit->report.counted;
    struct usage_amount *surplus = &audit->surplus;
    const int64_t cpu_ns = counted->cpu_ns + surplus->cpu_ns;
    /* An exit frees the memory of a whole life, and so takes time in proportion to that. */
    const int64_t exits_ns = audit->report.exited_cpu_ns / MISSING_ONE_IN;
    const bool shows_more =
        (is_far_behind(cpu_ns + exits_ns, accounted->cpu_ns, LEAST_CPU_MS * NS_PER_MS) &&
         is_far_behind(counted->faults + surplus->faults, accounted->faults, LEAST_FAULTS)) ||
        accounted->user_ns - 2 * cpu_ns > (int64_t)(LEAST_USER_MS * NS_PER_MS);
    const double kept = share_to_keep(audit);
    surplus->cpu_ns = carry_on(surplus->cpu_ns, counted->cpu_ns, accounted->cpu_ns, kept);
    surplus->faults = carry_faults_on(surplus->faults, counted->faults, accounted->faults, kept);
    return shows_more;
}

const char *audit_judge(struct audit *audit, const struct usage_amount *counted)
{
    const struct usage_report *report = &audit->report;
    const bool shows_more = counted && accounts_show_more(audit, counted);
    const bool by_owner = !audit->family;
    if (by_owner && (report->joined || report->foreign_child_ended ||
                     (audit->had_births && !audit->sees_starters)))
        return started_by_others;
    if (report->uncounted_ran)
        return by_owner ? untraceable : audit->detached_reason;
    if (audit->no_descendants)
        return NULL;
    if (audit->had_doubtful)
        return born_meanwhile;
    return shows_more ? unaccounted : NULL;
}

bool audit_is_unexplained(const char *verdict)
{
    return verdict == unaccounted;
}
