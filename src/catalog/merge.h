/* Deciding which source's definition each name gets. */
#ifndef PMTOP_CATALOG_MERGE_H
#define PMTOP_CATALOG_MERGE_H

#include "catalog/contents.h"

/* Makes the pending records into entries: one for each core type, and one for each name. */
void catalog_merge(struct catalog *catalog);

#endif
