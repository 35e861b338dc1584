/* Intel's own files of metrics, with the top-down tree. Their formulas are written over aliases,
 * and become perf's language over real names. */
#ifndef PMTOP_CATALOG_LOAD_PERFMON_METRICS_H
#define PMTOP_CATALOG_LOAD_PERFMON_METRICS_H

#include "catalog/load/perfmon/file.h"

void perfmon_load_metrics(const struct perfmon_file *file, const char *array, struct sink *sink);

#endif
