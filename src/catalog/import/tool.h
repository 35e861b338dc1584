/* Running tar and git. */
#ifndef PMTOP_CATALOG_IMPORT_TOOL_H
#define PMTOP_CATALOG_IMPORT_TOOL_H

#include "base/containers/strlist.h"
#include "catalog/import/job.h"

/* A program that fills a folder. */
struct import_tool {
    const char *const *argv; /* ends with NULL */
    const char *step;        /* for progress */
    const char *folder;      /* the tool is stopped if this grows past the limits */
};

/* Runs it without a shell. Returns its exit status, with the lines that it printed in `output`;
 * or -1 with an error. */
int import_run(const struct import_job *job, const struct import_tool *tool, struct strlist *output,
               struct error *err);

#endif
