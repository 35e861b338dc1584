/* A map from strings to pointers. A zeroed one is empty and heeds letter case. */
#ifndef PMTOP_BASE_CONTAINERS_STRMAP_H
#define PMTOP_BASE_CONTAINERS_STRMAP_H

#include "base/containers/index.h"
#include "base/containers/vec.h"

struct strmap {
    VEC_OF(struct strmap_item);
    struct index index;
    bool any_case; /* set before the first key is put */
};

/* NULL when the key is absent. */
void *strmap_get(const struct strmap *map, const char *key);

/* Adds or replaces. The key is not copied and must outlive the map. */
void strmap_put(struct strmap *map, const char *key, void *value);

void strmap_free(struct strmap *map);

#endif
