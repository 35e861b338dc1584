/* Handing a tree or a file to the loader of its format. A new format is added here. */
#ifndef PMTOP_CATALOG_LOAD_FORMATS_H
#define PMTOP_CATALOG_LOAD_FORMATS_H

#include "catalog/load/tree.h"

/* Call it once. `sink`, which may be NULL, hears of what is broken. */
void tree_read_map(struct tree *tree, struct sink *sink);

/* Reads the mapfile, and what the tree has for the sink's model. A `part` that is one other model
 * is marked so. */
void tree_load(struct tree *tree, struct sink *sink);

/* The model of one row, whichever the sink's is. */
void tree_load_row(const struct tree *tree, const struct map_row *row, struct sink *sink);

/* A file of any format, or a folder of JSON files, with no mapfile to say which CPU it is for.
 * Fails when it cannot be read. */
bool tree_load_lone(const char *path, struct sink *sink, enum source *format, struct error *err);

#endif
