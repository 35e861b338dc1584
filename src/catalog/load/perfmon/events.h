/* Intel's own files of events. */
#ifndef PMTOP_CATALOG_LOAD_PERFMON_EVENTS_H
#define PMTOP_CATALOG_LOAD_PERFMON_EVENTS_H

#include "catalog/load/perfmon/file.h"

void perfmon_load_events(const struct perfmon_file *file, const char *array, struct sink *sink);

#endif
