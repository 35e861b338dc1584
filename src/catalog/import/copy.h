/* Copying a catalog's data files, and nothing else. */
#ifndef PMTOP_CATALOG_IMPORT_COPY_H
#define PMTOP_CATALOG_IMPORT_COPY_H

#include "catalog/import/job.h"
#include "catalog/load/tree.h"

/* Copies the data files of the catalogs at `source`, an absolute path without links, to the new
 * folder `target`. `*tree_count` is 0 when there are none. */
bool import_copy(const struct import_job *job, const char *source, const char *target,
                 struct strlist *skipped, size_t *tree_count, struct error *err);

/* The folder inside `target` that a tree is copied to. */
const char *import_folder_name(const struct tree *tree);

#endif
