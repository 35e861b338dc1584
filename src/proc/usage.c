/* When a process is waited for, all that it ever used moves into its parent's account for children.
 * What had been seen of it before is therefore taken off that account's growth, which leaves its
 * last stretch, and the children that came and went unseen. */
#include "proc/usage.h"

#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    START_TIME_STEP_MS = 10
};

struct process_usage {
    pid_t pid, parent;
    enum usage_role role;
    bool by_owner, is_known, is_gone, is_kernel_thread;
    uint64_t start_ns;
    struct usage_amount own, children;
};

/* One call of usage_read(). */
struct survey {
    struct usage *usage;
    struct usage_report report;
    struct usage_amount children, reaped;
    bool reaped_foreign;
};

static void add(struct usage_amount *sum, struct usage_amount amount, int sign)
{
    sum->cpu_ns += sign * amount.cpu_ns;
    sum->user_ns += sign * amount.user_ns;
    sum->faults += sign * amount.faults;
}

static struct process_usage *find(const struct usage *usage, pid_t pid)
{
    size_t at = 0;
    return index_find(&usage->by_pid, (uint64_t)pid, &at) ? &usage->processes.items[at] : NULL;
}

static bool has_role(const struct usage *usage, pid_t pid, enum usage_role role)
{
    const struct process_usage *process = find(usage, pid);
    return process && process->role == role;
}

void usage_add(struct usage *usage, pid_t process, enum usage_role role)
{
    struct process_usage *known = find(usage, process);
    if (known) {
        known->role = role == USAGE_UNCOUNTED ? role : known->role;
        return;
    }
    index_add(&usage->by_pid, (uint64_t)process, usage->processes.count);
    vec_push(
        &usage->processes,
        (struct process_usage){.pid = process, .role = role, .by_owner = role == USAGE_BY_OWNER});
}

static bool began_after(const struct proc_stat *stat, uint64_t time_ns)
{
    return time_ns != 0 && stat->start_ns + START_TIME_STEP_MS * NS_PER_MS > time_ns;
}

void usage_add_uncounted_offspring(struct usage *usage, const struct pids *reapers)
{
    struct pids all = {0};
    proc_processes(&all);
    vec_each(pid, &all) {
        struct proc_stat stat;
        if (!find(usage, *pid) && proc_stat(*pid, &stat) &&
            began_after(&stat, usage->previous_read_ns) && *pid != getpid() &&
            (has_role(usage, stat.parent, USAGE_UNCOUNTED) || pids_have(reapers, stat.parent)))
            usage_add(usage, *pid, USAGE_UNCOUNTED);
    }
    vec_free(&all);
}

static void note_gone(struct survey *survey, struct process_usage *process)
{
    process->is_gone = true;
    survey->report.exited_cpu_ns += process->role == USAGE_COUNTED ? process->own.cpu_ns : 0;
    add(&survey->reaped, process->own, 1);
    add(&survey->reaped, process->children, 1);
    survey->report.uncounted_ran |= process->role == USAGE_UNCOUNTED;
    survey->reaped_foreign |=
        process->role != USAGE_COUNTED && has_role(survey->usage, process->parent, USAGE_COUNTED);
}

/* Once a process is exiting its files belong to root, whether or not it could be traced. */
static enum usage_role role_by_owner(const struct process_usage *process,
                                     const struct proc_stat *stat)
{
    const uid_t user = geteuid();
    if (stat->file_owner == user)
        return USAGE_COUNTED;
    if (!proc_belongs_to(process->pid, user))
        return stat->is_exiting && process->is_known ? process->role : USAGE_FOREIGN;
    return stat->is_exiting && process->role != USAGE_UNCOUNTED ? USAGE_COUNTED : USAGE_UNCOUNTED;
}

static void note_role(struct survey *survey, struct process_usage *process,
                      const struct proc_stat *stat)
{
    const enum usage_role role = role_by_owner(process, stat);
    const bool has_inherited = process->is_known
                                   ? process->role == USAGE_COUNTED
                                   : has_role(survey->usage, stat->parent, USAGE_COUNTED);
    survey->report.joined |= role == USAGE_COUNTED && !has_inherited;
    process->role = role;
}

static void note_use(struct survey *survey, struct process_usage *process,
                     const struct proc_stat *stat, uint64_t cpu_ns)
{
    const struct usage_amount own = {(int64_t)cpu_ns, (int64_t)stat->user_ns,
                                     (int64_t)stat->faults};
    const struct usage_amount children = {(int64_t)stat->children_cpu_ns,
                                          (int64_t)stat->children_user_ns,
                                          (int64_t)stat->children_faults};
    const bool is_news = process->is_known || began_after(stat, survey->usage->read_ns);
    if (is_news && process->role == USAGE_COUNTED) {
        survey->report.exited_cpu_ns += stat->is_exiting ? process->own.cpu_ns : 0;
        add(&survey->report.counted, own, 1);
        add(&survey->report.counted, process->own, -1);
        add(&survey->children, children, 1);
        add(&survey->children, process->children, -1);
    }
    survey->report.uncounted_ran |= process->role == USAGE_UNCOUNTED;
    /* Children that nobody waits for leave no trace, except that a fork costs its parent faults. */
    survey->report.foreign_child_ended |=
        process->role == USAGE_FOREIGN &&
        (children.faults != process->children.faults ||
         (stat->ignores_children && own.faults != process->own.faults));
    process->own = own;
    process->children = children;
}

static void read_process(struct survey *survey, struct process_usage *process)
{
    uint64_t cpu_ns = 0;
    const bool exists = proc_cpu_time(process->pid, &cpu_ns);
    if (exists && process->is_known &&
        (process->is_kernel_thread || (int64_t)cpu_ns == process->own.cpu_ns))
        return;
    struct proc_stat stat;
    if (!exists || !proc_stat(process->pid, &stat) ||
        (process->is_known && stat.start_ns != process->start_ns)) {
        note_gone(survey, process);
        return;
    }
    if (process->by_owner)
        note_role(survey, process, &stat);
    note_use(survey, process, &stat, cpu_ns);
    process->parent = stat.parent;
    process->start_ns = stat.start_ns;
    process->is_kernel_thread = stat.is_kernel_thread;
    process->is_known = true;
}

static int64_t in_ns(struct timeval time)
{
    return time.tv_sec * (int64_t)NS_PER_SECOND + time.tv_usec * 1000;
}

static void read_own_children(struct survey *survey)
{
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    add(&survey->children, survey->usage->own_children, -1);
    survey->usage->own_children =
        (struct usage_amount){in_ns(children.ru_utime) + in_ns(children.ru_stime),
                              in_ns(children.ru_utime), children.ru_minflt + children.ru_majflt};
    add(&survey->children, survey->usage->own_children, 1);
}

/* A child can be waited for between its own read and its parent's, so this looks once more. */
static void forget_gone(struct survey *survey)
{
    struct usage *usage = survey->usage;
    uint64_t cpu_ns = 0;
    vec_each(process, &usage->processes) {
        if (survey->children.faults > 0 && !process->is_gone &&
            !proc_cpu_time(process->pid, &cpu_ns))
            note_gone(survey, process);
    }
    const size_t before = usage->processes.count;
    vec_keep(process, &usage->processes, !process->is_gone);
    if (usage->processes.count == before)
        return;
    index_clear(&usage->by_pid);
    for (size_t i = 0; i < usage->processes.count; i++)
        index_add(&usage->by_pid, (uint64_t)usage->processes.items[i].pid, i);
}

static int64_t at_least_0(int64_t number)
{
    return number > 0 ? number : 0;
}

/* A parent that was read just before it waited shows the growth only at the next read. */
static void add_children(struct survey *survey)
{
    struct usage *usage = survey->usage;
    struct usage_amount unseen = survey->children;
    add(&unseen, survey->reaped, -1);
    add(&unseen, usage->reaped, -1);
    if (!survey->reaped_foreign && !usage->reaped_foreign)
        add(&survey->report.counted,
            (struct usage_amount){at_least_0(unseen.cpu_ns), at_least_0(unseen.user_ns),
                                  at_least_0(unseen.faults)},
            1);
    usage->reaped = survey->reaped;
    usage->reaped_foreign = survey->reaped_foreign;
}

struct usage_report usage_read(struct usage *usage)
{
    const uint64_t now_ns = clock_read_ns(CLOCK_BOOTTIME);
    struct survey survey = {.usage = usage};
    vec_each(process, &usage->processes)
        read_process(&survey, process);
    if (usage->with_own_children)
        read_own_children(&survey);
    forget_gone(&survey);
    add_children(&survey);
    usage->previous_read_ns = usage->read_ns;
    usage->read_ns = now_ns;
    return usage->previous_read_ns ? survey.report : (struct usage_report){0};
}

void usage_free(struct usage *usage)
{
    vec_free(&usage->processes);
    index_free(&usage->by_pid);
}
