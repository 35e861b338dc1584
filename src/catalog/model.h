/* A CPU model, which decides the tables that are loaded. */
#ifndef PMTOP_CATALOG_MODEL_H
#define PMTOP_CATALOG_MODEL_H

#include "machine/machine.h"

/* The CPU whose tables are wanted. */
struct model {
    enum arch arch;
    char *id;     /* perf's; may be NULL for a model known only by name */
    char *name;   /* "skylake"; NULL for a CPU that no table names */
    char *title;  /* "Intel Skylake"; NULL likewise */
    char *asked;  /* the name given to --model, when it is not this CPU's; else NULL */
    bool chosen;  /* by --model, not detected */
    bool foreign; /* not the machine's own CPU */
};

void model_free(struct model *model);

#endif
