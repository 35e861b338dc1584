#include "base/containers/strmap.h"

#include "base/text.h"

struct strmap_item {
    const char *key;
    void *value;
};

/* FNV-1a, blind to the bit that tells a letter's case, so that it serves both kinds of map. */
static uint64_t hash(const char *key)
{
    uint64_t sum = UINT64_C(0xCBF29CE484222325);
    for (; *key; key++)
        sum = (sum ^ ((uint8_t)*key | 0x20U)) * UINT64_C(0x100000001B3);
    return sum;
}

/* Keys with one hash take the numbers that follow it. `*number` ends as the key's, or a free one.
 */
static struct strmap_item *find(const struct strmap *map, const char *key, uint64_t *number)
{
    size_t at = 0;
    for (*number = hash(key); index_find(&map->index, *number, &at); ++*number) {
        if ((map->any_case ? text_equal_any_case : text_equal)(map->items[at].key, key))
            return &map->items[at];
    }
    return NULL;
}

void *strmap_get(const struct strmap *map, const char *key)
{
    const struct strmap_item *item = find(map, key, &(uint64_t){0});
    return item ? item->value : NULL;
}

void strmap_put(struct strmap *map, const char *key, void *value)
{
    uint64_t number = 0;
    struct strmap_item *item = find(map, key, &number);
    if (!item) {
        index_add(&map->index, number, map->count);
        item = vec_add(map);
    }
    *item = (struct strmap_item){key, value};
}

void strmap_free(struct strmap *map)
{
    index_free(&map->index);
    vec_free(map);
}
