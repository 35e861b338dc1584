/* Tables in Linux's pmu-events format, on disk or compiled in. */
#ifndef PMTOP_CATALOG_LOAD_LINUX_PMU_EVENTS_H
#define PMTOP_CATALOG_LOAD_LINUX_PMU_EVENTS_H

#include "catalog/load/json/entries.h"

/* The built-in metrics of every CPU. A table that redefines one takes its text from here. */
#define PMU_EVENTS_COMMON "events/common"

/* The tables of one architecture. Set the first three members and zero the rest. */
struct pmu_events_loader {
    struct sink *sink;
    enum source source; /* with SOURCE_BUILTIN, paths are those of embedded files */
    const char *root;   /* the folder with the mapfile and the pool; may be NULL */

    bool pool_indexed;
    struct strmap pool; /* what an ArchStdEvent can name */
    struct arena pool_arena;
};

/* Every file of a folder. `pmu`, which may be NULL, is for the entries without a Unit. */
void pmu_events_load_folder(struct pmu_events_loader *tables, const char *folder, const char *pmu);

/* One file's text. */
void pmu_events_load_text(struct pmu_events_loader *tables, const char *path, const char *text,
                          const char *pmu);

void pmu_events_close(struct pmu_events_loader *tables);

#endif
