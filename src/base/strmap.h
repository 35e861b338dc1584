/* A hash table from strings to pointers. A zeroed one is empty and heeds letter case. */
#ifndef PMTOP_BASE_STRMAP_H
#define PMTOP_BASE_STRMAP_H

#include <stdbool.h>
#include <stddef.h>

struct strmap {
    struct strmap_slot *slots;
    size_t count, capacity;
    bool any_case; /* set before the first key is put */
};

/* NULL when the key is absent. */
void *strmap_get(const struct strmap *map, const char *key);

/* Adds or replaces. The key is not copied and must outlive the map. */
void strmap_put(struct strmap *map, const char *key, void *value);

void strmap_free(struct strmap *map);

#endif
