/* The CPU models that --model takes. */
#ifndef PMTOP_CATALOG_LOAD_MODELS_H
#define PMTOP_CATALOG_LOAD_MODELS_H

#include "catalog/definition.h"
#include "catalog/model.h"

/* The machine's CPU, or with `id_or_name` that model, sought among the built-in tables, `paths`
 * and the imported catalogs. An unknown name is a usage error that offers the nearest. */
bool model_find(struct model *model, const struct machine *machine, const char *id_or_name,
                const struct strlist *paths, struct error *err);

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
