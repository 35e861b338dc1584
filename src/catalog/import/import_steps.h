/* The steps of an import. Each writes only inside the folder that it is given. */
#ifndef PMTOP_CATALOG_IMPORT_IMPORT_STEPS_H
#define PMTOP_CATALOG_IMPORT_IMPORT_STEPS_H

#include "catalog/import/import.h"
#include "catalog/load/tree.h"

/* A program that fills a folder. */
struct import_tool {
    const char *const *argv; /* ends with NULL */
    const char *step;        /* for progress */
    const char *folder;      /* the tool is stopped if this grows past the limits */
    int input;               /* a file whose position shows the progress, or -1 */
};

/* Runs it without a shell. Returns its exit status, with the lines that it printed in `output`;
 * or -1 with an error. */
int import_run(const struct import_job *job, const struct import_tool *tool, struct strlist *output,
               struct error *err);

/* These put what may be tables into `folder`, which must not exist yet. */
bool import_unpack(const struct import_job *job, const char *archive, const char *folder,
                   struct error *err);
bool import_clone(const struct import_job *job, const char *url, const char *folder,
                  struct error *err);

/* Copies the data files of the catalogs at `source`, an absolute path without links, to the new
 * folder `target`. `*tree_count` is 0 when there are none. */
bool import_copy(const struct import_job *job, const char *source, const char *target,
                 struct strlist *skipped, size_t *tree_count, struct error *err);

/* The folder inside `target` that a tree is copied to. */
const char *import_folder_name(const struct tree *tree);

/* Makes a folder that belongs to the user, also under sudo. */
bool import_make_folder(const char *path, struct error *err);

/* False, with an error, once the job was interrupted. */
bool import_goes_on(const struct import_job *job, struct error *err);

#endif
