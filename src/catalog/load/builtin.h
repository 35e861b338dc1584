/* The mapfiles of the tables that are compiled in; see docs/development/event-tables.md. */
#ifndef PMTOP_CATALOG_LOAD_BUILTIN_H
#define PMTOP_CATALOG_LOAD_BUILTIN_H

#include "catalog/load/mapfile.h"

enum {
    BUILTIN_NAME_COLUMN = 4,
    BUILTIN_TITLE_COLUMN = 5,
    BUILTIN_EXAMPLE_COLUMN = 6,
};

/* Add the rows of one architecture, or of all. */
void builtin_read_map(struct mapfile *map, enum arch arch);
void builtin_read_maps(struct mapfile *map);

void builtin_load(const struct table_load *load);

#endif
