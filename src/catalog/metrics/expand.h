/* Expanding formulas into one program: their references, events and literals. */
#ifndef PMTOP_CATALOG_METRICS_EXPAND_H
#define PMTOP_CATALOG_METRICS_EXPAND_H

#include "catalog/metrics/expansion.h"

enum {
    METRIC_REFERENCE_LIMIT = 32 /* how deep references can go */
};

/* A metric whose formula is to be expanded. */
struct subject {
    const char *name, *formula;
    const struct entry *entry; /* NULL for a user's own */
};

/* What the entry means to a user: the subject of metric_in_use(). */
struct subject subject_in_use(const struct catalog *catalog, const struct entry *entry);

/* These fail for a wrong formula. One that merely cannot count leaves an obstacle. */
bool expand_metric(struct expansion *expansion, const struct subject *subject,
                   struct operand *result, struct error *err);
bool expand_threshold(struct expansion *expansion, const struct subject *subject,
                      struct operand *result, struct error *err);
void expansion_free(struct expansion *expansion);

#endif
