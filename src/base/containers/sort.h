/* Sorting for a steady tick, which must allocate nothing; glibc's qsort() does for more than 1 KiB.
 */
#ifndef PMTOP_BASE_CONTAINERS_SORT_H
#define PMTOP_BASE_CONTAINERS_SORT_H

#include <stddef.h>

/* As qsort_r(). Equal items may change places. */
void sort_in_place(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *, void *), void *context);

#endif
