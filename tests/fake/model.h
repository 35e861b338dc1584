/* The fake kernel's insides. Everything here needs its lock. */
#ifndef PMTOP_FAKE_MODEL_H
#define PMTOP_FAKE_MODEL_H

#include <pthread.h>

#include "fake/fake.h"

enum {
    FIRST_FAKE_FD = 1 << 24,
    SLOTS_CONFIG = 0x400,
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
    bool enabled;
    bool unscheduled; /* joined a running group of another PMU */
    bool dead;        /* its CPU went offline */
    bool in_error;    /* pinned, and did not fit */
    long double count;
    uint64_t enabled_ns, running_ns;

    struct fake_event *leader;
    struct fake_events members; /* of a leader, itself first */
    uint64_t updated_ns;

    struct perf_event_mmap_page *ring;
    size_t ring_size;
    bool has_named_tasks;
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
    int task_cpu;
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

/* The PMU whose counters the group needs, or NULL; how many of them; and how many there are. */
const struct pmu *rules_group_pmu(const struct fake_event *leader);
unsigned rules_group_need(const struct fake_event *leader);
unsigned rules_capacity(const struct pmu *pmu);

double rates_default(const struct fake_event *event);
double rates_load(const struct fake_event *event, int cpu);

/* The leaders that share a CPU, or the tasks, with this event. */
struct fake_events *schedule_context(const struct fake_event *event);

/* Counts up to `until_ns`. Before anything about a context changes, all of it is brought to now. */
void schedule_run(struct fake_event *leader, uint64_t until_ns);
void schedule_run_context(const struct fake_events *leaders);
void schedule_place_pinned(struct fake_event *leader);

/* Adds a nanosecond to its times. */
void schedule_nudge(struct fake_event *leader);

/* Each member becomes a group of one. */
void schedule_dissolve(struct fake_event *leader);
void schedule_set_online(int cpu, bool online);

/* What a read gives; returns the number of words. */
size_t records_fill_read(const struct fake_event *leader, uint64_t *words);

/* Lets the scripted tasks share the time since the group last ran. */
void records_play_tasks(struct fake_event *leader);

#endif
