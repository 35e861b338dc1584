/* A set of events and metrics, to and from the JSON of its file. */
#ifndef PMTOP_CONFIG_SET_FORMAT_H
#define PMTOP_CONFIG_SET_FORMAT_H

#include <stdint.h>

#include "base/containers/vec.h"
#include "base/json.h"

enum {
    SET_ITEM_LIMIT = 4096
};

struct set_item {
    char *name;    /* anything that -e or -M takes */
    char *formula; /* of the user's own metric; else NULL */
    char *filter;  /* the kernel's, for a tracepoint; else NULL */
};

struct set_items {
    VEC_OF(struct set_item);
};

/* Returns the new item, which has no filter. */
struct set_item *set_items_add(struct set_items *items, const char *name, const char *formula);
void set_items_free(struct set_items *items);

/* A zeroed one is empty. */
struct set {
    char *name;           /* without folder or ".json" */
    char *description;    /* may be NULL */
    uint32_t interval_ms; /* 0 when the set has none */
    struct set_items items;
    bool is_preset;   /* whichever of its items can count are used, and the rest pass in silence */
    json_t *original; /* the file as read, for the keys that this version does not know; or NULL */
};

void set_free(struct set *set);

/* Fills all but the name from decoded text; `place` names it in messages. On failure the set is
 * left empty. */
bool set_parse(struct set *set, const char *text, const char *place, struct error *err);

/* The file for `set`. It keeps what `set` does not say from `set->original` and from `replaced`,
 * which may be NULL. Fails for a set that set_parse() would refuse. */
json_t *set_to_json(const struct set *set, const json_t *replaced, struct error *err);

#endif
