/* From what a user asks for to metrics: the name of a metric or a group, or a formula. */
#ifndef PMTOP_CATALOG_METRICS_RESOLVE_H
#define PMTOP_CATALOG_METRICS_RESOLVE_H

#include "catalog/metrics/metric.h"

/* Whether a metric or a group of metrics has this name. */
bool metric_exists(const struct catalog *catalog, const char *name);

/* Adds the metric of that name, or the members of that group, once for each core type. One that
 * cannot count is added with its state and reason; an unknown name is a usage error. */
bool metric_resolve(const struct catalog *catalog, const char *name,
                    const struct metric_context *context, struct metric_list *metrics,
                    struct error *err);

/* Adds a user's own metric once for each core type. A wrong formula is a usage error with the
 * column and the cause. */
bool metric_define(const struct catalog *catalog, const char *name, const char *formula,
                   const struct metric_context *context, struct metric_list *metrics,
                   struct error *err);

#endif
