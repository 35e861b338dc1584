/* What formulas ask about the machine. */
#ifndef PMTOP_CATALOG_METRICS_LITERAL_H
#define PMTOP_CATALOG_METRICS_LITERAL_H

#include "catalog/metrics/expansion.h"

/* False for an unknown literal. One that has no value on this machine leaves an obstacle. */
bool literal_value(struct expansion *expansion, const char *name, struct operand *result,
                   struct error *err);
bool literal_cpu_matches(const struct expansion *expansion, const char *pattern);

#endif
