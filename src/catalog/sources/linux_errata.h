/* Where Linux's copies of Intel's tables would count something else than they say. */
#ifndef PMTOP_CATALOG_SOURCES_LINUX_ERRATA_H
#define PMTOP_CATALOG_SOURCES_LINUX_ERRATA_H

#include "catalog/sources/fields.h"

/* Why the event of this entry in the file at `path` must not be opened, or NULL. */
const char *linux_errata_of_event(const struct fields *fields, const char *path);

/* The formula, or a mended one in `arena`. Takes NULL. */
const char *linux_errata_mend_formula(const char *formula, struct arena *arena);

#endif
