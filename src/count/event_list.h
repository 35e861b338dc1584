/* The caller's list of counters: which requests share one, and which want to count together. */
#ifndef PMTOP_COUNT_EVENT_LIST_H
#define PMTOP_COUNT_EVENT_LIST_H

#include "count/engine.h"

struct roster {
    const struct machine *machine;
    struct order order;
    uint32_t last_id, last_bundle;
};

/* As count_add() and count_remove(). */
void roster_add(struct roster *roster, const struct event *const events[], size_t count,
                bool together, uint32_t ids[]);
void roster_remove(struct roster *roster, const uint32_t ids[], size_t count);

void order_copy(struct order *copy, const struct order *order);
void order_free(struct order *order);

#endif
