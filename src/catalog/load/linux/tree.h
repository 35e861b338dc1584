/* One architecture's folder of Linux's or FreeBSD's pmu-events. */
#ifndef PMTOP_CATALOG_LOAD_LINUX_TREE_H
#define PMTOP_CATALOG_LOAD_LINUX_TREE_H

#include "catalog/load/tree.h"

enum {
    LINUX_TREE_DEPTH = 3 /* VENDOR/CHIP/sys */
};

void linux_tree_set_arch(struct tree *tree);

/* What applies to the sink's model. */
void linux_tree_load(const struct tree *tree, struct sink *sink);

/* One folder of it, whichever CPU that is for. */
void linux_tree_load_folder(const struct tree *tree, const char *target, struct sink *sink);

#endif
