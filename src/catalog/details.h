/* All that is known about an entry, as labelled lines for people. */
#ifndef PMTOP_CATALOG_DETAILS_H
#define PMTOP_CATALOG_DETAILS_H

#include "catalog/catalog.h"

struct detail {
    const char *label; /* "Encoding", "Counters", "Scope", "perf", "Formula" */
    char *text;
};

struct details {
    VEC_OF(struct detail);
};

/* The most useful first. The name, the descriptions, the state and the reason are not among them.
 */
void details_collect(const struct catalog *catalog, const struct entry *entry, struct details *out);

/* The same for an event that no entry stands for as it is written, such as a raw code. */
void details_collect_event(const struct event *event, struct details *out);

void details_free(struct details *details);

const char *section_title(enum section section);

#endif
