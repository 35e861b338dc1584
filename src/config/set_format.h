/* A set to and from the JSON of its file. */
#ifndef PMTOP_CONFIG_SET_FORMAT_H
#define PMTOP_CONFIG_SET_FORMAT_H

#include "config/set.h"

enum {
    SET_ITEM_LIMIT = 4096
};

/* Fills all but the name from decoded text; `place` names it in messages. On failure the set is
 * left empty. */
bool set_parse(struct set *set, const char *text, const char *place, struct error *err);

/* The file for `set`. It keeps what `set` does not say from `set->original` and from `replaced`,
 * which may be NULL. Fails for a set that set_parse() would refuse. */
json_t *set_to_json(const struct set *set, const json_t *replaced, struct error *err);

#endif
