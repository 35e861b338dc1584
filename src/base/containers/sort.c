#include "base/containers/sort.h"

#include <string.h>

static void swap(char *a, char *b, size_t size)
{
    char kept[128];
    for (size_t done = 0; done < size; done += sizeof(kept)) {
        const size_t part = size - done < sizeof(kept) ? size - done : sizeof(kept);
        memcpy(kept, a + done, part);
        memcpy(a + done, b + done, part);
        memcpy(b + done, kept, part);
    }
}

/* Shell's sort, with Knuth's gaps. */
void sort_in_place(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *, void *), void *context)
{
    char *const first = items;
    size_t gap = 1;
    while (gap < count / 3)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (size_t i = gap; i < count; i++) {
            for (size_t at = i; at >= gap; at -= gap) {
                char *const earlier = first + (at - gap) * size, *const later = first + at * size;
                if (compare(earlier, later, context) <= 0)
                    break;
                swap(earlier, later, size);
            }
        }
    }
}
