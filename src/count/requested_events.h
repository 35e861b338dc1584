/* The caller's list of counters: which requests share one, and which form a weak group. As in perf,
 * a weak group counts together if it fits, and apart if not. The worker is sent copies. */
#ifndef PMTOP_COUNT_REQUESTED_EVENTS_H
#define PMTOP_COUNT_REQUESTED_EVENTS_H

#include "event/event.h"
#include "machine/machine.h"

struct requested_event {
    uint32_t id, weak_group; /* the weak group is 0 for none */
    unsigned users;
    struct event event;
};

struct requested_events {
    const struct machine *machine;
    VEC(struct requested_event) events; /* in rising order of id */
    bool per_task;                      /* frames are to have tasks */
    uint32_t last_id, last_weak_group;
};

/* As count_add() and count_remove(). */
void requested_events_add(struct requested_events *requests, const struct event *const events[],
                          size_t count, bool together, uint32_t ids[]);
void requested_events_remove(struct requested_events *requests, const uint32_t ids[], size_t count);

void requested_events_copy(struct requested_events *copy, const struct requested_events *requests);
void requested_events_free(struct requested_events *requests);

#endif
