/* Vendors' catalogs on disk, recognised by what their folders hold. */
#ifndef PMTOP_CATALOG_LOAD_TREE_H
#define PMTOP_CATALOG_LOAD_TREE_H

#include "catalog/load/mapfile.h"

/* In pmu-events, each architecture's folder is a tree of its own. */
struct tree {
    enum source format;
    char *root;         /* the folder that the paths of its rows start from */
    char *part;         /* the folder inside it that the user named; "" for all of it */
    struct mapfile map; /* empty until tree_read_map() */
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

/* Whether the row's folder or file is there, and in the tree's `part`. */
bool tree_holds(const struct tree *tree, const struct map_row *row);

/* Whether a file of this name holds events or metrics in JSON. */
bool tree_is_table_name(const char *name);

/* Whether the folder itself holds a JSON file. */
bool tree_folder_has_json(const char *folder);

#endif
