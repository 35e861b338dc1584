/* Putting the catalog together from its sources, and judging what can count here. */
#ifndef PMTOP_CATALOG_LOAD_H
#define PMTOP_CATALOG_LOAD_H

#include "catalog/catalog.h"

struct catalog_options {
    const char *model;    /* --model, or NULL */
    struct strlist paths; /* --catalog; read at either depth */
};

/* The machine must outlive the catalog. */
struct catalog *catalog_load(const struct machine *machine, const struct catalog_options *options,
                             enum catalog_depth depth, struct strlist *warnings, struct error *err);

#endif
