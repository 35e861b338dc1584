/* Copying a vendor's catalog into the user's store. The old one stays until the new is whole. */
#ifndef PMTOP_CATALOG_IMPORT_IMPORT_H
#define PMTOP_CATALOG_IMPORT_IMPORT_H

#include "base/json.h"
#include "catalog/import/check.h"
#include "catalog/import/job.h"

#define IMPORT_LINUX_URL "https://github.com/torvalds/linux.git"

/* A zeroed one is empty. After a failure the report may still hold faults. */
struct import_result {
    char *path; /* of the new catalog */
    bool replaced;
    struct strlist skipped; /* files that were not copied, and why */
    struct check_report report;
};

/* A folder or a tar archive. With NULL, kernel sources in the usual places. */
bool import_path(const struct import_job *job, const char *path, struct import_result *result,
                 struct error *err);

/* Only the event tables of a git repository. */
bool import_repository(const struct import_job *job, const char *url, struct import_result *result,
                       struct error *err);

void import_result_free(struct import_result *result);

#endif
