#include "count/users.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "count/cgroup.h"
#include "count/collect.h"
#include "count/group.h"
#include "count/index.h"

enum {
    OVERFLOW_PLACE = 0,
    OVERFLOW_ID = -1,
    PLACES_KEPT_FOR_NEWCOMERS = 64,
};

struct follower {
    pid_t pid;
    size_t place;
    int comm_fd; /* also fails once the pid belongs to another process */
    bool gone;
    bool is_stranger; /* it is new, and had no counters to inherit */
    bool renew;       /* its groups are to be opened afresh */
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

    /* Under the lock. */
    bool leaving[USER_PLACE_COUNT];
    char *cgroups[USER_PLACE_COUNT];
};

static const struct failure picked_up = {
    STATE_NOT_COUNTED,
    "a process that none of yours started is counted only from the end of its first interval"};

struct users *users_create(struct engine *engine)
{
    struct users *users = mem_alloc(sizeof *users);
    users->proc = opendir("/proc");
    users->uid = geteuid();
    engine->descriptors.spare += USER_PLACE_COUNT;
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
    for (size_t i = 0; i < USER_PLACE_COUNT; i++)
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
        scope_thread_sites(follower->pid, follower->place, threads);
}

const char *users_cgroup(const struct users *users, size_t place)
{
    return users->cgroups[place];
}

void users_vacate(struct engine *engine)
{
    for (size_t i = 0; i < USER_PLACE_COUNT; i++) {
        struct place *place = &engine->scope.places.items[i];
        if (!engine->users->leaving[i])
            continue;
        engine->users->leaving[i] = false;
        place->id = 0;
        memset(place->comm, 0, sizeof place->comm);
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
    const size_t end = USER_PLACE_COUNT - (users->has_scanned ? 0 : PLACES_KEPT_FOR_NEWCOMERS);
    struct place *places = engine->scope.places.items;
    engine_lock(engine);
    size_t at = OVERFLOW_PLACE + 1;
    while (at < end && places[at].id != 0)
        at++;
    if (at < end) {
        follower->place = at;
        places[at].id = follower->pid;
        memcpy(places[at].comm, comm, COMM_SIZE);
        char *old = users->cgroups[at];
        users->cgroups[at] = cgroup;
        cgroup = old;
    } else {
        places[OVERFLOW_PLACE].id = OVERFLOW_ID;
        memcpy(places[OVERFLOW_PLACE].comm, "others", sizeof "others");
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
    follower->comm_fd = follower->place == OVERFLOW_PLACE ? -1 : proc_open(pid, "comm");
}

/* Follows its name through exec. Returns whether it is still there. */
static bool refresh(struct engine *engine, const struct follower *follower)
{
    char comm[COMM_SIZE];
    if (follower->comm_fd >= 0) {
        if (!proc_read_comm(follower->comm_fd, comm))
            return false;
        engine_lock(engine);
        memcpy(engine->scope.places.items[follower->place].comm, comm, COMM_SIZE);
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
    vec_each(follower, &users->followers) {
        for (size_t i = 0; (follower->gone || follower->renew) && i < engine->groups.count; i++)
            switch_over(engine, follower, &engine->groups.items[i]->instances, &opened[i]);
        if (follower->gone && follower->place != OVERFLOW_PLACE)
            users->leaving[follower->place] = true;
    }
    for (size_t i = 0; i < engine->groups.count; i++) {
        vec_each(instance, &opened[i])
            vec_push(&engine->groups.items[i]->instances, *instance);
        vec_free(&opened[i]);
    }
    collect_all(engine);
    vec_each(group, &engine->groups)
        take_out_replaced(&(*group)->instances, &closing);
    engine_unlock(engine);
    instances_close(engine, &closing);
}

/* Returns the sum of their ids, which tells whether they have changed. */
static uint64_t list_threads_to_renew(struct users *users)
{
    users->threads.count = 0;
    vec_each(follower, &users->followers) {
        if (follower->renew)
            scope_thread_sites(follower->pid, follower->place, &users->threads);
    }
    uint64_t sum = 0;
    vec_each(thread, &users->threads)
        sum += (uint64_t)thread->tid;
    return sum;
}

/* A thread born during the opens may have missed them, so then they are done again. */
static void renew(struct engine *engine)
{
    struct users *users = engine->users;
    struct instances *opened = mem_array(engine->groups.count + 1, sizeof *opened);
    uint64_t listed = list_threads_to_renew(users);
    for (int attempt = 0; attempt < SCAN_ATTEMPTS; attempt++) {
        for (size_t i = 0; i < engine->groups.count; i++) {
            instances_close(engine, &opened[i]);
            group_lay_out(engine, engine->groups.items[i], &users->threads, &opened[i]);
            vec_each(instance, &opened[i])
                instance_open(engine, engine->groups.items[i], instance);
        }
        const uint64_t before = listed;
        listed = list_threads_to_renew(users);
        if (listed == before)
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
        follower->renew = follower->is_stranger = false;
        if (!follower->gone) {
            index_add(&users->by_pid, (uint64_t)follower->pid, kept);
            users->followers.items[kept++] = *follower;
        } else if (follower->comm_fd >= 0) {
            close(follower->comm_fd);
        }
    }
    users->followers.count = kept;
}

static bool admit_newcomers(struct engine *engine)
{
    struct users *users = engine->users;
    const size_t known = users->followers.count;
    users->listed.count = 0;
    proc_list(users->proc, &users->listed);
    /* The youngest first: they are the likeliest to be busy, and so to deserve a place. */
    for (size_t i = users->listed.count; i-- > 0 && !engine->quitting;) {
        if (!follower_of(users, users->listed.items[i]) && is_ours(users, users->listed.items[i]))
            admit(engine, users->listed.items[i]);
    }
    users->has_scanned = true;
    return users->followers.count > known;
}

void users_follow(struct engine *engine)
{
    struct users *users = engine->users;
    if (!users->proc)
        return;
    const uint64_t since_pass = users->listed_pass;
    engine_lock(engine);
    users->listed_pass = engine->pass_count;
    engine_unlock(engine);
    bool has_losses = false;
    vec_each(follower, &users->followers) {
        follower->gone = !refresh(engine, follower);
        has_losses = has_losses || follower->gone;
    }
    const bool has_newcomers = admit_newcomers(engine);
    if (has_newcomers)
        suspect_ancestors(engine, since_pass);
    if (has_newcomers || has_losses) {
        renew(engine);
        forget_gone(users);
    }
}
