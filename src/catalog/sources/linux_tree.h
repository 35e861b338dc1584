/* One architecture's folder of Linux's or FreeBSD's pmu-events. */
#ifndef PMTOP_CATALOG_SOURCES_LINUX_TREE_H
#define PMTOP_CATALOG_SOURCES_LINUX_TREE_H

#include "catalog/sources/tree.h"

void linux_tree_read_map(const struct tree *tree, struct mapfile *map, struct sink *sink);

/* Adds the folders of system-on-chip PMUs, which no row names. */
void linux_tree_system_folders(const struct tree *tree, struct strlist *folders);

/* What applies to the sink's model. */
void linux_tree_load(const struct tree *tree, const struct mapfile *map, struct sink *sink);

/* One folder of it, whichever CPU that is for. */
void linux_tree_load_folder(const struct tree *tree, const char *target, struct sink *sink);

#endif
