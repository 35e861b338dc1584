/* Reading all of a catalog, for every CPU, to find its faults. */
#ifndef PMTOP_CATALOG_IMPORT_CHECK_H
#define PMTOP_CATALOG_IMPORT_CHECK_H

#include "base/containers/strlist.h"
#include "base/error.h"

/* A zeroed one is empty. */
struct check_report {
    struct strlist formats;
    struct strlist faults; /* "FILE:LINE: ...", up to a limit */
    struct strlist notes;  /* what is odd but does no harm */
    size_t fault_count;
    size_t lost_file_count; /* missing, unreadable or cut short */
    size_t model_count, event_count, metric_count;
};

/* Takes what --catalog takes. Fails only when there is nothing at `path` to check. */
bool check_catalog(const char *path, struct check_report *report, struct error *err);
void check_report_free(struct check_report *report);

#endif
