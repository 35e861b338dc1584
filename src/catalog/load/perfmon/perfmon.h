/* Intel's perfmon repository, in its own layout. */
#ifndef PMTOP_CATALOG_LOAD_PERFMON_PERFMON_H
#define PMTOP_CATALOG_LOAD_PERFMON_PERFMON_H

#include "catalog/load/perfmon/file.h"
#include "catalog/load/tree.h"

/* Gives the rows of core files the model's names: "skylake" and "SKL". */
void perfmon_name_rows(struct mapfile *map);

/* Every file that the mapfile gives to the same CPUs as `like`; with NULL, to the sink's model. */
void perfmon_load(const struct tree *tree, const struct map_row *like, struct sink *sink);

/* The core PMU that the tree gives a file to on the model's hybrid CPU; else NULL. */
const char *perfmon_pmu_of_file(const struct tree *tree, const struct model *model,
                                const char *path);

/* A file of events or of metrics, whichever it is. */
void perfmon_load_file(const struct perfmon_file *file, struct sink *sink);

#endif
