#include "base/containers/index.h"

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

enum {
    FIRST_CAPACITY = 256
};

/* Packed, because a large catalog has tens of thousands. */
struct __attribute__((packed)) index_entry {
    uint64_t key;
    uint32_t after; /* the position plus 1, or 0 for a free entry */
};

static struct index_entry *entry_for(const struct index *index, uint64_t key)
{
    size_t at = (size_t)(((key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
    for (;; at++) {
        struct index_entry *entry = &index->entries[at & (index->capacity - 1)];
        if (entry->after == 0 || entry->key == key)
            return entry;
    }
}

bool index_find(const struct index *index, uint64_t key, size_t *position)
{
    const size_t after = index->count ? entry_for(index, key)->after : 0;
    if (after != 0)
        *position = after - 1;
    return after != 0;
}

static void grow(struct index *index)
{
    const struct index old = *index;
    index->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    index->entries = mem_array(index->capacity, sizeof index->entries[0]);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].after != 0)
            *entry_for(index, old.entries[i].key) = old.entries[i];
    }
    free(old.entries);
}

void index_add(struct index *index, uint64_t key, size_t position)
{
    if (4 * (index->count + 1) > 3 * index->capacity)
        grow(index);
    struct index_entry *entry = entry_for(index, key);
    index->count += entry->after == 0;
    *entry = (struct index_entry){key, (uint32_t)position + 1};
}

void index_clear(struct index *index)
{
    if (index->count > 0)
        memset(index->entries, 0, index->capacity * sizeof index->entries[0]);
    index->count = 0;
}

void index_free(struct index *index)
{
    free(index->entries);
    *index = (struct index){0};
}
