/* Which CPUs each of OProfile's folders is for. */
#ifndef PMTOP_CATALOG_LOAD_OPROFILE_CPUS_H
#define PMTOP_CATALOG_LOAD_OPROFILE_CPUS_H

#include "catalog/load/tree.h"

/* OProfile has no mapfile. This makes a row for each folder, with a pattern where it is certain
 * which CPUs the folder is for. */
void oprofile_make_map(struct tree *tree);

/* How a folder's codes reach perf_event_attr. */
enum oprofile_encoding {
    OPROFILE_UNKNOWN,
    OPROFILE_X86,
    OPROFILE_PLAIN,    /* the code is the whole config */
    OPROFILE_POWER,    /* likewise, with the unit mask in bits 32-39 */
    OPROFILE_NETBURST, /* these two are not perf's codes */
    OPROFILE_GROUPED,
};

/* By the last two components of the folder's path. */
enum oprofile_encoding oprofile_encoding_of(const char *folder);

#endif
