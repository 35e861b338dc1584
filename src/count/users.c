#include "count/users.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "count/cgroup.h"
#include "count/collect.h"
#include "count/group.h"
#include "count/index.h"
#include "count/open.h"

enum {
    OVERFLOW_PLACE = 0,
    OVERFLOW_ID = -1,
    PLACES_KEPT_FOR_NEWCOMERS = 64,
};

struct follower {
    pid_t pid;
    size_t place;
    int comm_fd;         /* also fails once the pid belongs to another process */
    uint64_t thread_sum; /* tells that threads have changed, where they are not inherited */
    bool gone;
};

struct users {
    DIR *proc;
    uid_t uid;
    bool has_scanned;
    VEC(struct follower) followers;
    struct index by_pid;
    struct pids listed;
    struct sites threads;

    /* Under the lock. */
    bool leaving[USER_PLACE_COUNT];
    char *cgroups[USER_PLACE_COUNT];
};

static const struct failure picked_up = {
    STATE_NOT_COUNTED, "a new process is counted from the end of the interval in which it started"};

struct users *users_create(struct engine *engine)
{
    struct users *users = mem_alloc(sizeof *users);
    users->proc = opendir("/proc");
    users->uid = geteuid();
    engine->descriptors.spare += USER_PLACE_COUNT;
    /* Linux 5.13 brought inheritance by threads alone. By children too, they would count twice. */
    const struct opening self = {.site = {.tid = getpid(), .cpu = -1}, .group_fd = -1};
    const int fd = open_dummy(engine, &self);
    if (fd >= 0)
        open_close(engine, fd);
    engine->no_inherit_thread = fd == -EINVAL;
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

static void close_process(struct engine *engine, pid_t pid)
{
    struct instances closing = {0};
    engine_lock(engine);
    vec_each(entry, &engine->groups) {
        struct instances *instances = &(*entry)->instances;
        size_t kept = 0;
        vec_each(instance, instances) {
            if (instance->site.process == pid)
                vec_push(&closing, *instance);
            else
                instances->items[kept++] = *instance;
        }
        instances->count = kept;
    }
    engine_unlock(engine);
    instances_close(engine, &closing);
}

static uint64_t list_threads(struct users *users, const struct follower *follower)
{
    users->threads.count = 0;
    scope_thread_sites(follower->pid, follower->place, &users->threads);
    uint64_t sum = 0;
    vec_each(thread, &users->threads)
        sum += (uint64_t)thread->tid * (uint64_t)thread->tid;
    return sum;
}

static void open_process(struct engine *engine, struct follower *follower)
{
    follower->thread_sum = list_threads(engine->users, follower);
    struct instances *opened = mem_array(engine->groups.count + 1, sizeof *opened);
    for (size_t i = 0; i < engine->groups.count; i++) {
        group_lay_out(engine, engine->groups.items[i], &engine->users->threads, &opened[i]);
        vec_each(instance, &opened[i])
            instance_open(engine, engine->groups.items[i], instance);
    }
    engine_lock(engine);
    for (size_t i = 0; i < engine->groups.count; i++) {
        vec_each(instance, &opened[i]) {
            instance_switch_on(engine, instance);
            collect_note_gap(instance, &picked_up);
            vec_push(&engine->groups.items[i]->instances, *instance);
        }
        vec_free(&opened[i]);
    }
    engine_unlock(engine);
    free(opened);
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
    struct follower *follower = vec_add(&engine->users->followers);
    follower->pid = pid;
    take_place(engine, follower);
    follower->comm_fd = follower->place == OVERFLOW_PLACE ? -1 : proc_open(pid, "comm");
    open_process(engine, follower);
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

static void take_last_counts(struct engine *engine, bool *taken)
{
    engine_lock(engine);
    if (!*taken)
        collect_all(engine);
    *taken = true;
    engine_unlock(engine);
}

static void dismiss(struct engine *engine, const struct follower *follower)
{
    close_process(engine, follower->pid);
    engine_lock(engine);
    engine->users->leaving[follower->place] = follower->place != OVERFLOW_PLACE;
    engine_unlock(engine);
    if (follower->comm_fd >= 0)
        close(follower->comm_fd);
}

static void review_followers(struct engine *engine)
{
    struct users *users = engine->users;
    vec_each(follower, &users->followers)
        follower->gone = !refresh(engine, follower);
    bool taken = false;
    size_t kept = 0;
    index_clear(&users->by_pid);
    vec_each(follower, &users->followers) {
        if (follower->gone) {
            take_last_counts(engine, &taken);
            dismiss(engine, follower);
            continue;
        }
        if (engine->no_inherit_thread && list_threads(users, follower) != follower->thread_sum) {
            take_last_counts(engine, &taken);
            close_process(engine, follower->pid);
            open_process(engine, follower);
        }
        index_add(&users->by_pid, (uint64_t)follower->pid, kept);
        users->followers.items[kept++] = *follower;
    }
    users->followers.count = kept;
}

void users_follow(struct engine *engine)
{
    struct users *users = engine->users;
    if (!users->proc)
        return;
    review_followers(engine);
    users->listed.count = 0;
    proc_list(users->proc, &users->listed);
    /* The youngest first: they are the likeliest to be busy, and so to deserve a place. */
    for (size_t i = users->listed.count; i-- > 0 && !engine->quitting;) {
        const pid_t pid = users->listed.items[i];
        size_t known = 0;
        if (!index_find(&users->by_pid, (uint64_t)pid, &known) && is_ours(users, pid))
            admit(engine, pid);
    }
    users->has_scanned = true;
}
