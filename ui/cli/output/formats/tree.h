/* The table of --topdown: the nodes indented, marked past their thresholds, and the verdict. */
#ifndef PMTOP_CLI_OUTPUT_FORMATS_TREE_H
#define PMTOP_CLI_OUTPUT_FORMATS_TREE_H

#include "cli/output/formats/writer.h"

/* Whether the watch is a node, whose rows are for tree_add(). */
bool tree_has(const struct sheet *sheet, const struct watch *watch);

/* Adds a tree for each scope and core type. Keeps its memory in the sheet's `own`. */
void tree_add(struct sheet *sheet);
void tree_free(struct sheet *sheet);

#endif
