/* Reading one file of a catalog. */
#ifndef PMTOP_CATALOG_LOAD_TABLE_FILE_H
#define PMTOP_CATALOG_LOAD_TABLE_FILE_H

#include "base/error.h"

/* file_read_text(), and the migration of what pmtop 1.0.0 imported: it copied UTF-16 and
 * Windows-1252 files as they were. They are converted on each read, since the folder may be the
 * system's. Later imports say "encoding" in their record, and get no such help. */
char *table_file_read(const char *path, size_t limit, struct error *err);

#endif
