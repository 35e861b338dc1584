/* Where a user's files live, by the XDG base directory rules. */
#ifndef PMTOP_BASE_FILES_PLACES_H
#define PMTOP_BASE_FILES_PLACES_H

#include "base/containers/strlist.h"
#include "base/error.h"

/* $XDG_CONFIG_HOME/pmtop/LEAF and $XDG_DATA_HOME/pmtop/LEAF, for the caller to free. Nothing is
 * created. NULL when neither the variable nor HOME is set. */
char *places_config(const char *leaf, struct error *err);
char *places_data(const char *leaf, struct error *err);

/* Adds the user's pmtop/LEAF, then the same under each of $XDG_DATA_DIRS. */
void places_data_search(const char *leaf, struct strlist *paths);

#endif
