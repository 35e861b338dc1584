/* Getting the tables out of an archive or a repository. */
#ifndef PMTOP_CATALOG_IMPORT_FETCH_H
#define PMTOP_CATALOG_IMPORT_FETCH_H

#include "catalog/import/job.h"

/* These put what may be tables into `folder`, which must not exist yet. */
bool import_unpack(const struct import_job *job, const char *archive, const char *folder,
                   struct error *err);
bool import_clone(const struct import_job *job, const char *url, const char *folder,
                  struct error *err);

#endif
