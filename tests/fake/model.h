/* The fake kernel's insides. Everything here needs its lock. */
#ifndef PMTOP_FAKE_MODEL_H
#define PMTOP_FAKE_MODEL_H

#include <pthread.h>

#include "fake/fake.h"

enum {
    FIRST_FAKE_FD = 1 << 24,
    SLOTS_CONFIG = 0x400,
    CLAIM_LIMIT = 64, /* more than any PMU has counters */
};

/* What an event needs of its PMU. */
struct fake_claim {
    uint64_t choice; /* general counters from bit 0, fixed ones from 32, top-down metrics from 48 */
    unsigned width;
};

struct fake_claims {
    size_t count;
    struct fake_claim items[CLAIM_LIMIT];
};

/* A thread on a CPU, or asleep on FAKE_ANY. With the thread -1 it is the CPU itself. */
struct fake_seat {
    pid_t tid;
    int cpu;
};

/* A group's time on the counters at one seat. It holds until the model's version changes. */
struct fake_turns {
    uint64_t version;
    struct fake_seat seat;
    double share;
    bool is_on_now; /* before the next rotation */
};

/* A thread with a copy of a group, as it was when the latest event had this id. */
struct fake_heir {
    pid_t tid;
    uint64_t last_id;
};

struct fake_events {
    VEC_OF(struct fake_event *);
};

struct fake_event {
    struct perf_event_attr attr;
    uint64_t id, config; /* the config without a generic event's PMU */
    pid_t pid;           /* -1 on a CPU, as for a cgroup */
    int cpu;
    const struct pmu *pmu; /* NULL for software events and tracepoints */
    struct fake_rule rule;
    struct fake_claim claim;
    bool enabled;
    bool unscheduled; /* joined a running group of another PMU */
    bool dead;        /* its CPU went offline */
    bool in_error;    /* pinned, and did not fit */
    long double count;
    uint64_t enabled_ns, running_ns;

    struct fake_event *leader;
    struct fake_events members; /* of a leader, itself first */
    uint64_t updated_ns;
    struct fake_turns turns;
    VEC(struct fake_heir) heirs;

    struct perf_event_mmap_page *ring;
    size_t ring_size;
    bool has_named_tasks;

    bool is_ibs;               /* of that PMU, or a precise event that AMD's core PMU passed on */
    struct fake_event *output; /* whose ring takes its samples */
    uint64_t sampled;          /* the part of `count` that has had its samples */
};

struct fake_hotplug {
    uint64_t at_ns;
    int cpu;
    bool online;
};

struct fake_model {
    pthread_mutex_t lock;
    struct machine *machine;
    struct cpuset online;
    bool own_clock;
    uint64_t now_ns, origin_ns, last_id;
    uint64_t version; /* rises with each change that could move a group */
    int task_cpu;     /* of the threads that have no seat of their own */
    VEC(struct fake_seat) seats;
    size_t locked_bytes;
    struct fake_events by_fd;
    VEC(size_t) free_fds;
    struct fake_events *leaders; /* for each CPU, and then for tasks */
    VEC(struct fake_hotplug) hotplugs;
    struct fake_census census;
};

extern struct fake_model model;

/* Takes the lock, and brings the clock and the CPUs up to date. */
void model_enter(void);
void model_leave(void);

/* 0, or the errno that the kernel would give. Finds the event's PMU and rule. */
int rules_admit(struct fake_event *event, const struct fake_event *leader, unsigned long flags);

/* The PMU whose counters the group needs, or NULL. */
const struct pmu *rules_group_pmu(const struct fake_event *leader);

/* What s390's counter facility says to an event: 0 or an errno. */
int cpumf_admit(const struct fake_event *event);

bool counters_are_needed(const struct pmu *pmu);
struct fake_claim counters_claim(const struct fake_event *event);

/* Starts the claims with those of the NMI watchdog and of other programs. */
void counters_hold(const struct pmu *pmu, struct fake_claims *claims);
void counters_add(struct fake_claims *claims, struct fake_claim claim);
bool counters_fit(const struct fake_claims *claims);

/* Sets the turns of every group there, and the error state of pinned ones that do not fit. */
void rotation_work_out(const struct pmu *pmu, struct fake_seat seat);
struct fake_turns rotation_turns(struct fake_event *leader, struct fake_seat seat);

struct fake_seat tasks_seat(pid_t tid);

/* Whether the thread has the group, or a copy of it. */
bool tasks_counts(const struct fake_event *leader, pid_t tid);

/* Whether the group has gained a member since a living thread inherited it. */
bool tasks_copies_differ(const struct fake_event *leader);

double rates_steady_load(int cpu, int seed);
bool accounts_reread(const char *path, struct strbuf *text);
double rates_default(const struct fake_event *event);
double rates_load(const struct fake_event *event, int cpu);

/* The leaders that share a CPU, or the tasks, with this event. */
struct fake_events *schedule_context(const struct fake_event *event);

bool schedule_is_active(const struct fake_event *leader);

/* Counts up to `until_ns`. */
void schedule_run(struct fake_event *leader, uint64_t until_ns);
void schedule_run_context(const struct fake_events *leaders);

/* Before an event changes: brings to now every group whose turns could change with it. */
void schedule_prepare(const struct fake_event *event);
void schedule_place_pinned(struct fake_event *leader);

/* Adds a nanosecond to its times. */
void schedule_nudge(struct fake_event *leader);

/* Each member becomes a group of one. */
void schedule_dissolve(struct fake_event *leader);
void schedule_set_online(int cpu, bool online);

/* What a read gives; returns the number of words. */
size_t records_fill_read(const struct fake_event *leader, uint64_t *words);

/* A sample for each period that an event with an `output` has completed. */
void records_write_samples(struct fake_event *event);

/* Lets the scripted tasks share the time since the group last ran. */
void records_play_tasks(struct fake_event *leader);

#endif
