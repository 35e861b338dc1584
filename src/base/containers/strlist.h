/* A list that owns its strings. A zeroed one is empty. */
#ifndef PMTOP_BASE_CONTAINERS_STRLIST_H
#define PMTOP_BASE_CONTAINERS_STRLIST_H

#include <stdbool.h>

#include "base/containers/vec.h"

struct strlist {
    VEC_OF(char *);
};

void strlist_add(struct strlist *list, const char *text);
void strlist_addf(struct strlist *list, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds the trimmed, non-empty pieces of `text` between any of `separators`. NULL adds nothing. */
void strlist_split(struct strlist *list, const char *text, const char *separators);

bool strlist_has(const struct strlist *list, const char *text);
bool strlist_has_any_case(const struct strlist *list, const char *text);

/* Natural order: cpu2 before cpu10. */
void strlist_sort(struct strlist *list);

/* The caller frees the result. */
char *strlist_join(const struct strlist *list, const char *separator);

void strlist_free(struct strlist *list);

#endif
