/* Which tables serve which CPU: the rows of a mapfile.csv, ours or a vendor's. */
#ifndef PMTOP_CATALOG_LOAD_MAPFILE_H
#define PMTOP_CATALOG_LOAD_MAPFILE_H

#include "catalog/load/sink.h"

enum {
    MAP_COLUMN_COUNT = 7,
    MAP_ROW_LIMIT = 4096,
};

/* No string is NULL. */
struct map_row {
    enum arch arch;
    const char *pattern; /* "" where no id leads to the row */
    const char *target;  /* a folder, a file or a chain of tables */
    const char *name;    /* for --model; "" for none */
    const char *alias;   /* likewise */
    const char *columns[MAP_COLUMN_COUNT];
    size_t line;
};

/* A zeroed one is empty. */
struct mapfile {
    VEC_OF(struct map_row);
    struct arena arena;
};

/* Adds the rows, each named by its target. `sink`, which may be NULL, hears of broken ones. */
void mapfile_parse(struct mapfile *map, enum arch arch, const char *text, const char *path,
                   struct sink *sink);
void mapfile_free(struct mapfile *map);

/* The first row for that id, or with that name or alias. NULL when there is none. */
const struct map_row *mapfile_by_id(const struct mapfile *map, enum arch arch, const char *id);
const struct map_row *mapfile_by_name(const struct mapfile *map, const char *name);

/* The row for a model: by the name that the user gave, else by its id. */
const struct map_row *mapfile_by_model(const struct mapfile *map, const struct model *model);

/* A row in use, and the core PMU that it is for: NULL for all of them. */
struct map_choice {
    const struct map_row *row;
    const char *pmu;
};

struct map_choices {
    VEC_OF(struct map_choice);
};

/* One choice, or none; where the clusters of an Arm machine differ, one for each. */
void mapfile_choose(const struct mapfile *map, const struct table_load *load,
                    struct map_choices *choices);

#endif
