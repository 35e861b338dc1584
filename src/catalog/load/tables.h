/* Loading the tables that are made for a CPU model: imported, or named by the user. */
#ifndef PMTOP_CATALOG_LOAD_TABLES_H
#define PMTOP_CATALOG_LOAD_TABLES_H

#include "catalog/load/sink.h"

/* In order of precedence. A broken catalog is a warning. */
void tables_load_imported(const struct table_load *load);
bool tables_any_imported(void);

/* A tree, a folder above or inside one, or a single file. Fails when it yields nothing. */
bool tables_load_path(const struct table_load *load, const char *path, struct error *err);

#endif
