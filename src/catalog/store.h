/* The imported catalogs: each is a folder under pmtop/catalogs of an XDG data folder. */
#ifndef PMTOP_CATALOG_STORE_H
#define PMTOP_CATALOG_STORE_H

#include "base/strlist.h"

#define STORE_FOLDER "catalogs"

/* Adds their paths in order of precedence: the user's by name, then the system's. One hides a
 * later one of the same name. */
void store_list(struct strlist *paths);

#endif
