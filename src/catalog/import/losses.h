/* What would be lost if one catalog took the place of another. */
#ifndef PMTOP_CATALOG_IMPORT_LOSSES_H
#define PMTOP_CATALOG_IMPORT_LOSSES_H

#include <stdbool.h>

#include "base/containers/strlist.h"

/* Adds the names of the models, and other folders of tables, that the stored catalog `old` has and
 * `new` lacks. Vendors rename models and events, so a model lives on in the one of its name, or
 * else in the one for its CPU, if that has most of its entries. Where both catalogs come from the
 * same place, the name is enough: the user has edited the tables. */
void losses_find(const char *old, const char *new, bool same_origin, struct strlist *lost);

#endif
