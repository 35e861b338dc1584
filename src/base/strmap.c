#include "base/strmap.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

struct strmap_slot {
    const char *key;
    void *value;
};

/* FNV-1a, blind to the bit that tells a letter's case, so that it serves both kinds of map. */
static size_t hash(const char *key)
{
    uint32_t sum = 2166136261U;
    for (; *key; key++)
        sum = (sum ^ ((uint8_t)*key | 0x20U)) * 16777619U;
    return sum ^ (sum >> 15);
}

/* The key's slot, or the empty one where it belongs. */
static struct strmap_slot *find(const struct strmap *map, const char *key)
{
    bool (*const equal)(const char *, const char *) =
        map->any_case ? text_equal_any_case : text_equal;
    const size_t mask = map->capacity - 1;
    size_t at = hash(key) & mask;
    while (map->slots[at].key && !equal(map->slots[at].key, key))
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void grow(struct strmap *map)
{
    const struct strmap old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = mem_array(map->capacity, sizeof(*map->slots));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key)
            *find(map, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
}

void *strmap_get(const struct strmap *map, const char *key)
{
    return map->capacity ? find(map, key)->value : NULL;
}

void strmap_put(struct strmap *map, const char *key, void *value)
{
    if (4 * (map->count + 1) > 3 * map->capacity)
        grow(map);
    struct strmap_slot *slot = find(map, key);
    map->count += !slot->key;
    *slot = (struct strmap_slot){key, value};
}

void strmap_free(struct strmap *map)
{
    free(map->slots);
    *map = (struct strmap){.any_case = map->any_case};
}
