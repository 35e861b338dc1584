/* Growable arrays. A zeroed one is empty. Growing moves the items. */
#ifndef PMTOP_BASE_CONTAINERS_VEC_H
#define PMTOP_BASE_CONTAINERS_VEC_H

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

/* The members of a growable array, for a named type: `struct ids { VEC_OF(int); };` */
#define VEC_OF(type)                                      \
    type *items; /* NOLINT(bugprone-macro-parentheses) */ \
    size_t count, capacity

#define VEC(type)     \
    struct {          \
        VEC_OF(type); \
    }

/* Returns `items` with room for `needed` of them. */
void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));

#define vec_item_size(vec) sizeof(__typeof__(*(vec)->items))

#define vec_reserve(vec, needed) \
    ((vec)->items = vec_grow((vec)->items, &(vec)->capacity, (needed), vec_item_size(vec)))

/* Appends a zeroed item and yields its address. */
#define vec_add(vec)                     \
    (vec_reserve(vec, (vec)->count + 1), \
     (__typeof__((vec)->items))memset(&(vec)->items[(vec)->count++], 0, vec_item_size(vec)))

#define vec_push(vec, ...)                                          \
    do {                                                            \
        const __typeof__(*(vec)->items) vec_pushed = (__VA_ARGS__); \
        vec_reserve(vec, (vec)->count + 1);                         \
        (vec)->items[(vec)->count++] = vec_pushed;                  \
    } while (0)

/* Keeps the order of the rest. */
#define vec_remove(vec, index)                                                       \
    ((vec)->count--, (void)memmove(&(vec)->items[index], &(vec)->items[(index) + 1], \
                                   ((vec)->count - (index)) * vec_item_size(vec)))

#define vec_sort(vec, compare) \
    ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, vec_item_size(vec), compare) : (void)0)

#define vec_free(vec) \
    (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))

/* Declares `item` as a pointer to each item in turn. */
#define vec_each(item, vec)                                \
    for (__typeof__(*(vec)->items) *(item) = (vec)->items; \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

/* The address of the first item that meets the condition, or NULL. `item` is as in vec_each(). */
#define vec_find(item, vec, condition)                  \
    ({                                                  \
        __typeof__(*(vec)->items) *item##_found = NULL; \
        vec_each(item, vec) {                           \
            if (condition) {                            \
                item##_found = (item);                  \
                break;                                  \
            }                                           \
        }                                               \
        item##_found;                                   \
    })

#define vec_any(item, vec, condition) (vec_find(item, vec, condition) != NULL)
#define vec_all(item, vec, condition) (!vec_any(item, vec, !(condition)))

/* Drops the items that do not meet the condition, and keeps the order of the rest. */
#define vec_keep(item, vec, condition)              \
    do {                                            \
        size_t vec_kept = 0;                        \
        vec_each(item, vec) {                       \
            if (condition)                          \
                (vec)->items[vec_kept++] = *(item); \
        }                                           \
        (vec)->count = vec_kept;                    \
    } while (0)

#endif
