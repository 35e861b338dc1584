/* The imported catalogs: each is a folder under pmtop/catalogs of an XDG data folder. */
#ifndef PMTOP_CATALOG_IMPORT_STORE_H
#define PMTOP_CATALOG_IMPORT_STORE_H

#include "base/containers/strlist.h"
#include "base/json.h"
#include "catalog/import/job.h"

#define STORE_FOLDER "catalogs"
#define STORE_RECORD "catalog.json"

enum {
    STORE_VERSION = 1
};

/* Adds their paths: the user's by name, then the system's. One hides a later one of its name. */
void store_list(struct strlist *paths);

/* The path of the one in use under that name, for the caller to free; NULL when there is none. */
char *store_find(const char *name);

/* What the import noted of the catalog at `path`, for the caller to json_decref(). Empty for one
 * that was put there by other means, or whose record is damaged. NULL for a newer version. */
json_t *store_read_record(const char *path, struct error *err);

/* A usage error for a name that could not be a folder's. */
bool store_check_name(const char *name, struct error *err);

/* One change to the user's catalogs. Others wait until it ends. */
struct store_change {
    char *home;    /* the folder of catalogs */
    char *scratch; /* an empty folder inside it, which readers do not see */
    int lock;
};

/* Also clears what a killed run left. `job`, if not NULL, hears of a wait. */
bool store_begin(struct store_change *change, const struct import_job *job, struct error *err);

/* Makes a folder inside `scratch` the catalog of that name, in one step. */
bool store_install(struct store_change *change, const char *folder, const char *name,
                   struct error *err);

/* After store_begin(), whether that passed or not. */
void store_end(struct store_change *change);

bool store_remove(const char *name, struct error *err);

#endif
