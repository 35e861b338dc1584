/* The caller's list of counters: which requests share one, and which form a weak group. As in perf,
 * a weak group counts together if it fits, and apart if not. The worker is sent copies. */
#ifndef PMTOP_COUNT_EVENT_LIST_H
#define PMTOP_COUNT_EVENT_LIST_H

#include "event/event.h"
#include "machine/machine.h"

struct wish {
    uint32_t id, bundle; /* the weak group is 0 for none */
    unsigned users;
    struct event event;
};

struct roster {
    const struct machine *machine;
    VEC(struct wish) wishes; /* in rising order of id */
    bool per_task;           /* frames are to have tasks */
    uint32_t last_id, last_bundle;
};

/* As count_add() and count_remove(). */
void roster_add(struct roster *roster, const struct event *const events[], size_t count,
                bool together, uint32_t ids[]);
void roster_remove(struct roster *roster, const uint32_t ids[], size_t count);

void roster_copy(struct roster *copy, const struct roster *roster);
void roster_free(struct roster *roster);

#endif
