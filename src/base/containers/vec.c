#include "base/containers/vec.h"

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
    return mem_resize(items, *capacity, item_size);
}
