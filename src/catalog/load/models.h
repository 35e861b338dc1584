/* The CPU models that --model takes. */
#ifndef PMTOP_CATALOG_LOAD_MODELS_H
#define PMTOP_CATALOG_LOAD_MODELS_H

#include "catalog/load/tables.h"

struct known_model {
    struct model model;
    enum source source;
};

struct known_models {
    VEC_OF(struct known_model);
};

/* The built-in models, then those that only `paths` or the imported catalogs name. */
void models_list(struct known_models *models, const struct strlist *paths);
void models_free(struct known_models *models);

#endif
