/* Where Linux's copies of Intel's tables would count something else than they say. */
#ifndef PMTOP_CATALOG_LOAD_LINUX_ERRATA_H
#define PMTOP_CATALOG_LOAD_LINUX_ERRATA_H

#include "catalog/load/json/fields.h"

/* Why the event of this entry in the file at `path` must not be opened, or NULL. */
const char *linux_errata_of_event(const struct fields *fields, const char *path);

/* Whether it is one of QPI's events whose code has a ninth bit, which Linux's copies have dropped.
 */
bool linux_errata_lacks_ext_sel(const struct fields *fields);

/* The formula, or a mended one in `arena`. Takes NULL. */
const char *linux_errata_mend_formula(const char *formula, struct arena *arena);

#endif
