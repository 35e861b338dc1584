/* The tasks and processes that a recording has lately spelt out, so that later frames can give a
 * number in their place. They are numbered from 0 as they come. A zeroed one is empty. */
#ifndef PMTOP_RECORD_SPELLED_H
#define PMTOP_RECORD_SPELLED_H

#include "base/containers/index.h"
#include "base/containers/vec.h"
#include "base/strbuf.h"

struct spelled {
    struct strbuf text; /* their JSON, each with its NUL */
    VEC(size_t) starts;
    struct index by_hash; /* only of those that came through spelled_find_or_add() */
};

void spelled_add(struct spelled *spelled, const char *json, size_t length);

/* True, with its number, if it was there. */
bool spelled_find_or_add(struct spelled *spelled, const char *json, size_t *number);

/* NULL for a number that has not been given. */
const char *spelled_text(const struct spelled *spelled, uint64_t number);

/* Replaces what `copy` holds, for spelled_text(). */
void spelled_copy(struct spelled *copy, const struct spelled *spelled);

/* Keeps its room. */
void spelled_clear(struct spelled *spelled);
void spelled_free(struct spelled *spelled);

#endif
