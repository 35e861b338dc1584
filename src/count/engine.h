/* The state that the files of src/count share.
 *
 * A counter has a part for each PMU instance. Parts are planned into groups, and a group is opened
 * once at each site (a CPU, or a thread) as an instance, which has a slot for each descriptor.
 *
 * Only the worker changes the structure, under `lock`, so it may look at it without. What reading
 * changes (tallies, baselines, statuses) is touched under `lock` alone. Nothing that can block is
 * done while it is held. */
#ifndef PMTOP_COUNT_ENGINE_H
#define PMTOP_COUNT_ENGINE_H

#include <pthread.h>
#include <stdatomic.h>

#include "count/failure.h"
#include "count/scope.h"
#include "count/target/tasks.h"
#include "count/target/thread_rows.h"

enum {
    /* The kernel refuses a group whose read would pass 16 KiB, which is 1,022 members. Half of
     * that is left for members that wait to be closed. */
    GROUP_MEMBER_LIMIT = 500,
    READ_WORDS = 2048,
};

/* What a counter has done at one place since the last frame. */
struct tally {
    uint64_t count, enabled_ns, running_ns;
    bool counted;
    enum state trouble; /* why a piece is missing; STATE_ABSENT when none is */
    bool lost_attribution;
    uint64_t handover_ns; /* how long it was between two groups, or in both */

    /* Of a target's tasks: what attribution gave them, beside the inherited `count`, and by how
     * much the earlier frames are ahead of the inherited counters. */
    uint64_t attributed, ahead;
};

struct part {
    struct counter *counter;
    const struct pmu *pmu;
    struct encoding encoding; /* with the changes that the kernel insisted on */
    bool proven;              /* it has been opened like this */
    bool misfit;              /* its group refused it */
    size_t member_limit;      /* the largest group to put it in */
    struct group *group;      /* NULL while it needs one */
};

struct parts {
    VEC_OF(struct part *);
};

struct counter {
    uint32_t id, bundle; /* counters of one bundle above 0 want one group */
    struct event event;
    struct part *parts;
    size_t part_count;
    const struct failure *refusal; /* known without trying; it then has no parts */
    const struct failure *failure; /* of the latest open that failed */
    bool opened;

    bool published; /* it has a column */
    uint64_t since_ns;
    enum mode mode;
    struct tally *tallies; /* one for each place */
    const char *reason;    /* for the troubles in them */
    bool has_counted;
    uint64_t silent_ns; /* how long it has run without ever counting */

    bool owned;            /* it is read at context switches */
    bool owned_throughout; /* and has been since the interval began */
    bool muted; /* the tasks' own groups get no turn beside that, so only attribution counts */
    const char *unattributed_reason; /* otherwise, while there is attribution */
    const char *lost_reason;         /* for `lost_attribution` in the tallies */
    const char *left_out;            /* the worker's plan for that */
    VEC(uint64_t) task_counts;       /* by row of the accounts; rows past its end have 0 */
};

static inline void counter_add_to_row(struct counter *counter, size_t row, uint64_t count)
{
    while (counter->task_counts.count <= row)
        vec_push(&counter->task_counts, 0);
    counter->task_counts.items[row] += count;
}

enum slot_role {
    SLOT_PART,
    SLOT_DUMMY,    /* counts nothing: leads, or shows by its absence that a group was dissolved */
    SLOT_SLOTS,    /* the leader that Intel's top-down events need */
    SLOT_FAULTS,   /* of the reference group */
    SLOT_SWITCHES, /* samples its group at each context switch */
};

struct slot {
    enum slot_role role;
    int fd;              /* -1 when it is not open */
    struct part *part;   /* NULL for other roles, and once its counter has gone */
    uint64_t tracepoint; /* its id, if it is one; else 0 */
    uint64_t id, value;  /* the kernel's id, and the value last read */
    uint64_t settled;    /* the value up to which counts have their owners */
    const struct failure *failure;
    bool attributes_tasks; /* it counts a whole CPU, to pick a target's tasks out */
};

enum instance_status {
    INSTANCE_WAITING, /* not yet switched on, or switched off for good */
    INSTANCE_LIVE,
    INSTANCE_DOWN, /* its CPU is or was offline */
};

struct instance {
    struct site site;
    enum instance_status status;
    int leader_fd; /* -1 when nothing is open */
    VEC(struct slot) slots;
    uint64_t enabled_ns, running_ns, starved_ns;
    bool offline;         /* its CPU was, when it was to be opened */
    bool late;            /* a read failed, so the next one covers too much */
    bool replaced;        /* switched off, and to be closed after one more read */
    uint64_t active_pass; /* the latest pass that found that its tasks had run */
    char comm[COMM_SIZE]; /* of its thread, where TARGET_USER has asked */
    struct switch_stream *stream;
};

struct instances {
    VEC_OF(struct instance);
};

enum group_kind {
    GROUP_SOFTWARE,  /* never multiplexed */
    GROUP_HARDWARE,  /* of one PMU */
    GROUP_RESIDENCE, /* measures how long tasks ran on the CPUs of one PMU */
    GROUP_REFERENCE, /* measures the tasks' time and faults, for the audit */
    GROUP_OWNERS,    /* read at every context switch */
};

struct group {
    enum group_kind kind;
    const struct pmu *pmu; /* of GROUP_HARDWARE and GROUP_RESIDENCE */
    struct parts parts;
    struct instances instances;
    bool adds_slots, pinned;
    bool is_standby; /* GROUP_OWNERS for STANDBY_SOFTWARE alone */
    bool stale;      /* to be replaced */

    /* Where enabled time includes time on other CPUs, the group that knows better. */
    struct group *residence;

    /* By place, for such a group and for its residence: running time that has not yet been set
     * against the other's. */
    uint64_t *ran_ns;
    const struct failure *gap; /* why the latest pass missed some of that time, or NULL */
    size_t next_read;          /* the instance that the pass has come to */

    /* On tasks: how long they ran in this interval, and for the reference group their faults. */
    uint64_t task_ns, faults;
    bool may_lack_tasks; /* it was opened later than the reference group, and not on all for sure */

    bool in_service, has_run, starved;
    uint64_t starved_ns;
};

struct groups {
    VEC_OF(struct group *);
};

/* A tracepoint's descriptor: the last close of each tracepoint sleeps for about 60 ms. */
struct slow_fd {
    int fd;
    uint64_t tracepoint;
};

/* What attribution covers while no view asks for it. */
enum standby {
    STANDBY_OFF,
    STANDBY_SOFTWARE,
    STANDBY_ALL
};

struct engine {
    const struct machine *machine;
    const struct kernel *kernel;
    struct scope scope;
    pthread_mutex_t lock;
    atomic_bool quitting;

    VEC(struct counter *) counters;
    struct groups groups;
    bool wants_owners;
    bool owners_began_late; /* in this interval, most of which might then be unattributed */
    enum standby standby;
    uint64_t switches_read;
    struct tasks tasks; /* a target's own; for CPUs and cgroups all, while attribution runs */
    bool cgroup_gone;

    /* For a target's tasks on the real kernel; otherwise NULL. */
    struct audit *audit;
    struct sideband *sideband;
    struct group *reference;
    bool reference_is_whole; /* it has counted all of this interval */

    struct attribution *attribution; /* NULL unless context switches are being read */
    size_t pinned_count, pin_limit; /* of one PMU: what is pinned, and what others leave room for */
    struct users *users;            /* of TARGET_USER */
    struct thread_rows thread_rows; /* of TARGET_USER */
    size_t ring_size;               /* of each CPU's ring; 0 until the first is mapped */
    int activity_fd;                /* an epoll set of rings and targets */

    /* The worker's own. */
    struct failures failures;
    struct descriptors descriptors;
    VEC(struct slow_fd) to_close;
    bool awaits_exec, no_cgroup_samples;
    int online_fd;

    uint64_t start_ns, cut_ns; /* of counting, and of the current interval */
    uint64_t pass_ns;          /* when the latest pass of reads began */
    uint64_t skew_ns;          /* how long it took */
    uint64_t longest_skew_ns;  /* of the passes that bound this interval or lie in it */
    uint64_t pass_count;
    bool needs_care; /* a group starves or a CPU is down */
    uint64_t buffer[READ_WORDS];
};

/* What the caller wants counted. */
struct wish {
    uint32_t id, bundle;
    unsigned users;
    struct event event;
};

struct order {
    VEC(struct wish) wishes; /* in rising order of id */
    bool owners;
};

bool engine_init(struct engine *engine, const struct machine *machine, const struct target *target,
                 struct error *err);
void engine_free(struct engine *engine);

/* For the worker: opens and closes until what is counted is what was ordered. */
void engine_apply(struct engine *engine, const struct order *order);

/* Begins the first interval. */
void engine_start(struct engine *engine);

/* For the poller, between ticks: reads the rings, or looks for a cgroup or a CPU that has gone.
 * Both return whether engine_care() has something to do. */
bool engine_read_rings(struct engine *engine);
bool engine_inspect(struct engine *engine);

/* For the worker, after a tick: splits starving groups, and follows CPUs and processes. */
void engine_care(struct engine *engine);

static inline void engine_lock(struct engine *engine)
{
    pthread_mutex_lock(&engine->lock);
}

static inline void engine_unlock(struct engine *engine)
{
    pthread_mutex_unlock(&engine->lock);
}

#endif
