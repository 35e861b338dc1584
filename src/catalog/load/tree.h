/* Vendors' catalogs on disk: finding them from a path, and loading one CPU's part. */
#ifndef PMTOP_CATALOG_LOAD_TREE_H
#define PMTOP_CATALOG_LOAD_TREE_H

#include "catalog/load/mapfile.h"

/* In pmu-events, each architecture's folder is a tree of its own. */
struct tree {
    enum source format;
    char *root; /* the folder that the paths of its rows start from */
    char *part; /* the folder inside it that the user named; "" for all of it */
};

struct trees {
    VEC_OF(struct tree);
};

/* Adds the trees that a folder is, holds or lies in. A mapfile stands for its folder. */
void trees_find(struct trees *trees, const char *path);

/* Only the one that it is or lies in. */
bool trees_find_around(struct trees *trees, const char *path);
void trees_free(struct trees *trees);

/* Adds the folders down to `levels` below the root, as paths from it. */
void tree_list_folders(const struct tree *tree, int levels, struct strlist *folders);

/* Whether a path from the tree's root lies in its `part`. */
bool tree_covers(const struct tree *tree, const char *target);

/* `sink`, which may be NULL, hears of what is broken. */
void tree_read_map(const struct tree *tree, struct mapfile *map, struct sink *sink);

/* Whether the row's folder or file is there, and in the tree's `part`. */
bool tree_holds(const struct tree *tree, const struct map_row *row);

/* What the tree has for the sink's model. A `part` that is one other model is marked so. */
void tree_load(const struct tree *tree, struct sink *sink);

/* The model of one row, whichever the sink's is. */
void tree_load_row(const struct tree *tree, const struct mapfile *map, const struct map_row *row,
                   struct sink *sink);

/* A file of any format, or a folder of JSON files, with no mapfile to say which CPU it is for.
 * Fails when it cannot be read. */
bool tree_load_lone(const char *path, struct sink *sink, enum source *format, struct error *err);

/* Whether a file of this name holds events or metrics in JSON. */
bool tree_is_table_name(const char *name);

/* Whether the folder itself holds a JSON file. */
bool tree_folder_has_json(const char *folder);

#endif
