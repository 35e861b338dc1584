/* A group of events that the kernel schedules and reads as one, and where it is to be opened.
 *
 * Nothing here calls the kernel. Once a group is in the group set, the set's lock covers it. */
#ifndef PMTOP_COUNT_GROUP_GROUP_H
#define PMTOP_COUNT_GROUP_GROUP_H

#include "count/counter.h"

enum fd_role {
    FD_MEMBER,
    FD_DUMMY,    /* counts nothing: leads, or shows by its absence that a group was dissolved */
    FD_SLOTS,    /* the leader that Intel's top-down events need */
    FD_FAULTS,   /* of the reference group */
    FD_SWITCHES, /* samples its group at each context switch */
};

/* One descriptor of an open group. */
struct event_fd {
    enum fd_role role;
    int fd;                   /* -1 when it is not open */
    struct pmu_event *member; /* NULL for other roles, and once its counter has gone */
    uint64_t tracepoint;      /* its id, if it is one; else 0 */
    uint64_t id, value;       /* the kernel's id, and the value last read */
    uint64_t flushed;         /* the value up to which counts have been attributed */
    const struct failure *failure;
    bool attributes_tasks; /* it counts a whole CPU, to pick a target's tasks out */
};

enum open_group_status {
    OPEN_GROUP_WAITING, /* not yet switched on, or switched off for good */
    OPEN_GROUP_LIVE,
    OPEN_GROUP_DOWN, /* its CPU is or was offline */
};

/* A group on one CPU or thread. */
struct open_group {
    struct cpu_thread where;
    enum open_group_status status;
    int leader_fd; /* -1 when nothing is open */
    VEC(struct event_fd) fds;
    uint64_t enabled_ns, running_ns, starved_ns;
    bool offline;         /* its CPU was, when it was to be opened */
    bool is_due;          /* the current pass has still to read it */
    bool late;            /* a read failed, so the next one covers too much */
    bool replaced;        /* switched off, and to be closed after one more read */
    unsigned enables_due; /* in so many passes it is switched on again; see open_group_enable() */
    uint64_t active_pass; /* the latest pass that found that its tasks had run */
    char comm[COMM_SIZE]; /* of its thread, where TARGET_USER has asked */
    struct switch_ring *switches;
};

struct open_groups {
    VEC_OF(struct open_group);
};

enum group_kind {
    GROUP_SOFTWARE,    /* never multiplexed */
    GROUP_HARDWARE,    /* of one PMU */
    GROUP_PMU_TIME,    /* measures how long tasks ran on the CPUs of one PMU */
    GROUP_REFERENCE,   /* measures the tasks' time and faults, for the audit */
    GROUP_ATTRIBUTION, /* read at every context switch */
};

struct event_group {
    enum group_kind kind;
    const struct pmu *pmu; /* of GROUP_HARDWARE and GROUP_PMU_TIME */
    struct pmu_events members;
    struct open_groups open_groups;
    bool on_cpus;    /* and not on threads; CPUs can go offline under it */
    bool adds_slots; /* it is led by a slots event that nobody asked for */
    bool pinned;
    bool is_standby; /* an attribution group for ATTRIBUTE_SOFTWARE, with small rings */
    bool stale;      /* to be replaced */

    /* Where enabled time includes time on other CPUs, the GROUP_PMU_TIME that leaves that out. */
    struct event_group *pmu_time;

    /* By aggregation id, for such a group and for its `pmu_time`: running time that has not yet
     * been set against the other's. */
    uint64_t *ran_ns;
    const struct failure *gap; /* why the latest pass missed some of that time, or NULL */
    bool has_due;              /* some open group of it is due */
    size_t next_read;          /* the open group that the pass has come to */

    /* On tasks: how long they ran in this interval, and for the reference group their faults. */
    uint64_t task_ns, faults;
    bool may_lack_tasks; /* it was opened later than the reference group, and not on all for sure */

    bool in_service; /* it has been read once since it was switched on everywhere */
    bool has_run, starved;
    uint64_t starved_ns;
};

struct event_groups {
    VEC_OF(struct event_group *);
};

struct event_group *group_create(const struct scope *scope, enum group_kind kind,
                                 const struct pmu *pmu);
void group_add_member(struct event_group *group, struct pmu_event *member);

/* Adds open groups without descriptors yet: for each of `threads`, unless the group is on CPUs. */
void group_lay_out(const struct scope *scope, const struct event_group *group,
                   const struct cpu_threads *threads, struct open_groups *out);
struct open_group group_at(const struct scope *scope, const struct event_group *group,
                           struct cpu_thread where);
struct event_fd event_fd_for(enum fd_role role, struct pmu_event *member);
bool pmu_event_counts_at(const struct scope *scope, const struct pmu_event *member,
                         struct cpu_thread where);

/* The rest write to the counters' deltas. These two note a missing piece of the interval. */
void event_fd_note_gap(const struct event_fd *event_fd, size_t aggr, const struct failure *why);
void open_group_note_gap(const struct open_group *open, const struct failure *why);

/* Notes that some of its counts could not be given to a task. */
void event_fd_note_unattributed(const struct event_fd *event_fd, size_t aggr,
                                const struct failure *why);

/* Notes that the counters were not counting for so long, while they changed groups. A target's
 * totals rest on attribution only where they are `from_switches`, or the target `has_detached`
 * tasks. */
void open_group_note_handover(const struct open_group *open, uint64_t took_ns, bool has_detached);

extern const struct failure failure_offline, failure_cgroup_removed;

#endif
