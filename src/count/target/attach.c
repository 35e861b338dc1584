/* A task inherits the groups that its parent has at the fork, and nothing tells afterwards whether
 * it did. Opening them on it as well would count it twice. So the side-band records are read before
 * and after each thread is opened: a child from before has no groups and is opened in the next
 * round, and a child from after has them all. A fork that overlapped the opening is a race. Closing
 * a group ends every inherited copy, so that thread is closed, and opened again in the next round.
 * Without the records, any new thread may come from a race, and all are opened again. */
#include "count/target/attach.h"

#include "count/target/audit.h"

enum {
    RECORDED_ROUNDS = 12
};

struct attached_thread {
    pid_t tid;
    pid_t source;        /* the thread on which its groups were opened; 0 while it has none */
    bool may_be_forking; /* it was opened at a moment when a fork may have been under way */
    bool has_raced, is_doubtful;
};

struct attachment {
    struct live_target *live;
    const struct event_groups *groups;
    VEC(struct attached_thread) threads;
    struct index by_tid;
};

static int compare_tids(const void *a, const void *b)
{
    return ((const struct cpu_thread *)a)->tid - ((const struct cpu_thread *)b)->tid;
}

static void list_threads(struct live_target *live, struct cpu_threads *threads)
{
    live->ops->list_threads(live, threads);
    vec_sort(threads, compare_tids);
}

/* It lasts until the next call. */
static struct attached_thread *thread_of(struct attachment *attachment, pid_t tid)
{
    size_t at = attachment->threads.count;
    if (!index_find(&attachment->by_tid, (uint64_t)tid, &at)) {
        index_add(&attachment->by_tid, (uint64_t)tid, at);
        vec_push(&attachment->threads, (struct attached_thread){.tid = tid});
    }
    return &attachment->threads.items[at];
}

static void take_birth(struct attachment *attachment, struct task_birth birth)
{
    const struct attached_thread parent = *thread_of(attachment, birth.parent_tid);
    if (parent.source == 0)
        return;
    thread_of(attachment, parent.tid)->may_be_forking = false;
    struct attached_thread *child = thread_of(attachment, birth.tid);
    /* /proc can list a task before its record is written. */
    const bool was_opened = child->source == child->tid;
    child->has_raced = was_opened;
    child->is_doubtful = parent.may_be_forking || parent.is_doubtful || was_opened;
    if (!was_opened)
        child->source = parent.source;
    if (parent.may_be_forking || was_opened)
        thread_of(attachment, parent.source)->has_raced = true;
}

static void take_births(struct attachment *attachment)
{
    struct live_target *live = attachment->live;
    if (!live->sideband)
        return;
    group_set_lock(live->set);
    sideband_read(live->sideband, &live->tasks);
    vec_each(birth, &live->tasks.births)
        take_birth(attachment, *birth);
    live->tasks.births.count = 0;
    group_set_unlock(live->set);
}

static void start_records(struct live_target *live, struct cpu_thread where)
{
    if (!live->sideband)
        return;
    group_set_lock(live->set);
    const bool is_known = tasks_find(&live->tasks, where.tid) != NULL;
    tasks_add(&live->tasks, where.process, where.tid);
    group_set_unlock(live->set);
    if (!is_known)
        sideband_follow(live->sideband, where.tid);
}

static void open_thread(struct attachment *attachment, struct cpu_thread where)
{
    struct live_target *live = attachment->live;
    take_births(attachment);
    if (thread_of(attachment, where.tid)->source != 0)
        return;
    start_records(live, where);
    take_births(attachment);
    *thread_of(attachment, where.tid) =
        (struct attached_thread){.tid = where.tid, .source = where.tid, .may_be_forking = true};
    const struct cpu_threads only = {.items = &where, .count = 1};
    vec_each(group, attachment->groups) {
        struct open_groups *open_groups = &(*group)->open_groups;
        if ((*group)->on_cpus)
            continue;
        size_t next = open_groups->count;
        for (group_lay_out(live->set->scope, *group, &only, open_groups); next < open_groups->count;
             next++)
            open_group_open(live->set->opener, *group, &open_groups->items[next]);
    }
    const bool is_asleep = live->sideband && proc_is_asleep(where.tid);
    take_births(attachment);
    if (is_asleep)
        thread_of(attachment, where.tid)->may_be_forking = false;
}

static void close_raced(struct attachment *attachment)
{
    vec_each(group, attachment->groups) {
        struct open_groups *open_groups = &(*group)->open_groups;
        size_t kept = 0;
        vec_each(open, open_groups) {
            if (open->where.tid > 0 && thread_of(attachment, open->where.tid)->has_raced)
                open_group_close(attachment->live->set->opener, open);
            else
                open_groups->items[kept++] = *open;
        }
        open_groups->count = kept;
    }
    vec_each(thread, &attachment->threads) {
        if (thread->source != 0 && thread_of(attachment, thread->source)->has_raced) {
            thread->source = 0;
            thread->is_doubtful = false;
        }
    }
    vec_each(thread, &attachment->threads)
        thread->has_raced = false;
}

static bool is_complete(struct attachment *attachment, const struct cpu_threads *listed)
{
    vec_each(where, listed) {
        if (thread_of(attachment, where->tid)->source == 0)
            return false;
    }
    return !vec_any(thread, &attachment->threads, thread->has_raced);
}

/* For the message about the limit on descriptors. */
static size_t fds_for(const struct attachment *attachment, const struct cpu_threads *threads)
{
    size_t count = 0;
    vec_each(group, attachment->groups) {
        if (threads->count == 0 || (*group)->on_cpus)
            continue;
        const struct cpu_threads first = {.items = threads->items, .count = 1};
        struct open_groups sample = {0};
        group_lay_out(attachment->live->set->scope, *group, &first, &sample);
        vec_each(open, &sample)
            count += open->fds.count * threads->count;
        open_groups_close(attachment->live->set->opener, &sample);
    }
    return count;
}

static void open_in_rounds(struct attachment *attachment, struct cpu_threads *listed)
{
    struct live_target *live = attachment->live;
    for (int round = 1;; round++) {
        vec_each(where, listed)
            open_thread(attachment, *where);
        listed->count = 0;
        list_threads(live, listed);
        take_births(attachment);
        const bool is_recorded = sideband_is_complete(live->sideband);
        if (is_complete(attachment, listed) || live->set->opener->quitting ||
            round >= (is_recorded ? RECORDED_ROUNDS : SCAN_ATTEMPTS))
            return;
        vec_each(thread, &attachment->threads)
            thread->has_raced = thread->has_raced || !is_recorded;
        close_raced(attachment);
    }
}

static void keep_births(struct live_target *live, bool keeps)
{
    group_set_lock(live->set);
    live->tasks.keeps_births = keeps && live->sideband;
    live->tasks.births.count = 0;
    group_set_unlock(live->set);
}

/* Adds the threads that may have got no groups to `doubtful`. */
static void open_on_threads(struct live_target *live, const struct event_groups *groups,
                            struct pids *doubtful)
{
    struct attachment attachment = {.live = live, .groups = groups};
    struct cpu_threads listed = {0};
    keep_births(live, true);
    take_births(&attachment);
    list_threads(live, &listed);
    live->set->opener->descriptors.wanted += fds_for(&attachment, &listed);
    if (live->set->opener->awaits_exec)
        open_thread(&attachment, listed.items[0]);
    else
        open_in_rounds(&attachment, &listed);
    keep_births(live, false);
    vec_each(where, &listed) {
        const struct attached_thread *thread = thread_of(&attachment, where->tid);
        if (thread->source == 0 || thread->is_doubtful)
            vec_push(doubtful, where->tid);
    }
    vec_free(&listed);
    vec_free(&attachment.threads);
    index_free(&attachment.by_tid);
}

/* A later group is compared with the reference group. Where that one may lack threads itself, every
 * total is partial for as long as they live. */
void attach_groups(struct live_target *live, const struct event_groups *groups)
{
    const bool is_wanted = vec_any(group, groups, !(*group)->on_cpus);
    if (!is_wanted)
        return;
    struct pids doubtful = {0};
    open_on_threads(live, groups, &doubtful);
    const bool found_all = doubtful.count == 0 && sideband_is_complete(live->sideband);
    vec_each(group, groups)
        (*group)->may_lack_tasks = live->set->reference && !found_all && !(*group)->on_cpus;
    group_set_lock(live->set);
    if (live->audit && !live->set->reference)
        audit_doubt(live->audit, &doubtful);
    group_set_unlock(live->set);
    vec_free(&doubtful);
}
