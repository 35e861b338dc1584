/* A hash table from numbers to positions in an array. A zeroed one is empty. */
#ifndef PMTOP_BASE_CONTAINERS_INDEX_H
#define PMTOP_BASE_CONTAINERS_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct index {
    struct index_entry *entries;
    size_t count, capacity;
};

bool index_find(const struct index *index, uint64_t key, size_t *position);

/* Adds or replaces. */
void index_add(struct index *index, uint64_t key, size_t position);

/* Keeps the room. */
void index_clear(struct index *index);
void index_free(struct index *index);

#endif
