/* A task inherits the groups that its parent has at the fork, and nothing tells afterwards whether
 * it did. Opening them on it as well would count it twice. So the side-band records are read before
 * and after each thread is opened: a child from before has no groups and is opened in the next
 * round, and a child from after has them all. A fork that overlapped the opening is a race. Closing
 * a group ends every inherited copy, so that thread is closed, and opened again in the next round.
 * Without the records, any new thread may come from a race, and all are opened again. */
#include "count/target/attach.h"

#include "count/group/open_group.h"
#include "count/target/sideband.h"
#include "count/target/user.h"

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
    struct engine *engine;
    const struct groups *groups;
    VEC(struct thread) threads;
    struct index by_tid;
};

static int compare_tids(const void *a, const void *b)
{
    return ((const struct site *)a)->tid - ((const struct site *)b)->tid;
}

void attach_list_threads(struct engine *engine, struct sites *threads)
{
    if (engine->users) {
        users_threads(engine->users, threads);
    } else {
        struct pids processes = {0};
        engine_lock(engine);
        tasks_list_processes(&engine->tasks, &processes);
        engine_unlock(engine);
        scope_processes(&engine->scope, &processes);
        vec_each(pid, &processes)
            scope_thread_sites(*pid, 0, threads);
        vec_free(&processes);
    }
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
    struct engine *engine = attachment->engine;
    if (!engine->sideband)
        return;
    engine_lock(engine);
    sideband_read(engine->sideband, &engine->tasks);
    vec_each(birth, &engine->tasks.births)
        take_birth(attachment, *birth);
    engine->tasks.births.count = 0;
    engine_unlock(engine);
}

static void start_records(struct engine *engine, struct site site)
{
    if (!engine->sideband)
        return;
    engine_lock(engine);
    const bool is_known = tasks_find(&engine->tasks, site.tid) != NULL;
    tasks_add(&engine->tasks, site.process, site.tid);
    engine_unlock(engine);
    if (!is_known)
        sideband_follow(engine->sideband, site.tid);
}

static void open_thread(struct attachment *attachment, struct site site)
{
    struct engine *engine = attachment->engine;
    take_births(attachment);
    if (thread_of(attachment, site.tid)->source != 0)
        return;
    start_records(engine, site);
    take_births(attachment);
    *thread_of(attachment, site.tid) =
        (struct thread){.tid = site.tid, .source = site.tid, .may_be_forking = true};
    const struct sites only = {.items = &site, .count = 1};
    vec_each(group, attachment->groups) {
        struct instances *instances = &(*group)->instances;
        if (group_is_on_cpus(engine, *group))
            continue;
        size_t next = instances->count;
        for (group_lay_out(engine, *group, &only, instances); next < instances->count; next++)
            instance_open(engine, *group, &instances->items[next]);
    }
    const bool is_asleep = engine->sideband && proc_is_asleep(site.tid);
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
                instance_close(attachment->engine, instance);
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
        if (threads->count == 0 || group_is_on_cpus(attachment->engine, *group))
            continue;
        const struct sites first = {.items = threads->items, .count = 1};
        struct instances sample = {0};
        group_lay_out(attachment->engine, *group, &first, &sample);
        vec_each(instance, &sample)
            count += instance->slots.count * threads->count;
        instances_close(attachment->engine, &sample);
    }
    return count;
}

static void open_in_rounds(struct attachment *attachment, struct sites *listed)
{
    struct engine *engine = attachment->engine;
    for (int round = 1;; round++) {
        vec_each(site, listed)
            open_thread(attachment, *site);
        listed->count = 0;
        attach_list_threads(engine, listed);
        take_births(attachment);
        const bool is_recorded = sideband_is_complete(engine->sideband);
        if (is_settled(attachment, listed) || engine->quitting ||
            round >= (is_recorded ? RECORDED_ROUNDS : SCAN_ATTEMPTS))
            return;
        vec_each(thread, &attachment->threads)
            thread->has_raced = thread->has_raced || !is_recorded;
        close_raced(attachment);
    }
}

static void keep_births(struct engine *engine, bool keeps)
{
    engine_lock(engine);
    engine->tasks.keeps_births = keeps && engine->sideband;
    engine->tasks.births.count = 0;
    engine_unlock(engine);
}

void attach_groups(struct engine *engine, const struct groups *groups, struct pids *doubtful)
{
    struct attachment attachment = {.engine = engine, .groups = groups};
    struct sites listed = {0};
    keep_births(engine, true);
    take_births(&attachment);
    if (engine->awaits_exec) {
        const pid_t command = engine->scope.watched.items[0].pid;
        vec_push(&listed, (struct site){.tid = command, .cpu = -1, .process = command});
    } else {
        attach_list_threads(engine, &listed);
    }
    engine->descriptors.wanted += slots_for(&attachment, &listed);
    if (engine->awaits_exec)
        open_thread(&attachment, listed.items[0]);
    else
        open_in_rounds(&attachment, &listed);
    keep_births(engine, false);
    vec_each(site, &listed) {
        const struct thread *thread = thread_of(&attachment, site->tid);
        if (thread->source == 0 || thread->is_doubtful)
            vec_push(doubtful, site->tid);
    }
    vec_free(&listed);
    vec_free(&attachment.threads);
    index_free(&attachment.by_tid);
}
