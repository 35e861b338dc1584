#include "count/target/user.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/index.h"
#include "count/group/group_set.h"
#include "count/group/open_group.h"
#include "proc/cgroup.h"

enum {
    OVERFLOW_ID = -1,
    PLACES_KEPT_FOR_NEWCOMERS = 64,
};

struct follower {
    pid_t pid;
    size_t aggr;
    int comm_fd; /* also fails once the pid belongs to another process */
    bool gone;
    bool is_stranger; /* it is new, and had no counters to inherit */
    bool renew;       /* its groups are to be opened afresh */
    uint64_t threads; /* the sum of their ids, when that was last done */
};

struct users {
    DIR *proc;
    uid_t uid;
    bool has_scanned;
    uint64_t listed_pass; /* the last pass of reads before /proc was last listed */
    VEC(struct follower) followers;
    struct index by_pid;
    struct pids listed;
    struct sites threads;
    bool is_unsettled; /* the last renewal may have missed tasks, so it is to be done again */
    uint64_t named_pass;

    /* Under the lock. */
    bool has_gap, renews_all;
    bool leaving[USER_AGGR_COUNT];
    char *cgroups[USER_AGGR_COUNT];
};

static const struct failure picked_up = {
    STATE_NOT_COUNTED,
    "a process that none of yours started is counted only from the end of its first interval"};

static const char *const started_meanwhile =
    "your processes started others faster than the counters could be opened, so one may have been "
    "missed; sudo pmtop counts all";

struct users *users_create(struct engine *engine)
{
    struct users *users = mem_alloc(sizeof *users);
    users->proc = opendir("/proc");
    users->uid = geteuid();
    engine->descriptors.spare += USER_AGGR_COUNT;
    return users;
}

void users_destroy(struct users *users)
{
    if (!users)
        return;
    if (users->proc)
        closedir(users->proc);
    vec_each(follower, &users->followers) {
        if (follower->comm_fd >= 0)
            close(follower->comm_fd);
    }
    for (size_t i = 0; i < USER_AGGR_COUNT; i++)
        free(users->cgroups[i]);
    vec_free(&users->followers);
    index_free(&users->by_pid);
    vec_free(&users->listed);
    vec_free(&users->threads);
    free(users);
}

void users_threads(const struct users *users, struct sites *threads)
{
    vec_each(follower, &users->followers)
        scope_thread_sites(follower->pid, follower->aggr, threads);
}

const char *users_cgroup(const struct users *users, size_t aggr)
{
    return users->cgroups[aggr];
}

size_t users_place_for_the_rest(struct engine *engine)
{
    struct aggr_id *aggr = &engine->scope.aggr_ids.items[USER_REST_AGGR];
    aggr->id = OVERFLOW_ID;
    memcpy(aggr->comm, "others", sizeof "others");
    thread_rows_find(&engine->thread_rows, (struct site){.aggr = USER_REST_AGGR}, "");
    return USER_REST_AGGR;
}

const char *users_take_gap(struct users *users, bool has_found)
{
    const bool has_gap = users->has_gap;
    users->has_gap = false;
    users->renews_all = users->renews_all || has_found;
    return has_gap ? started_meanwhile : NULL;
}

void users_vacate(struct engine *engine)
{
    for (size_t i = 0; i < USER_AGGR_COUNT; i++) {
        struct aggr_id *aggr = &engine->scope.aggr_ids.items[i];
        if (!engine->users->leaving[i])
            continue;
        engine->users->leaving[i] = false;
        aggr->id = 0;
        memset(aggr->comm, 0, sizeof aggr->comm);
    }
}

/* The files of a process that may not be traced, or has exited, belong to root. */
static bool is_ours(const struct users *users, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "%d/stat", (int)pid);
    struct stat status;
    return fstatat(dirfd(users->proc), path, &status, 0) == 0 && status.st_uid == users->uid;
}

static void take_place(struct engine *engine, struct follower *follower)
{
    struct users *users = engine->users;
    char comm[COMM_SIZE] = "";
    proc_comm(follower->pid, comm);
    char *cgroup = cgroup_of_process(follower->pid);
    const size_t end = USER_AGGR_COUNT - (users->has_scanned ? 0 : PLACES_KEPT_FOR_NEWCOMERS);
    struct aggr_id *aggr_ids = engine->scope.aggr_ids.items;
    engine_lock(engine);
    size_t at = USER_REST_AGGR + 1;
    while (at < end && aggr_ids[at].id != 0)
        at++;
    if (at < end) {
        follower->aggr = at;
        aggr_ids[at].id = follower->pid;
        memcpy(aggr_ids[at].comm, comm, COMM_SIZE);
        char *old = users->cgroups[at];
        users->cgroups[at] = cgroup;
        cgroup = old;
    } else {
        follower->aggr = users_place_for_the_rest(engine);
    }
    engine_unlock(engine);
    free(cgroup);
}

static void admit(struct engine *engine, pid_t pid)
{
    struct users *users = engine->users;
    index_add(&users->by_pid, (uint64_t)pid, users->followers.count);
    struct follower *follower = vec_add(&users->followers);
    *follower = (struct follower){.pid = pid, .renew = true};
    follower->is_stranger = users->has_scanned && !is_ours(users, proc_parent_of(pid));
    take_place(engine, follower);
    follower->comm_fd = follower->aggr == USER_REST_AGGR ? -1 : proc_open(pid, "comm");
}

/* Follows its name through exec. Returns whether it is still there. */
static bool refresh(struct engine *engine, const struct follower *follower)
{
    char comm[COMM_SIZE];
    if (follower->comm_fd >= 0) {
        if (!proc_read_comm(follower->comm_fd, comm))
            return false;
        engine_lock(engine);
        memcpy(engine->scope.aggr_ids.items[follower->aggr].comm, comm, COMM_SIZE);
        engine_unlock(engine);
    }
    return is_ours(engine->users, follower->pid);
}

static struct follower *follower_of(const struct users *users, pid_t pid)
{
    size_t at = 0;
    return index_find(&users->by_pid, (uint64_t)pid, &at) ? &users->followers.items[at] : NULL;
}

/* A newcomer may have inherited its counters, and would count twice with its own. Nothing tells
 * from whom, but that one has run since the last listing. Closing a group ends all copies of it. */
static void suspect_ancestors(struct engine *engine, uint64_t since_pass)
{
    engine_lock(engine);
    collect_all(engine);
    vec_each(group, &engine->groups) {
        vec_each(instance, &(*group)->instances) {
            struct follower *follower = follower_of(engine->users, instance->site.process);
            if (follower && instance->active_pass > since_pass)
                follower->renew = !follower->gone;
        }
    }
    engine_unlock(engine);
}

static void switch_over(struct engine *engine, const struct follower *follower,
                        struct instances *old, struct instances *fresh)
{
    vec_each(instance, old) {
        if (instance->site.process != follower->pid)
            continue;
        instance->replaced = true;
        if (instance->leader_fd >= 0)
            engine->kernel->ioctl(instance->leader_fd, PERF_EVENT_IOC_DISABLE, 0);
    }
    vec_each(instance, fresh) {
        if (instance->site.process != follower->pid)
            continue;
        instance_switch_on(engine, instance);
        instance->active_pass = engine->pass_count + 1;
        if (follower->is_stranger)
            collect_note_gap(instance, &picked_up);
    }
}

static void take_out_replaced(struct instances *instances, struct instances *closing)
{
    size_t kept = 0;
    vec_each(instance, instances) {
        if (instance->replaced)
            vec_push(closing, *instance);
        else
            instances->items[kept++] = *instance;
    }
    instances->count = kept;
}

/* `opened` holds the new instances of each group. */
static void exchange(struct engine *engine, struct instances opened[])
{
    struct users *users = engine->users;
    struct instances closing = {0};
    engine_lock(engine);
    const uint64_t began_ns = engine->kernel->now_ns();
    vec_each(follower, &users->followers) {
        for (size_t i = 0; (follower->gone || follower->renew) && i < engine->groups.count; i++)
            switch_over(engine, follower, &engine->groups.items[i]->instances, &opened[i]);
        if (follower->gone && follower->aggr != USER_REST_AGGR)
            users->leaving[follower->aggr] = true;
    }
    const uint64_t took_ns = engine->kernel->now_ns() - began_ns;
    users->has_gap = users->has_gap || users->is_unsettled;
    for (size_t i = 0; i < engine->groups.count; i++) {
        vec_each(instance, &opened[i]) {
            vec_push(&engine->groups.items[i]->instances, *instance);
            if (instance->site.tid == instance->site.process)
                collect_note_handover(instance, took_ns, false);
        }
        vec_free(&opened[i]);
    }
    collect_all(engine);
    vec_each(group, &engine->groups)
        take_out_replaced(&(*group)->instances, &closing);
    engine_unlock(engine);
    instances_close(engine, &closing);
}

/* Adds the process's threads. Returns the sum of their ids, which tells whether they have changed.
 */
static uint64_t list_threads(const struct follower *follower, struct sites *threads)
{
    const size_t first = threads->count;
    scope_thread_sites(follower->pid, follower->aggr, threads);
    uint64_t sum = 0;
    for (size_t i = first; i < threads->count; i++)
        sum += (uint64_t)threads->items[i].tid;
    return sum;
}

/* Returns whether they have changed since the last listing. */
static bool list_threads_to_renew(struct users *users)
{
    bool have_changed = false;
    users->threads.count = 0;
    vec_each(follower, &users->followers) {
        if (!follower->renew)
            continue;
        const uint64_t before = follower->threads;
        follower->threads = list_threads(follower, &users->threads);
        have_changed = have_changed || (follower->threads != before && follower->threads != 0);
    }
    return have_changed;
}

static bool is_newcomer(const struct users *users, pid_t pid)
{
    return !follower_of(users, pid) && is_ours(users, pid);
}

static bool finds_newcomers(struct users *users)
{
    users->listed.count = 0;
    proc_list(users->proc, &users->listed);
    vec_each(pid, &users->listed) {
        if (is_newcomer(users, *pid))
            return true;
    }
    return false;
}

static void admit_newcomers(struct engine *engine, uint64_t since_pass)
{
    struct users *users = engine->users;
    /* The youngest first: they are the likeliest to be busy, and so to deserve a place. */
    for (size_t i = users->listed.count; i-- > 0 && !engine->quitting;) {
        if (is_newcomer(users, users->listed.items[i]))
            admit(engine, users->listed.items[i]);
    }
    suspect_ancestors(engine, since_pass);
}

/* A task born during the opens may have missed them, and loses the old groups when those are
 * closed. So then the opens are done again. */
static void renew(struct engine *engine, uint64_t since_pass)
{
    struct users *users = engine->users;
    struct instances *opened = mem_array(engine->groups.count + 1, sizeof *opened);
    list_threads_to_renew(users);
    for (int attempt = 1;; attempt++) {
        for (size_t i = 0; i < engine->groups.count; i++) {
            instances_close(engine, &opened[i]);
            group_lay_out(engine, engine->groups.items[i], &users->threads, &opened[i]);
            vec_each(instance, &opened[i])
                instance_open(engine, engine->groups.items[i], instance);
        }
        const bool has_newcomers = finds_newcomers(users);
        if (has_newcomers && attempt < SCAN_ATTEMPTS)
            admit_newcomers(engine, since_pass);
        users->is_unsettled = list_threads_to_renew(users) || has_newcomers;
        if (!users->is_unsettled || attempt == SCAN_ATTEMPTS)
            break;
    }
    exchange(engine, opened);
    free(opened);
}

static void forget_gone(struct users *users)
{
    size_t kept = 0;
    index_clear(&users->by_pid);
    vec_each(follower, &users->followers) {
        follower->renew = follower->renew && users->is_unsettled;
        follower->is_stranger = false;
        if (!follower->gone) {
            index_add(&users->by_pid, (uint64_t)follower->pid, kept);
            users->followers.items[kept++] = *follower;
        } else if (follower->comm_fd >= 0) {
            close(follower->comm_fd);
        }
    }
    users->followers.count = kept;
}

/* Returns whether any follower has gone or is to be renewed. */
static bool check_followers(struct engine *engine, bool by_thread, bool renews_all)
{
    struct users *users = engine->users;
    bool has_changes = false;
    vec_each(follower, &users->followers) {
        follower->gone = !refresh(engine, follower);
        users->threads.count = 0;
        const bool has_new_threads =
            by_thread && list_threads(follower, &users->threads) != follower->threads;
        follower->renew = !follower->gone && (follower->renew || renews_all || has_new_threads);
        has_changes = has_changes || follower->gone || follower->renew;
    }
    return has_changes;
}

void users_follow(struct engine *engine, bool by_thread)
{
    struct users *users = engine->users;
    if (!users->proc)
        return;
    const uint64_t since_pass = users->listed_pass;
    engine_lock(engine);
    users->listed_pass = engine->pass_count;
    const bool renews_all = users->renews_all;
    users->renews_all = false;
    engine_unlock(engine);
    const bool has_changes = check_followers(engine, by_thread, renews_all);
    const bool has_newcomers = finds_newcomers(users);
    if (has_newcomers)
        admit_newcomers(engine, since_pass);
    if (has_newcomers || has_changes) {
        renew(engine, since_pass);
        forget_gone(users);
    }
    users->has_scanned = true;
}

/* A thread often names itself after it has started, so those that have run are asked again. */
void users_name_threads(struct engine *engine)
{
    if (engine->groups.count == 0)
        return;
    const uint64_t since_pass = engine->users->named_pass;
    engine_lock(engine);
    engine->users->named_pass = engine->pass_count;
    engine_unlock(engine);
    vec_each(instance, &engine->groups.items[0]->instances) {
        engine_lock(engine);
        const bool is_due = instance->comm[0] == '\0' || instance->active_pass > since_pass;
        engine_unlock(engine);
        char comm[COMM_SIZE];
        if (!is_due || !proc_comm(instance->site.tid, comm))
            continue;
        engine_lock(engine);
        memcpy(instance->comm, comm, COMM_SIZE);
        engine_unlock(engine);
    }
}
