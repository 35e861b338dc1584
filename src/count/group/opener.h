/* Opening and closing single events, for the worker. Failures are negated errnos. */
#ifndef PMTOP_COUNT_GROUP_OPENER_H
#define PMTOP_COUNT_GROUP_OPENER_H

#include "count/engine.h"

/* How an event is opened, apart from what it counts. */
struct opening {
    struct site site;
    int group_fd; /* -1 for a leader */
    bool trial;   /* runs at once, and for no target */
    bool pinned;
    bool sampled; /* in a group that is read at context switches */
};

/* Raises the soft limit on descriptors to the hard one. */
void open_raise_limit(struct descriptors *descriptors);

void open_fill_attr(const struct engine *engine, const struct encoding *encoding,
                    const struct opening *opening, union perf_attr *attr);
int open_attr(struct engine *engine, const union perf_attr *attr, const struct opening *opening);

int open_encoding(struct engine *engine, const struct encoding *encoding,
                  const struct opening *opening);
int open_dummy(struct engine *engine, const struct opening *opening);
int open_faults(struct engine *engine, const struct opening *opening);

/* The slots event that can lead this top-down event. */
int open_slots(struct engine *engine, const struct part *metric, const struct opening *opening);

/* Until the part has been opened once, tries what else the kernel might take for it. */
int open_part(struct engine *engine, struct part *part, const struct opening *opening);

bool open_finds_cpu_offline(struct engine *engine, int cpu);

void open_close(struct engine *engine, int fd);

#endif
