/* What each step of an import is told. A step writes only inside the folder that it is given. */
#ifndef PMTOP_CATALOG_IMPORT_JOB_H
#define PMTOP_CATALOG_IMPORT_JOB_H

#include <signal.h>

#include "base/error.h"

struct import_job {
    const char *name; /* NULL: that of the catalog's format */
    bool force;       /* replace a catalog even if the new one has less */

    /* `step` is "Unpacking" or the like; `detail` may be empty, and may be outside text. */
    void (*progress)(void *context, const char *step, const char *detail);
    void *context;

    const volatile sig_atomic_t *interrupted; /* once it is set, the job cleans up and fails */
};

/* False, with an error, once the job was interrupted. */
static inline bool import_goes_on(const struct import_job *job, struct error *err)
{
    return !*job->interrupted || error_set(err, "interrupted");
}

#endif
