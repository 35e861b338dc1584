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

/* The two descriptions as paragraphs that say nothing twice: a long one often starts with the brief
 * one. Either may be NULL, and both point into the definition. */
struct paragraphs {
    const char *lead, *more;
};

struct paragraphs details_paragraphs(const struct definition *definition);

/* The most useful first. The name, the descriptions, the state and the reason are not among them.
 */
void details_collect(const struct catalog *catalog, const struct entry *entry, struct details *out);

/* The same for an event as it was written, with modifiers or terms. Of `entry`, only the definition
 * and the PMU's name are read, so it need not be the catalog's. */
void details_collect_event(const struct entry *entry, const struct event *event,
                           struct details *out);

/* Adds a tracepoint's fields. They are apart from the rest, as a file is read for them. */
void details_collect_fields(const struct catalog *catalog, const struct entry *entry,
                            struct details *out);

void details_free(struct details *details);

const char *section_title(enum section section);

#endif
