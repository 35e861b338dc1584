/* A user's own metric. */
#ifndef PMTOP_CATALOG_METRICS_DEFINE_H
#define PMTOP_CATALOG_METRICS_DEFINE_H

#include "catalog/metrics/metric.h"

/* Adds the metric once for each core type. A wrong formula is a usage error with the column and the
 * cause. */
bool metric_define(const struct catalog *catalog, const char *name, const char *formula,
                   const struct metric_context *context, struct metric_list *metrics,
                   struct error *err);

#endif
