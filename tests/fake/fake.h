/* A kernel that keeps the rules of perf_event_open for a described machine, and counts at known
 * rates. There is one for the whole process. Change `fake` only while no other thread calls it. */
#ifndef PMTOP_FAKE_FAKE_H
#define PMTOP_FAKE_FAKE_H

#include "machine/machine.h"

enum {
    FAKE_ANY = -1
};

enum fake_rights {
    FAKE_ALLOW_ALL,
    FAKE_ALLOW_TASKS,     /* as at paranoid level 1 */
    FAKE_ALLOW_USER_MODE, /* level 2 */
    FAKE_ALLOW_NOTHING,
};

enum fake_call {
    FAKE_OPEN,
    FAKE_READ,
    FAKE_IOCTL,
    FAKE_CLOSE,
    FAKE_MAP,
    FAKE_CALL_KINDS
};

/* What the events that match do. The last rule that matches holds. */
struct fake_rule {
    int64_t type, config, cpu; /* or FAKE_ANY; a generic event's config is without its PMU */
    double rate;               /* a second, before its CPU's load */
    int error;                 /* refuses the open with this errno */
    bool is_level;             /* always reads `rate` */
    bool only_alone;           /* refused as a member of a group */
    unsigned width;            /* the counters that it takes, if more than one */
};

/* A process that takes turns on every CPU, or on one, for attribution to find. */
struct fake_task {
    pid_t pid;
    char comm[16];
    int cpu;
    double share;
};

struct fake_settings {
    enum fake_rights rights;
    int refusal;            /* the errno for what is not allowed */
    unsigned counters;      /* general ones of each core PMU; 0 for the machine's */
    unsigned unit_counters; /* of each uncore PMU */
    unsigned held;          /* general core counters that another program has pinned */
    bool watchdog;          /* the NMI watchdog has a cycles event pinned on each CPU */
    int64_t memlock;        /* RLIMIT_MEMLOCK in bytes; FAKE_ANY with CAP_IPC_LOCK */
    bool old_kernel;        /* no PMU type in generic events, no cgroup samples */
    bool writes_samples;    /* for profiles: in sampled_cause() if exact, else in sampled_skid() */
    bool refuses_exclude_guest, needs_exclude_guest;
    bool has_silent_task; /* no record is written while `silent_task` runs; 0 is the idle task */
    pid_t silent_task;
    VEC(struct fake_rule) rules;
    VEC(struct fake_task) tasks;

    /* Without these every CPU has the load 1. */
    bool varied, waves;
    int hot_cpu;

    /* Call number `fail_at` of that kind, from 1, and `fail_count` - 1 more, fail. */
    enum fake_call fail_call;
    size_t fail_at, fail_count;
    int fail_error;

    void (*before_call)(enum fake_call call); /* on the calling thread, with no lock held */
};

extern struct fake_settings fake;
extern const struct kernel fake_kernel;

/* Starts afresh for that description. With `own_clock` time passes only in fake_advance(). */
void fake_start(const json_t *description, bool own_clock);
void fake_stop(void);

/* Adds a rule for a type and config on every CPU, and returns it for further changes. */
struct fake_rule *fake_add_rule(int64_t type, int64_t config, double rate);

/* These may be called while other threads count. */
void fake_advance(uint64_t ns);
void fake_set_online(int cpu, bool online);
void fake_set_online_at(int cpu, bool online, uint64_t ns);
void fake_set_held(unsigned counters);
void fake_move_tasks(int cpu); /* where all tasks run from now on; FAKE_ANY puts them to sleep */
void fake_move_task(pid_t tid, int cpu);

/* The child inherits its parent's groups, and counts into them until it ends. */
void fake_start_task(pid_t parent, pid_t child, int cpu);
void fake_end_task(pid_t tid);

/* Records for the rings on a CPU. A `pid` is a thread id too. */
void fake_switch(int cpu, pid_t from, pid_t to);
void fake_fork(int cpu, pid_t parent, pid_t child);
void fake_rename(int cpu, pid_t pid, const char *comm);
void fake_exit(int cpu, pid_t pid);

/* Any words at all, for the rings on a CPU. */
void fake_write_ring(int cpu, const uint64_t *words, size_t count);

struct fake_census {
    size_t calls[FAKE_CALL_KINDS];
    size_t open_events, pinned_events, mapped_rings;
    size_t bad_calls; /* with a descriptor that is not open */
};

struct fake_census fake_census(void);

/* How many events with that type and config are open. */
size_t fake_count_open(int64_t type, int64_t config);

/* Whether some open group has events with both configs. */
bool fake_share_a_group(uint64_t config, uint64_t other);

#endif
