/* One of perfmon's files, with what the mapfile says about it. */
#ifndef PMTOP_CATALOG_LOAD_PERFMON_FILE_H
#define PMTOP_CATALOG_LOAD_PERFMON_FILE_H

#include "catalog/load/json/entries.h"

struct perfmon_file {
    const char *path, *text;
    const char *pmu;         /* of a hybrid CPU's core type; else NULL */
    const json_t *latencies; /* by event name; may be NULL */
};

#endif
