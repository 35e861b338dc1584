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

struct thread {
    pid_t tid;
    pid_t source;        /* the thread on which its groups were opened; 0 while it has none */
    bool may_be_forking; /* it was opened at a moment when a fork may have been under way */
    bool has_raced, is_doubtful;
};

struct attachment {
    struct live_target *live;
    const struct groups *groups;
    VEC(struct thread) threads;
    struct index by_tid;
};

static int compare_tids(const void *a, const void *b)
{
    return ((const struct site *)a)->tid - ((const struct site *)b)->tid;
}

static void list_threads(struct live_target *live, struct sites *threads)
{
    live->ops->list_threads(live, threads);
    vec_sort(threads, compare_tids);
}

/* It lasts until the next call. */
static struct thread *thread_of(struct attachment *attachment, pid_t tid)
{
    size_t at = attachment->threads.count;
    if (!index_find(&attachment->by_tid, (uint64_t)tid, &at)) {
        index_add(&attachment->by_tid, (uint64_t)tid, at);
        vec_push(&attachment->threads, (struct thread){.tid = tid});
    }
    return &attachment->threads.items[at];
}

static void take_birth(struct attachment *attachment, struct task_birth birth)
{
    const struct thread parent = *thread_of(attachment, birth.parent_tid);
    if (parent.source == 0)
        return;
    thread_of(attachment, parent.tid)->may_be_forking = false;
    struct thread *child = thread_of(attachment, birth.tid);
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

static void start_records(struct live_target *live, struct site site)
{
    if (!live->sideband)
        return;
    group_set_lock(live->set);
    const bool is_known = tasks_find(&live->tasks, site.tid) != NULL;
    tasks_add(&live->tasks, site.process, site.tid);
    group_set_unlock(live->set);
    if (!is_known)
        sideband_follow(live->sideband, site.tid);
}

static void open_thread(struct attachment *attachment, struct site site)
{
    struct live_target *live = attachment->live;
    take_births(attachment);
    if (thread_of(attachment, site.tid)->source != 0)
        return;
    start_records(live, site);
    take_births(attachment);
    *thread_of(attachment, site.tid) =
        (struct thread){.tid = site.tid, .source = site.tid, .may_be_forking = true};
    const struct sites only = {.items = &site, .count = 1};
    vec_each(group, attachment->groups) {
        struct instances *instances = &(*group)->instances;
        if ((*group)->on_cpus)
            continue;
        size_t next = instances->count;
        for (group_lay_out(live->set->scope, *group, &only, instances); next < instances->count;
             next++)
            instance_open(live->set->opener, *group, &instances->items[next]);
    }
    const bool is_asleep = live->sideband && proc_is_asleep(site.tid);
    take_births(attachment);
    if (is_asleep)
        thread_of(attachment, site.tid)->may_be_forking = false;
}

static void close_raced(struct attachment *attachment)
{
    vec_each(group, attachment->groups) {
        struct instances *instances = &(*group)->instances;
        size_t kept = 0;
        vec_each(instance, instances) {
            if (instance->site.tid > 0 && thread_of(attachment, instance->site.tid)->has_raced)
                instance_close(attachment->live->set->opener, instance);
            else
                instances->items[kept++] = *instance;
        }
        instances->count = kept;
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

static bool is_settled(struct attachment *attachment, const struct sites *listed)
{
    vec_each(site, listed) {
        if (thread_of(attachment, site->tid)->source == 0)
            return false;
    }
    vec_each(thread, &attachment->threads) {
        if (thread->has_raced)
            return false;
    }
    return true;
}

/* For the message about the limit on descriptors. */
static size_t slots_for(const struct attachment *attachment, const struct sites *threads)
{
    size_t count = 0;
    vec_each(group, attachment->groups) {
        if (threads->count == 0 || (*group)->on_cpus)
            continue;
        const struct sites first = {.items = threads->items, .count = 1};
        struct instances sample = {0};
        group_lay_out(attachment->live->set->scope, *group, &first, &sample);
        vec_each(instance, &sample)
            count += instance->slots.count * threads->count;
        instances_close(attachment->live->set->opener, &sample);
    }
    return count;
}

static void open_in_rounds(struct attachment *attachment, struct sites *listed)
{
    struct live_target *live = attachment->live;
    for (int round = 1;; round++) {
        vec_each(site, listed)
            open_thread(attachment, *site);
        listed->count = 0;
        list_threads(live, listed);
        take_births(attachment);
        const bool is_recorded = sideband_is_complete(live->sideband);
        if (is_settled(attachment, listed) || live->set->opener->quitting ||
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
static void open_on_threads(struct live_target *live, const struct groups *groups,
                            struct pids *doubtful)
{
    struct attachment attachment = {.live = live, .groups = groups};
    struct sites listed = {0};
    keep_births(live, true);
    take_births(&attachment);
    list_threads(live, &listed);
    live->set->opener->descriptors.wanted += slots_for(&attachment, &listed);
    if (live->set->opener->awaits_exec)
        open_thread(&attachment, listed.items[0]);
    else
        open_in_rounds(&attachment, &listed);
    keep_births(live, false);
    vec_each(site, &listed) {
        const struct thread *thread = thread_of(&attachment, site->tid);
        if (thread->source == 0 || thread->is_doubtful)
            vec_push(doubtful, site->tid);
    }
    vec_free(&listed);
    vec_free(&attachment.threads);
    index_free(&attachment.by_tid);
}

/* A later group is compared with the reference group. Where that one may lack threads itself, every
 * total is partial for as long as they live. */
void attach_groups(struct live_target *live, const struct groups *groups)
{
    bool is_wanted = false;
    vec_each(group, groups)
        is_wanted = is_wanted || !(*group)->on_cpus;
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
