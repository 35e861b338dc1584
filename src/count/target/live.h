/* A target while it is counted, and the table of operations that each kind of target fills in.
 *
 * Nothing outside this folder asks which kind it has. A new kind is a file with such a table, and a
 * line in engine.c. */
#ifndef PMTOP_COUNT_TARGET_LIVE_H
#define PMTOP_COUNT_TARGET_LIVE_H

#include "count/group/group_set.h"
#include "count/target/sideband.h"

struct live_target {
    const struct target_ops *ops;
    struct group_set *set; /* with the scope, the opener and the lock */
    void *state;           /* the kind's own */

    /* Under the lock. On threads these are the target's own; on CPUs all, while attribution runs.
     */
    struct tasks tasks;
    struct sideband *sideband; /* keeps a target's own up to date; or NULL */
    struct audit *audit;       /* on threads, with the real kernel; otherwise NULL */

    const char *no_attribution; /* why context switches cannot be read for it, or NULL */
    bool must_poll_for_end;     /* no descriptor signals it */
};

/* What attribution has seen of the target in this interval. */
struct attributed {
    bool runs, wanted;
    uint64_t target_ns; /* how long its tasks ran */
};

/* All but `init` may be NULL. None has the lock, unless its heading says so. */
struct target_ops {
    bool starts_at_exec;
    bool may_have_no_tasks;  /* for now, so a counter that opened nowhere has not failed */
    int inspect_ms;          /* how often engine_inspect() is due, or 0 */
    int inspect_tickless_ms; /* and while there are no ticks */

    /* Checks the target and fills in the scope. `free` is called if it set `state`, whatever it
     * returned. */
    bool (*init)(struct live_target *live, const struct target *target, struct error *err);
    void (*free)(struct live_target *live);

    /* For the worker. `per_task` tells whether frames are to have tasks. */
    void (*prepare)(struct live_target *live, bool per_task);  /* before the events change */
    void (*maintain)(struct live_target *live, bool per_task); /* after a tick that asked for it */
    void (*name_threads)(struct live_target *live);            /* after a change, if `per_task` */
    void (*list_threads)(struct live_target *live, struct cpu_threads *threads);

    /* Lays out and opens, switched off, those of the new groups that are not on CPUs. */
    void (*attach)(struct live_target *live, const struct event_groups *groups);

    /* For the poller. */
    bool (*has_ended)(struct live_target *live);
    struct scope_cgroup *(*find_removed)(struct live_target *live); /* one not yet marked so */
    void (*before_read)(struct live_target *live); /* at the start, and as an interval ends */

    /* For the poller, with the lock, in this order as an interval ends. `list_tasks` is for a kind
     * that tells its tasks apart without attribution, and gives the rows of the set's `row_of`. */
    void (*finish_interval)(struct live_target *live, const struct attributed *attributed);
    const struct frame_task *(*list_tasks)(struct live_target *live, size_t *count);
    void (*begin_interval)(struct live_target *live);
};

extern const struct target_ops cpus_target, cgroups_target, processes_target, command_target,
    threads_target, user_target;

#endif
