/* Vendors' catalogs on disk: finding them from a path, and loading one CPU's part. */
#ifndef PMTOP_CATALOG_SOURCES_TREE_H
#define PMTOP_CATALOG_SOURCES_TREE_H

#include "catalog/sources/mapfile.h"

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
void trees_free(struct trees *trees);

/* Whether a path from the tree's root lies in its `part`. */
bool tree_covers(const struct tree *tree, const char *target);

/* `sink`, which may be NULL, hears of what is broken. */
void tree_read_map(const struct tree *tree, struct mapfile *map, struct sink *sink);

/* What the tree has for the sink's model. */
void tree_load(const struct tree *tree, struct sink *sink);

/* A file on its own, of any format. Returns that format. */
enum source tree_load_file(const char *path, const char *text, struct sink *sink);

/* A folder of JSON files with no mapfile above it. */
void tree_load_loose(const char *folder, struct sink *sink);

/* Whether the folder itself holds a JSON file. */
bool tree_folder_has_json(const char *folder);

#endif
