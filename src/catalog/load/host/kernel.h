/* The events that the kernel defines for every CPU, and our texts for its other events. */
#ifndef PMTOP_CATALOG_LOAD_HOST_KERNEL_H
#define PMTOP_CATALOG_LOAD_HOST_KERNEL_H

#include "catalog/contents.h"

void kernel_events_load(struct catalog *catalog);

/* For "msr/tsc", "sched:sched_switch" or "sched:*"; NULL when there is none. */
const char *kernel_description(const struct catalog *catalog, const char *key);

enum {
    CACHE_NAME_SIZE = 32
};

/* The main name of a generic cache event from any of perf's spellings, such as "l1d-read-miss". */
bool kernel_cache_name(const char *spelling, bool any_case, char name[static CACHE_NAME_SIZE]);

#endif
