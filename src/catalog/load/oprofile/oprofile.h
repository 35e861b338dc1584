/* OProfile's tables: a folder ARCH/CPU with the files `events` and `unit_masks`. */
#ifndef PMTOP_CATALOG_LOAD_OPROFILE_OPROFILE_H
#define PMTOP_CATALOG_LOAD_OPROFILE_OPROFILE_H

#include "catalog/load/tree.h"

/* Whether the text holds a line of an `events` file. */
bool oprofile_recognise(const char *text);

/* An `events` file, with the unit masks beside it. `text` is its text, or NULL to have it read. */
void oprofile_load(const char *path, const char *text, struct sink *sink);

#endif
